#include "engine/worker/execution/Programs.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/protocol/DeviceRequests.h"
#include "engine/worker/BackendTools.h"

#include <algorithm>
#include <future>

namespace ks {
namespace {

using Form = Program::Form;

constexpr int maxQueues = 64;

/// A stopped compile gets time to end: a warm compiler is worth more than the wait.
CallOptions compiling(const Call& call, double limit)
{
    return {call.stop(), {"compiling", limit, Cause::Build}, 2};
}

std::string queueRole(int queue)
{
    return concat("compile ", queue);
}

/// Takes what the device says of each kernel into the compiler's build.
void merge(Build& build, Build loaded)
{
    build.succeeded = loaded.succeeded;
    if (build.kernels.empty() || !loaded.succeeded)
        build.log += loaded.log;
    if (build.compiler.empty())
        build.compiler = loaded.compiler;
    if (!loaded.binary.empty())
        build.binary = std::move(loaded.binary);
    if (build.kernels.empty())
        build.kernels = loaded.kernels;
    for (Kernel& kernel : build.kernels) {
        const auto found = std::ranges::find(loaded.kernels, kernel.symbol, &Kernel::symbol);
        if (found == loaded.kernels.end() || kernel.resources.maxGroupSize > 0 ||
            kernel.resources.suggestedGroupSize > 0)
            continue;
        found->resources.spillBytes = kernel.resources.spillBytes;
        kernel.resources = found->resources;
        kernel.occupancy = found->occupancy;
    }
}

LoadProgram loadRequest(const StoredProgram& stored, const Site& site)
{
    LoadProgram request{site.address, stored.program, stored.build.variables};
    if (usesOwnCompiler(stored.program)) {
        request.program.content =
            stored.build.binary.empty() ? toBytes(stored.build.ptx) : stored.build.binary;
    } else if (stored.program.form == Form::Source && !stored.build.binary.empty() &&
               !site.limits.sharesHostMemory) {
        // A CPU driver's own cache serves as well, and its binary would lack code for each local size.
        request.program.form = Form::DriverBinary;
        request.program.content = stored.build.binary;
    }
    return request;
}

} // namespace

bool usesOwnCompiler(const Program& program)
{
    return program.form == Form::Source && factsOf(program.backend).has(DriverId::Role::Compiler);
}

std::shared_ptr<DriverProcess> Programs::runner(const Site& site)
{
    return m_drivers.process(site.address.driver,
                             concat("run ", site.address.platform, ':', site.address.device));
}

Build Programs::compile(const Compile& request, Call& call)
{
    const Site& site = request.site;
    const bool loads = request.queue == 0 && !request.program.debug && !site.address.onlyCompiles();
    // Creating a CUDA context takes longer than most compiles, so they run in parallel.
    std::future<Nothing> opening;
    if (loads && usesOwnCompiler(request.program))
        opening = std::async(std::launch::async, [&] {
            return runner(site)->call(OpenDevice{site.address},
                                      {call.stop(), {"starting the device", 60}, 2});
        });

    StoredProgram stored{request.program, compileOnly(request, call)};
    if (opening.valid())
        opening.get();
    if (loads && stored.build.succeeded) {
        merge(stored.build, runner(site)->call(loadRequest(stored, site), compiling(call, request.limit)));
        stored.described = true;
    }
    Build reply = stored.build;
    reply.ptx.clear();
    if (request.program.debug)
        return reply;
    reply.binary.clear();
    if (reply.succeeded)
        keep(std::move(stored));
    return reply;
}

/// What can be done without the device's own process.
Build Programs::compileOnly(const Compile& request, Call& call)
{
    const Program& program = request.program;
    const std::string role = queueRole(std::clamp(request.queue, 0, maxQueues));
    if (usesOwnCompiler(program))
        return m_drivers.process({program.backend, {}, DriverId::Role::Compiler}, role)
            ->call(CompileSource{program}, compiling(call, request.limit));
    if (auto build = toolsOf(program.backend).readPrecompiled(program))
        return std::move(*build);
    if (request.queue == 0)
        return {true};
    const Site& site = request.site;
    return m_drivers.process(site.address.driver, role)
        ->call(LoadProgram{site.address, program, {}, !site.limits.sharesHostMemory},
               compiling(call, request.limit));
}

std::shared_ptr<const StoredProgram> Programs::load(const std::string& key, const Site& site,
                                                    DriverProcess& process, Call& call, bool wantBinary)
{
    const auto found = find(key);
    if (!found)
        fail(Cause::Driver, "the worker no longer holds the program; run it again");
    StoredProgram stored = *found;
    LoadProgram request = loadRequest(stored, site);
    request.wantBinary = wantBinary;
    const Build loaded = process.call(request, compiling(call, Compile().limit));
    if (!loaded.succeeded)
        fail(Cause::Build, std::string(trimmed(loaded.log)));
    merge(stored.build, loaded);
    stored.described = true;
    return keep(std::move(stored));
}

std::shared_ptr<const StoredProgram> Programs::keep(StoredProgram stored)
{
    const std::string key = stored.program.key;
    const std::uint64_t weight = stored.program.content.size() + allCode(stored.program).size() +
                                 stored.build.binary.size() + stored.build.ptx.size() + (256 << 10);
    return m_programs.put(key, std::move(stored), weight);
}

void Programs::releaseQueues(int first)
{
    for (int queue = std::max(first, 1); queue <= maxQueues; ++queue)
        m_drivers.release(queueRole(queue));
}

} // namespace ks
