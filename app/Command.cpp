#include "app/Command.h"

#include "engine/common/system/ThisProcess.h"

#include <cstdio>

namespace ks {
namespace {

/// Whatever is piped may reach a terminal too. `inJson`, a control character is spelt as an escape.
std::string harmless(std::string_view text, bool inJson = false)
{
    std::string safe;
    for (std::size_t at = 0; at < text.size(); ++at) {
        auto code = static_cast<unsigned char>(text[at]);
        const bool isHigh =
            code == 0xc2 && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80; // U+0080 to U+009F
        code = isHigh ? static_cast<unsigned char>(text[++at]) : code;
        if (!isHigh && code != 0x7f && (code >= ' ' || code == '\n' || code == '\t'))
            safe += text[at];
        else
            safe += inJson
                        ? std::string("\\u00") + "0123456789abcdef"[code >> 4] + "0123456789abcdef"[code & 15]
                        : "?";
    }
    return safe;
}

void write(std::FILE* stream, const std::string& text)
{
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
    write(stdout, harmless(text));
}
void printKernelOutput(const std::string& text)
{
    write(stdout, isTerminal(stdout) ? harmless(text) : text);
}
void printJson(const Json& document)
{
    write(stdout, harmless(jsonText(document), true) + '\n');
}
void printNote(std::string_view line)
{
    write(stderr, harmless(line) + '\n');
}

} // namespace ks
