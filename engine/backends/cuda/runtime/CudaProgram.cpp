#include "engine/backends/cuda/runtime/CudaProgram.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

std::string explainLoadFailure(int code, const char* log)
{
    const char* hint = code == cu::NoBinaryForGpu   ? "; it was built for another architecture"
                       : code == cu::UnsupportedPtx ? "; its compiler is newer than the driver"
                                                    : "";
    return concat("error: the driver cannot load the program: ", describeCudaError(code), hint, '\n', log);
}

/// The driver reports how many blocks fit. The limiting resource is the one that allows exactly that many.
std::string occupancyLimit(int device, int blocks, int threads, int registers)
{
    const int warp = std::max(cudaAttribute(device, cu::WarpSize), 1), warps = (threads + warp - 1) / warp;
    if ((blocks + 1) * warps * warp > cudaAttribute(device, cu::ThreadsPerMultiprocessor))
        return "warps";
    if (blocks == cudaAttribute(device, cu::BlocksPerMultiprocessor))
        return "blocks";
    // A warp gets registers in units of 256, from one quarter of the multiprocessor's file.
    const int forWarp = std::max((registers * warp + 255) / 256 * 256, 1);
    const int fitting = cudaAttribute(device, cu::RegistersPerMultiprocessor) / 4 / forWarp * 4;
    return (blocks + 1) * warps > fitting ? "registers" : "shared memory";
}

} // namespace

CudaProgram::CudaProgram(int device, ByteSpan image, const std::vector<std::string>& variables)
    : m_device(device)
{
    const std::string terminated(asText(image));
    std::array<char, 8192> log{};
    std::array<int, 2> options = {cu::JitErrorLog, cu::JitErrorLogSize};
    std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const int code =
        cuda().loadModule(m_module.receive(), terminated.c_str(), 2, options.data(), values.data());
    m_build.succeeded = code == 0;
    if (code != 0) {
        m_build.log = explainLoadFailure(code, log.data());
        return;
    }
    m_build.kernels =
        (terminated.starts_with("\177ELF") ? readCubin(image) : readPtx(terminated.c_str())).kernels;
    if (m_build.kernels.empty())
        m_build.kernels = askForKernels();
    for (Kernel& kernel : m_build.kernels)
        describe(kernel);
    for (const std::string& symbol : variables) {
        Variable variable;
        if (cuda().moduleGlobal(&variable.address, &variable.size, m_module.get(), symbol.c_str()) != 0 ||
            variable.size == 0)
            continue;
        checkCuda(cuda().allocate(variable.first.receive(), variable.size),
                  "keeping a variable's first value");
        checkCuda(cuda().copy(variable.first.get(), variable.address, variable.size, nullptr),
                  "keeping a variable's first value");
        m_variables[symbol] = std::move(variable);
    }
}

/// A fatbin may be compressed, so only the driver can look into it.
std::vector<Kernel> CudaProgram::askForKernels()
{
    const CudaApi& api = cuda();
    unsigned count = 0;
    if (!api.functionCount || !api.parameterInfo || api.functionCount(&count, m_module.get()) != 0 ||
        count == 0)
        return {};
    std::vector<cu::Object> functions(count);
    checkCuda(api.enumerateFunctions(functions.data(), count, m_module.get()), "listing the kernels");
    std::vector<Kernel> kernels;
    for (cu::Object listed : functions) {
        const char* symbol = nullptr;
        checkCuda(api.functionName(&symbol, listed), "naming a kernel");
        std::vector<std::uint64_t> sizes;
        for (std::size_t offset = 0, size = 0;
             api.parameterInfo(function(symbol), sizes.size(), &offset, &size) == 0;)
            sizes.push_back(size);
        kernels.push_back(kernelOfSymbol(symbol, sizes));
    }
    return kernels;
}

void CudaProgram::describe(Kernel& kernel)
{
    cu::Object handle = function(kernel.symbol);
    const auto attribute = [&](int which) {
        int value = 0;
        cuda().functionAttribute(&value, which, handle);
        return static_cast<std::uint64_t>(value);
    };
    const int warp = std::max(cudaAttribute(m_device, cu::WarpSize), 1);
    int grid = 0, block = 0;
    cuda().bestBlockSize(&grid, &block, handle, nullptr, 0, 0);
    kernel.resources = {attribute(cu::Registers),
                        attribute(cu::SharedSize),
                        attribute(cu::LocalSize),
                        attribute(cu::ConstantSize),
                        {},
                        attribute(cu::MostThreads),
                        static_cast<std::uint64_t>(warp),
                        static_cast<std::uint64_t>(block)};
    const double resident = cudaAttribute(m_device, cu::ThreadsPerMultiprocessor);
    for (int threads = warp, blocks = 0; threads <= static_cast<int>(kernel.resources.maxGroupSize);
         threads += warp) {
        if (resident > 0 && cuda().activeBlocks(&blocks, handle, threads, 0) == 0)
            kernel.occupancy.push_back(
                {static_cast<std::uint64_t>(threads), blocks * threads / resident,
                 occupancyLimit(m_device, blocks, threads, static_cast<int>(*kernel.resources.registers))});
    }
}

cu::Object CudaProgram::function(const std::string& symbol)
{
    cu::Object& handle = m_functions[symbol];
    if (!handle)
        checkCuda(cuda().moduleFunction(&handle, m_module.get(), symbol.c_str()),
                  concat("loading the kernel '", plainName(symbol), "'"));
    return handle;
}

void CudaProgram::resetVariables()
{
    for (const auto& [symbol, variable] : m_variables)
        checkCuda(cuda().copy(variable.address, variable.first.get(), variable.size, nullptr),
                  "restoring a variable");
}

void CudaProgram::assign(const std::string& symbol, ByteSpan bytes)
{
    // The optimiser drops a variable that no kernel reads.
    const auto found = m_variables.find(symbol);
    if (found != m_variables.end())
        checkCuda(
            cuda().upload(found->second.address, bytes.data(), std::min(bytes.size(), found->second.size)),
            concat("setting '", plainName(symbol), "'"));
}

int cudaAttribute(int device, int attribute)
{
    int value = 0;
    return cuda().deviceAttribute(&value, attribute, device) == 0 ? value : 0;
}

} // namespace ks
