#include "engine/backends/opencl/runtime/OpenClProgram.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/system/ScratchFolder.h"

#include <array>
#include <filesystem>

namespace ks {
namespace {

/// NVIDIA's compiler ignores #line, so a lone file goes as it is. Its cache of builds goes by this text
/// alone, which must therefore change with the headers.
std::string sourceText(const Program& program)
{
    return needsHeaders(program) ? concat("#define KERNELSCOPE_HEADERS_", contentHash(allCode(program)), '\n',
                                          mainText(program, program.sources))
                                 : allCode(program);
}

/// Makes a folder with the program's headers the current one. PoCL takes no -I with a space in it, and its
/// cache would miss if the option changed with each build.
class HeaderFolder {
public:
    explicit HeaderFolder(const Program& program) : m_before(std::filesystem::current_path(m_ignored))
    {
        std::filesystem::current_path(writeHeaders(program, m_folder));
    }
    ~HeaderFolder() { std::filesystem::current_path(m_before, m_ignored); }

private:
    std::error_code m_ignored;
    std::filesystem::path m_before;
    ScratchFolder m_folder;
};

ClProgram createProgram(cl_context context, cl_device_id device, const Program& program,
                        const std::string& macros = {})
{
    const OpenClApi& cl = openCl();
    const std::string content = program.form == Program::Form::Source ? macros + sourceText(program)
                                                                      : std::string(asText(program.content));
    const char* text = content.c_str();
    const std::size_t size = content.size();
    cl_int code = CL_INVALID_OPERATION;
    ClProgram created;
    if (program.form == Program::Form::Source) {
        created = ClProgram(cl.clCreateProgramWithSource(context, 1, &text, nullptr, &code));
    } else if (program.form == Program::Form::DriverBinary) {
        const auto* bytes = reinterpret_cast<const unsigned char*>(text);
        created = ClProgram(cl.clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &code));
    } else if (cl.clCreateProgramWithIL && contains(deviceText(device, CL_DEVICE_IL_VERSION), "SPIR-V")) {
        created = ClProgram(cl.clCreateProgramWithIL(context, text, size, &code));
    } else {
        fail(Cause::NoDevice, "the device does not take SPIR-V");
    }
    checkOpenCl(code, "reading the program", Cause::Build);
    return created;
}

/// PoCL's macros rename anything that has the name of a built-in, such as a parameter `distance`, a kernel
/// `dot`.
std::string ownName(const std::string& name)
{
    return name.starts_with("_cl_") ? name.substr(4) : name;
}

Parameter describeParameter(cl_kernel kernel, cl_uint index)
{
    const OpenClApi& cl = openCl();
    const auto text = [&](cl_kernel_arg_info what) {
        return openClText([&](auto... rest) { return cl.clGetKernelArgInfo(kernel, index, what, rest...); });
    };
    const auto number = [&](cl_kernel_arg_info what, auto value) {
        cl.clGetKernelArgInfo(kernel, index, what, sizeof value, &value, nullptr);
        return value;
    };
    Parameter parameter{ownName(text(CL_KERNEL_ARG_NAME))};
    if (parameter.name.empty())
        parameter.name = concat("arg", index);
    std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
    const cl_uint space = number(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_uint(CL_KERNEL_ARG_ADDRESS_PRIVATE));
    const cl_uint access = number(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint(CL_KERNEL_ARG_ACCESS_NONE));
    if (const std::size_t image = type.find("image");
        image != std::string::npos && type.ends_with("d_t") && type.size() == image + 9) {
        parameter.kind = Parameter::Kind::Image;
        parameter.dimensions = type[image + 5] - '0';
        parameter.readOnly =
            access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY && access != CL_KERNEL_ARG_ACCESS_READ_WRITE;
    } else if (type == "sampler_t") {
        parameter.kind = Parameter::Kind::Sampler;
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE && !type.starts_with("image")) {
        parameter.kind =
            space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Parameter::Kind::Local : Parameter::Kind::Buffer;
        const auto qualifiers = number(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier(0));
        parameter.readOnly =
            space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        if (type.ends_with('*'))
            type.pop_back();
    }
    parameter.type.name = trimmed(type);
    return parameter;
}

std::vector<Parameter> describeParameters(cl_kernel kernel)
{
    cl_uint count = 0;
    checkOpenCl(openCl().clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
                "reading the kernel's arguments");
    std::vector<Parameter> parameters;
    for (cl_uint index = 0; index < count; ++index)
        parameters.push_back(describeParameter(kernel, index));
    return parameters;
}

ClKernel createKernel(const ClProgram& program, const std::string& name)
{
    cl_int code = CL_SUCCESS;
    ClKernel kernel(openCl().clCreateKernel(program.get(), name.c_str(), &code));
    checkOpenCl(code, concat("creating the kernel '", name, "'"), Cause::Build);
    return kernel;
}

constexpr std::string_view argumentInfo = "-cl-kernel-arg-info ";

} // namespace

