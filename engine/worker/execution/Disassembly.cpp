#include "engine/worker/execution/Disassembly.h"

#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "engine/common/system/ScratchFolder.h"

namespace ks {

std::string disassemble(std::vector<std::string> command, std::string_view binary, std::string_view missing,
                        const std::stop_token& stop)
{
    if (command[0].empty())
        return concat("// ", missing);
    const ScratchFolder folder;
    command.push_back(folder.write("kernel.bin", binary));
    const ProgramOutcome outcome = runProgram(command, 60, stop);
    return outcome.exitCode == 0 ? replaced(outcome.output, folder.path(""), "")
                                 : concat("// ", command[0], " failed: ", outcome.errors);
}

std::optional<GeneratedCode> asAssembly(std::string_view binary)
{
    if (binary.find('\0') < binary.size() - 1)
        return std::nullopt;
    return GeneratedCode{contains(binary, ".entry") ? "PTX" : "Assembly",
                         std::string(binary.substr(0, binary.find('\0')))};
}

} // namespace ks
