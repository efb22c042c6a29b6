#include "app/Command.h"

#include "engine/common/system/ThisProcess.h"

#include <cstdio>

namespace ks {
namespace {

void write(std::FILE* stream, std::string text)
{
    if (isTerminal(stream)) {
        for (char& c : text) {
            if ((c >= 0 && c < ' ' && c != '\n' && c != '\t') || c == 0x7f)
                c = '?';
        }
    }
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
}

} // namespace

Option driverTimeoutOption(double& seconds)
{
    return {"--driver-timeout", &seconds, "How long a driver may take to answer; 5 by default", "SECONDS"};
}

std::vector<CommandEntry>& commands()
{
    static std::vector<CommandEntry> entries;
    return entries;
}

void printText(std::string_view text)
{
    write(stdout, std::string(text));
}
void printJson(const Json& document)
{
    write(stdout, jsonText(document) + '\n');
}
void printNote(std::string_view line)
{
    write(stderr, std::string(line) + '\n');
}

} // namespace ks
