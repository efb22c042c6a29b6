// A loaded CUDA module, its kernels and its variables.
#pragma once

#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/common/source/Program.h"

#include <map>

namespace ks {

class CudaProgram {
public:
    /// Takes PTX, a cubin or a fatbin. Whether it loaded is in build().
    CudaProgram(int device, ByteSpan image, const std::vector<std::string>& variables);

    const Build& build() const { return m_build; }
    cu::Object function(const std::string& symbol);
    void resetVariables();
    void assign(const std::string& symbol, ByteSpan bytes);

private:
    struct Variable {
        cu::Address address = 0;
        std::size_t size = 0;
        CuMemory first; ///< Its contents when it was loaded.
    };

    std::vector<Kernel> askForKernels();
    void describe(Kernel& kernel);

    int m_device;
    CuModule m_module;
    std::map<std::string, cu::Object> m_functions;
    std::map<std::string, Variable> m_variables;
    Build m_build;
};

int cudaAttribute(int device, int attribute); ///< 0 if the driver does not know it.

} // namespace ks