OpenClProgram::OpenClProgram(cl_context context, cl_device_id device, const Program& program)
    : m_device(device), m_program(createProgram(context, device, program))
{
    const OpenClApi& cl = openCl();
    const bool isNvidia = contains(deviceText(device, CL_DEVICE_EXTENSIONS), "cl_nv_compiler_options");
    std::string options = isNvidia ? "-cl-nv-verbose" : "";
    for (const std::string& option : program.options)
        options += ' ' + option;
    std::optional<HeaderFolder> headers;
    if (program.form == Program::Form::Source && needsHeaders(program)) {
        headers.emplace(program);
        options += " -I.";
    }
    // Oclgrind 21.10 gives its compiler the extensions without the features that stand for them in 3.0.
    if (contains(options, "-cl-std=CL3.0") && contains(deviceText(device, CL_DRIVER_VERSION), "Oclgrind"))
        options += " -cl-ext=+__opencl_c_fp64,+__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_"
                   "read_write_images,+__opencl_c_program_scope_global_variables";
    cl_int code = compile(concat(argumentInfo, options));
    // Asked for the arguments' names, NVIDIA's compiler writes invalid PTX for a kernel that has none.
    const bool lacksNames = isNvidia && code == CL_BUILD_PROGRAM_FAILURE &&
                            program.form == Program::Form::Source &&
                            contains(m_build.log, "Parsing error near '}'");
    if (lacksNames) {
        m_program = createProgram(context, device, program);
        code = compile(options);
    }
    m_build.compiler = concat("OpenCL driver ", deviceText(device, CL_DRIVER_VERSION));
    if (code == CL_INVALID_BUILD_OPTIONS)
        m_build.log = concat("error: the compiler refuses the options: ", join(program.options, " "), '\n',
                             m_build.log);
    else if (code != CL_BUILD_PROGRAM_FAILURE && code != CL_INVALID_BINARY)
        checkOpenCl(code, "building the program");
    m_build.succeeded = code == CL_SUCCESS;
    if (!m_build.succeeded)
        return;

    const std::string names = openClText(
        [&](auto... rest) { return cl.clGetProgramInfo(m_program.get(), CL_PROGRAM_KERNEL_NAMES, rest...); });
    for (const std::string& name : split(names, ';')) {
        if (name.empty())
            continue;
        m_kernels[name] = createKernel(m_program, name);
        m_build.kernels.push_back(describeKernel(kernel(name), name));
    }
    if (lacksNames)
        nameParameters(context, program, options);
}

cl_int OpenClProgram::compile(const std::string& options)
{
    const OpenClApi& cl = openCl();
    const cl_int code = cl.clBuildProgram(m_program.get(), 1, &m_device, options.c_str(), nullptr, nullptr);
    m_build.log = openClText([&](auto... rest) {
        return cl.clGetProgramBuildInfo(m_program.get(), m_device, CL_PROGRAM_BUILD_LOG, rest...);
    });
    return code;
}

/// From a second build, which never runs, and in which a macro gives each kernel without parameters one.
void OpenClProgram::nameParameters(cl_context context, const Program& program, const std::string& options)
{
    std::vector<std::string> bare;
    std::string macros;
    for (const Kernel& kernel : m_build.kernels) {
        if (!kernel.parameters.empty())
            continue;
        bare.push_back(kernel.name);
        macros += concat("#define ", kernel.symbol, "(nothing) ", kernel.symbol, "(int unused)\n");
    }
    if (bare.size() == m_build.kernels.size())
        return;
    const ClProgram named = createProgram(context, m_device, program, macros);
    if (openCl().clBuildProgram(named.get(), 1, &m_device, concat(argumentInfo, options).c_str(), nullptr,
                                nullptr) != CL_SUCCESS)
        fail(Cause::Build, concat("NVIDIA's compiler cannot describe a program in which a kernel has no "
                                  "parameter; add one to '",
                                  join(bare, "', '"), "'"));
    for (Kernel& kernel : m_build.kernels) {
        if (!kernel.parameters.empty())
            kernel.parameters = describeParameters(createKernel(named, kernel.symbol).get());
    }
}

Kernel OpenClProgram::describeKernel(cl_kernel kernel, const std::string& name) const
{
    const OpenClApi& cl = openCl();
    Kernel described{ownName(name), name};
    described.parameters = describeParameters(kernel);

    const auto read = [&](cl_kernel_work_group_info what, auto value) {
        cl.clGetKernelWorkGroupInfo(kernel, m_device, what, sizeof value, &value, nullptr);
        return value;
    };
    KernelResources& resources = described.resources;
    resources.sharedBytes = read(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong(0));
    resources.privateBytes = read(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong(0));
    resources.maxGroupSize = read(CL_KERNEL_WORK_GROUP_SIZE, std::size_t(0));
    resources.groupMultiple = read(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, std::size_t(1));
    if (const auto required = read(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>{});
        required[0] > 0)
        resources.requiredGroup.assign(required.begin(), required.end());
    readResources(m_build.log, name, resources);
    // NVIDIA reports a limit of 256 for every kernel, but launches any size that the registers allow.
    if (contains(deviceText(m_device, CL_DEVICE_EXTENSIONS), "cl_nv_compiler_options"))
        resources.suggestedGroupSize = std::exchange(resources.maxGroupSize, 0);
    return described;
}

Bytes OpenClProgram::binary() const
{
    const OpenClApi& cl = openCl();
    std::size_t size = 0;
    cl.clGetProgramInfo(m_program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    Bytes bytes(size);
    std::byte* to = bytes.data();
    return size > 0 && cl.clGetProgramInfo(m_program.get(), CL_PROGRAM_BINARIES, sizeof to, &to, nullptr) ==
                           CL_SUCCESS
               ? bytes
               : Bytes();
}

cl_kernel OpenClProgram::kernel(const std::string& name) const
{
    const auto found = m_kernels.find(name);
    if (found == m_kernels.end())
        fail(Cause::Driver, concat("the driver has lost the kernel '", name, "'"));
    return found->second.get();
}

std::string deviceText(cl_device_id device, cl_device_info property)
{
    return openClText([&](auto... rest) { return openCl().clGetDeviceInfo(device, property, rest...); });
}

} // namespace ks
