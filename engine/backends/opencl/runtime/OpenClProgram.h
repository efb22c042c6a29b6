// A built OpenCL program and its kernels.
#pragma once

#include "engine/backends/opencl/runtime/OpenClApi.h"
#include "engine/common/source/Program.h"

#include <map>

namespace ks {

class OpenClProgram {
public:
    OpenClProgram(cl_context context, cl_device_id device, const Program& program);

    const Build& build() const { return m_build; }
    Bytes binary() const;
    cl_kernel kernel(const std::string& name) const;

private:
    cl_int compile(const std::string& options);
    void nameParameters(cl_context context, const Program& program, const std::string& options);
    Kernel describeKernel(cl_kernel kernel, const std::string& name) const;

    cl_device_id m_device;
    ClProgram m_program;
    std::map<std::string, ClKernel> m_kernels;
    Build m_build;
};

/// The text that a clGet…Info call gives, where `query` takes its last three arguments. Empty on an error.
template <class Query>
std::string openClText(Query query)
{
    std::size_t size = 0;
    if (query(0, nullptr, &size) != CL_SUCCESS || size > 64 << 20)
        return {};
    std::string text(size, '\0');
    return query(size, text.data(), nullptr) == CL_SUCCESS ? text.substr(0, text.find('\0')) : "";
}

std::string deviceText(cl_device_id device, cl_device_info property);

} // namespace ks
