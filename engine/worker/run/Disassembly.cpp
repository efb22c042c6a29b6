#include "engine/worker/run/Disassembly.h"

#include "engine/core/Text.h"
#include "engine/core/Units.h"
#include "engine/drivers/cuda/NvrtcApi.h"
#include "engine/system/Paths.h"
#include "engine/system/ScratchFolder.h"

#include <cstring>

namespace ks {
namespace {

constexpr std::string_view elfMagic = "\177ELF";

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

/// PoCL packs a shared object for each kernel into its binary, each after its length in 32 bits.
std::string hostAssembly(std::string_view binary, const std::stop_token& stop)
{
    std::string text;
    for (std::size_t at = 4; (at = binary.find(elfMagic, at)) != std::string_view::npos;
         at += elfMagic.size()) {
        std::uint32_t size = 0;
        std::memcpy(&size, binary.data() + at - sizeof size, sizeof size);
        text += disassemble({findProgram("objdump"), "-d", "--no-show-raw-insn", "-j", ".text"},
                            binary.substr(at, size), "Install binutils to see the assembly.", stop);
    }
    return text;
}

} // namespace

std::vector<GeneratedCode> generatedCode(const StoredProgram& stored, const std::stop_token& stop)
{
    const bool precompiled = stored.program.form == Program::Form::CudaBinary;
    const std::string_view binary = asText(precompiled ? stored.program.content : stored.build.binary);
    std::vector<GeneratedCode> code;
    if (!stored.build.ptx.empty())
        code.push_back({"PTX", stored.build.ptx});
    if (binary.empty())
        return code;
    if (binary.find('\0') >= binary.size() - 1) {
        code.push_back({contains(binary, ".entry") ? "PTX" : "Assembly",
                        std::string(binary.substr(0, binary.find('\0')))});
    } else if (precompiled || stored.program.form == Program::Form::CudaSource) {
        const bool cubin = binary.starts_with(elfMagic);
        code.push_back(
            {"SASS", disassemble(cubin ? std::vector<std::string>{findCudaTool("nvdisasm"), "-c", "-g"}
                                       : std::vector<std::string>{findCudaTool("cuobjdump"), "-sass"},
                                 binary,
                                 "Install the CUDA toolkit's nvdisasm and cuobjdump (conda-forge: "
                                 "cuda-nvdisasm, cuda-cuobjdump) to see SASS.",
                                 stop)});
    } else if (std::string assembly = hostAssembly(binary, stop); !assembly.empty()) {
        code.push_back({"Assembly", std::move(assembly)});
    } else {
        code.push_back(
            {"Binary", concat("// The driver gives ", sizeText(binary.size()), " in a format of its own.")});
    }
    return code;
}

} // namespace ks
