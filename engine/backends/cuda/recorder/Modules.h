// Finds the cubin, and the entry in the list of kernels, for a function that a CUDA program launches.
#pragma once

#include "engine/backends/cuda/recorder/InjectionApi.h"
#include "engine/recorder/Recorder.h"

#include <memory>

namespace ks::capture::cuda {

struct Cubin {
    std::string bytes, hash;
};

struct Function {
    Object handle = nullptr, module = nullptr;
    std::string symbol;
    std::shared_ptr<const Cubin> cubin; ///< Null if its loading was not seen.
    RecordedKernel recorded;
};

void noteModuleLoaded(const ModuleData& module);
void noteModuleUnloading(const ModuleData& module);
/// Around a call that may load a module. CUPTI gives the cubin, and only the call gives the handle.
void beginLoading();
void endLoading(Object module);

/// Takes a CUfunction, or a CUkernel of the current context.
std::shared_ptr<const Function> functionOf(Object handle, Object context, const char* symbol);
/// For a launch of which only the symbol is known.
RecordedKernel kernelWithSymbol(const std::string& symbol);

} // namespace ks::capture::cuda
