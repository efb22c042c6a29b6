// What PTX and cubins tell of their kernels without a driver.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/source/Kernel.h"

namespace ks {

struct CudaModule {
    /// Parameters are opaque, but for their size and what PTX or a mangled name says of their type.
    std::vector<Kernel> kernels;
    std::vector<std::string> variables; ///< The symbols of __device__ and __constant__ variables.
};

CudaModule readPtx(std::string_view ptx);
/// Gives nothing for bytes that are no cubin.
CudaModule readCubin(ByteSpan cubin);

struct CubinVariable {
    std::string symbol;
    std::uint64_t size = 0;
    ByteSpan initial;       ///< Within the cubin; empty if it starts as zeros.
    bool relocated = false; ///< The loader writes addresses into it.
};

/// The __device__ and __constant__ variables.
std::vector<CubinVariable> variablesOf(ByteSpan cubin);
/// The kernels' symbols; much quicker than readCubin().
std::vector<std::string> entriesOf(ByteSpan cubin);

/// A kernel with parameters of these sizes, typed as far as its symbol tells.
Kernel kernelOfSymbol(const std::string& symbol, const std::vector<std::uint64_t>& sizes);

/// "ns::mm<16>" for a mangled symbol: no result type and no parameters.
std::string plainName(const std::string& symbol);

} // namespace ks
