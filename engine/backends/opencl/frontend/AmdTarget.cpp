#include "engine/backends/opencl/frontend/AmdTarget.h"

#include "engine/common/base/Text.h"
#include "engine/common/system/Glob.h"
#include "engine/common/system/Process.h"
#include "engine/common/system/ScratchFolder.h"

#include <algorithm>

namespace ks {
namespace {

/// Of one SIMD, of which four share their local memory.
struct AmdChip {
    const char* name;
    std::uint64_t waves, registers, registerUnit, localKib;
};

constexpr AmdChip amdChips[] = {
    {"gfx803", 10, 256, 4, 64},     {"gfx900", 10, 256, 4, 64},     {"gfx906", 10, 256, 4, 64},
    {"gfx908", 10, 256, 4, 64},     {"gfx90a", 8, 512, 8, 64},      {"gfx942", 8, 512, 8, 64},
    {"gfx1010", 20, 1024, 8, 128},  {"gfx1030", 16, 1024, 16, 128}, {"gfx1031", 16, 1024, 16, 128},
    {"gfx1100", 16, 1536, 24, 128}, {"gfx1101", 16, 1536, 24, 128}, {"gfx1102", 16, 1024, 16, 128},
    {"gfx1103", 16, 1024, 16, 128}, {"gfx1151", 16, 1536, 24, 128}, {"gfx1200", 16, 1536, 24, 128},
    {"gfx1201", 16, 1536, 24, 128}};

std::string deviceLibraries()
{
    for (const char* pattern : {"/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode", "/usr/lib/*/amdgcn/bitcode",
                                "/opt/rocm/amdgcn/bitcode"}) {
        if (const std::vector<std::string> found = filesMatching(pattern); !found.empty())
            return found.back();
    }
    return {};
}

/// The newest, since it knows the most chips.
std::string clangProgram()
{
    const std::vector<std::string> found = filesMatching("/usr/lib/llvm-[1-9][0-9]/bin/clang");
    return found.empty() ? "clang" : found.back();
}

/// "gfx90a" is 9010, and "gfx1100" is 11000.
long isaVersion(const std::string& architecture)
{
    const std::size_t minor = architecture.size() - 2;
    return std::strtol(architecture.substr(3, minor - 3).c_str(), nullptr, 10) * 1000 +
           std::strtol(architecture.substr(minor, 1).c_str(), nullptr, 16) * 100 +
           std::strtol(architecture.substr(minor + 1).c_str(), nullptr, 16);
}

void addOccupancy(Kernel& kernel, const std::string& architecture)
{
    const AmdChip* chip = std::ranges::find(amdChips, architecture,
                                            [](const AmdChip& one) { return std::string_view(one.name); });
    const KernelResources& used = kernel.resources;
    if (chip == std::end(amdChips) || used.groupMultiple < 32)
        return;
    const std::uint64_t units =
        (std::max<std::uint64_t>(used.registers.value_or(1), 1) - 1) / chip->registerUnit + 1;
    for (std::uint64_t waves = 1;
         waves * used.groupMultiple <= std::min<std::uint64_t>(used.maxGroupSize, 1024); ++waves) {
        const std::array<std::pair<std::uint64_t, const char*>, 3> bounds = {
            {{4 * chip->waves / waves, "warps"},
             {4 * (chip->registers / chip->registerUnit / units) / waves, "registers"},
             {1024 * chip->localKib / std::max<std::uint64_t>(used.sharedBytes.value_or(0), 1),
              "shared memory"}}};
        const auto [groups, limit] =
            std::ranges::min(bounds, {}, [](const auto& bound) { return bound.first; });
        kernel.occupancy.push_back(
            {waves * used.groupMultiple,
             static_cast<double>(groups * waves) / static_cast<double>(4 * chip->waves), limit});
    }
}

void readArgumentKey(Parameter& parameter, std::string_view key, const std::string& value)
{
    const std::string type = replaced(replaced(value, "'", ""), "*", "");
    if (key == ".name")
        parameter.name = type;
    else if (key == ".type_name")
        parameter.type = builtinType(type, true).value_or(Type{Type::Form::Opaque, type});
    else if (key == ".is_const" || (key == ".access" && value == "read_only") || value == "constant")
        parameter.readOnly = true;
    else if (key == ".value_kind")
        parameter.kind = value == "global_buffer"            ? Parameter::Kind::Buffer
                         : value == "dynamic_shared_pointer" ? Parameter::Kind::Local
                         : value == "image"                  ? Parameter::Kind::Image
                         : value == "sampler"                ? Parameter::Kind::Sampler
                                                             : Parameter::Kind::Scalar;
}

void readKernelKey(Kernel& kernel, std::string_view key, const std::string& value)
{
    const auto number = static_cast<std::uint64_t>(parseInteger(value).value_or(0));
    KernelResources& used = kernel.resources;
    if (key == ".name")
        kernel.name = kernel.symbol = replaced(value, "'", "");
    else if (key == ".vgpr_count")
        used.registers = number;
    else if (key == ".group_segment_fixed_size")
        used.sharedBytes = number;
    else if (key == ".private_segment_fixed_size")
        used.privateBytes = number;
    else if (key == ".vgpr_spill_count")
        used.spillBytes = 4 * number;
    else if (key == ".max_flat_workgroup_size")
        used.maxGroupSize = number;
    else if (key == ".wavefront_size")
        used.groupMultiple = number;
}

/// Only the instructions, their labels and their lines.
std::string plainAssembly(std::string_view assembly)
{
    std::string text;
    for (const std::string& line : split(assembly.substr(0, assembly.find(".amdgpu_metadata")), '\n')) {
        const std::string_view code = trimmed(std::string_view(line).substr(0, line.find(';')));
        if (code.starts_with(".loc") || code.starts_with(".file") || code.starts_with(".LBB") ||
            (!code.empty() && code[0] != '.'))
            text += concat(code.ends_with(':') ? "" : "\t", code, '\n');
    }
    return text;
}

} // namespace

std::vector<std::string> amdArchitectures()
{
    std::vector<std::string> names;
    if (!deviceLibraries().empty())
        std::ranges::transform(amdChips, std::back_inserter(names), &AmdChip::name);
    return names;
}

std::vector<Kernel> amdKernelsIn(std::string_view assembly, const std::string& architecture)
{
    std::vector<Kernel> kernels;
    const std::string_view metadata =
        assembly.substr(std::min(assembly.find("amdhsa.kernels:"), assembly.size()));
    for (const std::string& line : split(metadata.substr(0, metadata.find("\namdhsa.")), '\n')) {
        if (line.starts_with("  - ."))
            kernels.emplace_back();
        const std::size_t dot = line.find('.'), colon = line.find(':');
        if (kernels.empty() || dot > colon || colon == std::string::npos)
            continue;
        std::vector<Parameter>& parameters = kernels.back().parameters;
        if (line.starts_with("      - ."))
            parameters.emplace_back();
        const std::string key = line.substr(dot, colon - dot),
                          value(trimmed(replaced(line.substr(colon + 1), "!str", "")));
        if (dot == 4)
            readKernelKey(kernels.back(), key, value);
        else if (!parameters.empty())
            readArgumentKey(parameters.back(), key, value);
    }
    for (Kernel& kernel : kernels) {
        std::erase_if(kernel.parameters, [](const Parameter& parameter) { return parameter.name.empty(); });
        addOccupancy(kernel, architecture);
    }
    return kernels;
}

void buildForAmd(const Program& program, const std::string& architecture, BuiltProgram& built,
                 const std::stop_token& stop)
{
    if (!architecture.starts_with("gfx") || architecture.size() < 6 || architecture.size() > 7 ||
        !isIdentifier(architecture))
        fail(Cause::Usage, concat("'", architecture,
                                  "' is no architecture for OpenCL; name one of AMD's, such as gfx1100"));
    const std::string libraries = deviceLibraries();
    if (libraries.empty() || program.form != Program::Form::Source)
        fail(Cause::NoDevice, "compiling for an AMD GPU needs a source, clang and ROCm's device libraries "
                              "(Debian: clang-19, and rocm-device-libs or rocm-device-libs-17)");
    const ScratchFolder folder;
    const long version = isaVersion(architecture);
    std::vector<std::string> command = {clangProgram(),
                                        "-x",
                                        "cl",
                                        "-target",
                                        "amdgcn-amd-amdhsa",
                                        "-mcpu=" + architecture,
                                        "-mcode-object-version=4",
                                        "-nogpulib",
                                        "-O3",
                                        "-S",
                                        "-gline-tables-only",
                                        "-cl-kernel-arg-info",
                                        "-o",
                                        "-",
                                        "-I",
                                        writeHeaders(program, folder)};
    // The libraries are named one by one, since clang would refuse a chip that is newer than they are.
    for (const std::string& name :
         split("opencl ocml ockl oclc_abi_version_400 oclc_correctly_rounded_sqrt_off oclc_daz_opt_off "
               "oclc_finite_only_off oclc_unsafe_math_off oclc_wavefrontsize64_" +
                   std::string(version < 10'000 ? "on" : "off"),
               ' '))
        command.insert(command.end(),
                       {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", concat(libraries, '/', name, ".bc")});
    std::ranges::copy_if(program.options, std::back_inserter(command), [](const std::string& option) {
        return option.starts_with("-D") || option.starts_with("-U") ||
               (option.starts_with("-cl-") && !option.starts_with("-cl-nv"));
    });
    command.push_back(folder.write("main", concat("__constant int __oclc_ISA_version = ", version, ";\n",
                                                  mainText(program, program.sources))));
    const ProgramOutcome outcome = runProgram(command, Compile().limit, stop);
    if (contains(outcome.errors, "invalid target ID") || contains(outcome.errors, "unknown target CPU"))
        fail(Cause::Usage, concat(command[0], " does not know the architecture '", architecture, "'"));
    takeBuild(built, program,
              {.succeeded = outcome.exitCode == 0,
               .log = outcome.errors,
               .compiler = "clang",
               .kernels = amdKernelsIn(outcome.output, architecture),
               .architecture = architecture});
    built.code = {{"Assembly", plainAssembly(outcome.output)}};
}

} // namespace ks
