// The fake CUDA driver together with a CUPTI, and with the calls that capturing needs, graphs among them.
//
// A kernel with "adds" in its name takes `int* out` and `const int* in`, alone or as the first fields of a
// struct, and adds the one to the other, and also the first int of the variable `bias`.
#define cuInit plainInit
#define cuLaunchKernel plainLaunch
#define cuModuleLoadDataEx plainLoad
#define cuModuleGetGlobal_v2 plainGlobal
#define cuModuleGetFunction plainFunction
#include "tests/fakes/cuda/FakeCuda.cpp" // NOLINT(bugprone-suspicious-include)
#undef cuInit
#undef cuLaunchKernel
#undef cuModuleLoadDataEx
#undef cuModuleGetGlobal_v2
#undef cuModuleGetFunction

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/backends/cuda/recorder/InjectionApi.h"

#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <string>

#include <dlfcn.h>
#include <elf.h>

namespace {

using namespace ks::capture::cuda;

struct Module {
    std::string cubin;
    std::map<std::string, std::pair<Address, std::size_t>> variables;
};

struct FakeFunction {
    std::string symbol;
    Module* module;
    std::vector<std::size_t> sizes;
};

struct GraphNode {
    KernelNodeParameters parameters;
    std::vector<std::string> values;
    std::vector<void*> pointers;
};

/// Each node depends on the one before.
using FakeGraph = std::vector<std::shared_ptr<GraphNode>>;

std::list<Module> modules;
std::list<FakeFunction> fakeFunctions;
std::vector<KernelRecord> records;
Callback subscriber = nullptr;
BufferRequest requestBuffer = nullptr;
BufferReturn returnBuffer = nullptr;
std::uint32_t correlation = 0;

template <class Body>
int traced(std::uint32_t id, const char* name, const void* parameters, Body body)
{
    int result = 0;
    CallData data{0, name, parameters, &result, nullptr, nullptr, 0, nullptr, ++correlation};
    if (subscriber)
        subscriber(nullptr, DriverDomain, id, &data);
    correlation = data.correlation;
    result = body();
    data.isExit = 1;
    if (subscriber)
        subscriber(nullptr, DriverDomain, id, &data);
    correlation += 1000;
    return result;
}

int run(Object handle, unsigned threads, Object stream, void** arguments)
{
    auto& function = *static_cast<FakeFunction*>(handle);
    const auto now = static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch().count());
    records.push_back({.kind = KernelActivity,
                       .start = now,
                       .end = now + threads,
                       .stream = stream ? 2U : 1U,
                       .correlation = correlation,
                       .symbol = function.symbol.c_str()});
    if (function.symbol.find("adds") == std::string::npos)
        return plainLaunch(&function.symbol, 1, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
    const auto* first = static_cast<const Address*>(arguments[0]);
    const Address second =
        function.sizes.at(0) > sizeof(Address) ? first[1] : *static_cast<Address*>(arguments[1]);
    auto* out = reinterpret_cast<int*>(onCard(*first, threads * sizeof(int)));
    const auto* in = reinterpret_cast<int*>(onCard(second, threads * sizeof(int)));
    const auto* bias = reinterpret_cast<int*>(onCard(function.module->variables["bias"].first, sizeof(int)));
    for (unsigned i = 0; out && in && i < threads; ++i)
        out[i] += in[i] + (bias ? *bias : 0);
    stickyError = out && in ? stickyError : cu::IllegalAddress;
    return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
// clang-format off
extern "C" {

int cuptiSubscribe(Object*, Callback callback, void*) { return answer(&subscriber, callback); }
int cuptiEnableCallback(std::uint32_t, Object, int, std::uint32_t) { return 0; }
int cuptiActivityRegisterCallbacks(BufferRequest request, BufferReturn give) { requestBuffer = request; return answer(&returnBuffer, give); }
int cuptiActivityEnable(int) { return 0; }
int cuptiGetStreamIdEx(Object, Object stream, std::uint8_t, std::uint32_t* id) { return answer(id, stream ? 2 : 1); }
int cuFuncGetModule(Object* module, Object function) { return answer(module, static_cast<FakeFunction*>(function)->module); }
int cuFuncGetName(const char** name, Object function) { return answer(name, static_cast<FakeFunction*>(function)->symbol.c_str()); }
int cuStreamCreate(Object* stream, unsigned) { return answer(stream, &modules); }
int cuStreamDestroy_v2(Object) { return 0; }
int cuLaunchKernelEx(const cu::LaunchConfig* config, Object function, void** arguments, void**) { return run(function, config->grid[0] * config->block[0], config->stream, arguments); }
int cuGraphCreate(Object* graph, unsigned) { return answer(graph, new FakeGraph); }
int cuGraphClone(Object* copy, Object graph) { return answer(copy, new FakeGraph(*static_cast<FakeGraph*>(graph))); }
int cuGraphDestroy(Object graph) { delete static_cast<FakeGraph*>(graph); return 0; }
int cuGraphNodeGetType(Object, int* type) { return answer(type, KernelNode); }
int cuGraphKernelNodeGetParams_v2(Object node, KernelNodeParameters* parameters) { return answer(parameters, static_cast<GraphNode*>(node)->parameters); }
// clang-format on

int cuInit(unsigned)
{
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    if (void* library = path ? dlopen(path, RTLD_NOW) : nullptr)
        reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
    return plainInit(0);
}

int cuptiActivityFlushAll(std::uint32_t)
{
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0, most = 0;
    requestBuffer(&buffer, &size, &most);
    size = std::min(size / sizeof(KernelRecord), records.size()) * sizeof(KernelRecord);
    std::copy_n(reinterpret_cast<const std::uint8_t*>(records.data()), size, buffer);
    returnBuffer(nullptr, 0, buffer, size, size);
    return 0;
}

int cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t size, KernelRecord** record)
{
    *record = *record ? *record + 1 : reinterpret_cast<KernelRecord*>(buffer);
    return reinterpret_cast<std::uint8_t*>(*record) >= buffer + size;
}

int cuModuleLoadDataEx(Object* handle, const void* image, unsigned, int*, void**)
{
    return traced(20, "cuModuleLoadDataEx", static_cast<const void*>(&handle), [&] {
        const auto& header = *static_cast<const Elf64_Ehdr*>(image);
        const bool isCubin = std::memcmp(image, ELFMAG, SELFMAG) == 0;
        const std::size_t size = !isCubin ? 0
                                          : std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                                                     header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
        Module& module = modules.emplace_back(Module{{static_cast<const char*>(image), size}});
        for (const CubinVariable& variable : variablesOf(asBytes(module.cubin))) {
            module.variables[variable.symbol].second = variable.size;
            cuMemAlloc_v2(&module.variables[variable.symbol].first, variable.size);
        }
        const ModuleData loaded{static_cast<std::uint32_t>(modules.size()), size, module.cubin.data()};
        if (const ResourceData resource{nullptr, nullptr, &loaded}; subscriber)
            subscriber(nullptr, ResourceDomain, ModuleLoaded, &resource);
        return answer(handle, &module);
    });
}

int cuModuleGetGlobal_v2(Address* address, std::size_t* size, Object module, const char* name)
{
    std::tie(*address, *size) = static_cast<Module*>(module)->variables[name];
    return *size ? 0 : cu::InvalidValue;
}

int cuModuleGetFunction(Object* handle, Object module, const char* symbol)
{
    FakeFunction& function = fakeFunctions.emplace_back(FakeFunction{symbol, static_cast<Module*>(module)});
    for (const Kernel& kernel : readCubin(asBytes(function.module->cubin)).kernels) {
        for (const Parameter& parameter :
             kernel.symbol == symbol ? kernel.parameters : std::vector<Parameter>())
            function.sizes.push_back(parameter.kind == Parameter::Kind::Buffer ? sizeof(Address)
                                                                               : parameter.type.size);
    }
    return answer(handle, &function);
}

int cuMemGetAddressRange_v2(Address* base, std::size_t* size, Address address)
{
    if (!onCard(address, 1))
        return cu::InvalidValue;
    const auto& [start, bytes] = *std::prev(allocations.upper_bound(address));
    *size = bytes.size();
    return answer(base, start);
}

int cuMemcpy(Address to, Address from, std::size_t size)
{
    const auto place = [&](Address address) {
        return onCard(address, size) ? onCard(address, size) : reinterpret_cast<char*>(address);
    };
    return transfer(place(to), place(from), size);
}

int cuLaunchKernel(Object function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                   unsigned shared, Object stream, void** arguments, void**)
{
    const LaunchParameters parameters{function, {blocks, 1, 1}, {threads, 1, 1}, shared, stream, arguments};
    return traced(307, "cuLaunchKernel", &parameters,
                  [&] { return run(function, blocks * threads, stream, arguments); });
}

int cuGraphAddKernelNode_v2(Object* handle, Object graph, const Object*, std::size_t,
                            const KernelNodeParameters* given)
{
    GraphNode& node =
        *static_cast<FakeGraph*>(graph)->emplace_back(std::make_shared<GraphNode>(GraphNode{*given}));
    for (const std::size_t size : static_cast<FakeFunction*>(given->function)->sizes)
        node.values.emplace_back(static_cast<const char*>(given->arguments[node.values.size()]), size);
    for (std::string& value : node.values)
        node.pointers.push_back(value.data());
    node.parameters.arguments = node.pointers.data();
    return answer(handle, &node);
}

/// The last first, as nothing promises an order.
int cuGraphGetNodes(Object graph, Object* nodes, std::size_t* count)
{
    const FakeGraph& all = *static_cast<FakeGraph*>(graph);
    for (std::size_t k = 0; nodes && k < all.size(); ++k)
        nodes[k] = all[all.size() - 1 - k].get();
    return answer(count, all.size());
}

int cuGraphGetEdges_v2(Object graph, Object* from, Object* to, void*, std::size_t* count)
{
    const FakeGraph& all = *static_cast<FakeGraph*>(graph);
    for (std::size_t k = 0; from && k + 1 < all.size(); ++k) {
        from[k] = all[k].get();
        to[k] = all[k + 1].get();
    }
    return answer(count, all.size() - 1);
}

int cuGraphInstantiateWithFlags(Object* executable, Object graph, unsigned long long)
{
    const Object parameters[] = {static_cast<void*>(executable), graph};
    return traced(643, "cuGraphInstantiateWithFlags", static_cast<const void*>(parameters),
                  [&] { return cuGraphClone(executable, graph); });
}

int cuGraphLaunch(Object executable, Object)
{
    return traced(514, "cuGraphLaunch", static_cast<const void*>(&executable), [&] {
        for (const auto& node : *static_cast<FakeGraph*>(executable))
            run(node->parameters.function, node->parameters.grid[0] * node->parameters.block[0], nullptr,
                node->parameters.arguments);
        return 0;
    });
}
}
// NOLINTEND(readability-identifier-naming)
