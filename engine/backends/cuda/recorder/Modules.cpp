#include "engine/backends/cuda/recorder/Modules.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/common/base/Hash.h"

#include <mutex>
#include <set>

namespace ks::capture::cuda {
namespace {

struct LoadedModule {
    std::uint32_t id = 0;
    std::shared_ptr<const Cubin> cubin;
    std::set<std::string> entries;
    Object handle = nullptr; ///< Null until it is known.
};

/// The driver is never called under the mutex, since a call may load a module.
struct Modules {
    std::mutex mutex;
    std::vector<LoadedModule> loaded;
    std::map<std::pair<Object, Object>, std::shared_ptr<const Function>>
        functions;                                 ///< By handle and context.
    std::map<std::string, RecordedKernel> kernels; ///< By symbol.
};

Modules& modules()
{
    static auto* const state = new Modules;
    return *state;
}

thread_local std::optional<std::uint32_t> justLoaded;

/// Generated kernels often share a name. Modules load when they are first needed, so of those whose handle is
/// not known, the latest is the one.
std::shared_ptr<const Cubin> cubinOf(const Function& function)
{
    LoadedModule* chosen = nullptr;
    const auto rank = [&](const LoadedModule* module) {
        return !module ? 0 : module->handle == function.module ? 3 : !module->handle ? 2 : 1;
    };
    for (LoadedModule& module : modules().loaded) {
        if (module.entries.contains(function.symbol) && rank(&module) >= rank(chosen))
            chosen = &module;
    }
    if (chosen && !chosen->handle)
        chosen->handle = function.module;
    return chosen ? chosen->cubin : nullptr;
}

} // namespace

void noteModuleLoaded(const ModuleData& module)
{
    const std::string_view bytes(module.cubin, module.size);
    const std::vector<std::string> entries = entriesOf(asBytes(bytes));
    const auto cubin = std::make_shared<const Cubin>(Cubin{std::string(bytes), contentHash(bytes)});
    const std::scoped_lock lock(modules().mutex);
    modules().loaded.push_back({module.id, cubin, {entries.begin(), entries.end()}});
    justLoaded = module.id;
}

void noteModuleUnloading(const ModuleData& module)
{
    const std::scoped_lock lock(modules().mutex);
    std::erase_if(modules().loaded, [&](const LoadedModule& loaded) { return loaded.id == module.id; });
    modules().functions.clear(); // their handles may be given out again
}

void beginLoading()
{
    justLoaded.reset();
}

void endLoading(Object module)
{
    const std::scoped_lock lock(modules().mutex);
    for (LoadedModule& loaded : modules().loaded) {
        if (loaded.id == justLoaded)
            loaded.handle = module;
    }
}

std::shared_ptr<const Function> functionOf(Object handle, Object context, const char* symbol)
{
    std::unique_lock lock(modules().mutex);
    if (const auto known = modules().functions.find({handle, context}); known != modules().functions.end())
        return known->second;
    lock.unlock();
    Function function{handle};
    beginLoading();
    if (api().functionModule(&function.module, handle) != 0 &&
        api().kernelFunction(&function.handle, handle) == 0)
        api().functionModule(&function.module, function.handle);
    if (!function.module)
        return std::make_shared<const Function>(); // the launch will fail
    api().loadFunction(function.handle);
    endLoading(function.module);
    if (!symbol)
        api().functionName(&symbol, function.handle);
    function.symbol = symbol ? symbol : "";
    lock.lock();
    function.cubin = cubinOf(function);
    function.recorded =
        Recorder::instance()->kernel(Backend::Cuda, plainName(function.symbol),
                                     function.symbol + (function.cubin ? function.cubin->hash : ""));
    modules().kernels[function.symbol] = function.recorded;
    return modules().functions[{handle, context}] = std::make_shared<const Function>(std::move(function));
}

RecordedKernel kernelWithSymbol(const std::string& symbol)
{
    const std::scoped_lock lock(modules().mutex);
    RecordedKernel& kernel = modules().kernels[symbol];
    if (!kernel.counters)
        kernel = Recorder::instance()->kernel(Backend::Cuda, plainName(symbol), symbol);
    return kernel;
}

} // namespace ks::capture::cuda
