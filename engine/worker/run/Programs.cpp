#include "engine/worker/run/Programs.h"

#include "engine/core/Text.h"
#include "engine/core/source/CudaBinary.h"
#include "engine/protocol/DeviceRequests.h"

#include <algorithm>
#include <future>

namespace ks {
namespace {

using Form = Program::Form;

constexpr int mostLanes = 64;

/// A stopped compile gets time to end: a warm compiler is worth more than the wait.
CallOptions compiling(const Call& call, double limit)
{
    return {call.stop(), {"compiling", limit, Cause::Build}, 2};
}

std::string laneRole(int lane)
{
    return concat("compile ", lane);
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
    if (stored.program.form == Form::CudaSource) {
        request.program.content =
            stored.build.binary.empty() ? toBytes(stored.build.ptx) : stored.build.binary;
    } else if (stored.program.form == Form::OpenClSource && !stored.build.binary.empty() &&
               !site.limits.sharesHostMemory) {
        // A CPU driver's own cache serves as well, and its binary would lack code for each local size.
        request.program.form = Form::OpenClBinary;
        request.program.content = stored.build.binary;
    }
    return request;
}

} // namespace

std::shared_ptr<DriverProcess> Programs::runner(const Site& site)
{
    return m_drivers.process(site.address.driver,
                             concat("run ", site.address.platform, ':', site.address.device));
}

Build Programs::compile(const Compile& request, Call& call)
{
    const Site& site = request.site;
    const bool loads =
        request.lane == 0 && !request.program.debug && site.address.driver.kind != DriverId::Kind::Nvrtc;
    // Creating a CUDA context takes longer than most compiles, so they go side by side.
    std::future<Nothing> opening;
    if (loads && request.program.form == Form::CudaSource)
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
    const std::string role = laneRole(std::clamp(request.lane, 0, mostLanes));
    if (program.form == Form::CudaSource)
        return m_drivers.process({DriverId::Kind::Nvrtc}, role)
            ->call(CompileCuda{program}, compiling(call, request.limit));
    if (program.form == Form::CudaBinary) {
        const std::string_view content = asText(program.content);
        CudaModule module = content.starts_with("\177ELF") ? readCubin(program.content)
                                                           : readPtx(content.substr(0, content.find('\0')));
        return {.succeeded = true,
                .compiler = "precompiled",
                .kernels = std::move(module.kernels),
                .variables = std::move(module.variables)};
    }
    if (request.lane == 0)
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
    const std::uint64_t weight =
        stored.program.content.size() + stored.build.binary.size() + stored.build.ptx.size() + (256 << 10);
    return m_programs.put(key, std::move(stored), weight);
}

void Programs::releaseLanes(int first)
{
    for (int lane = std::max(first, 1); lane <= mostLanes; ++lane)
        m_drivers.release(laneRole(lane));
}

} // namespace ks
