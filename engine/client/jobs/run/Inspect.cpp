#include "engine/client/jobs/run/Inspect.h"

#include "engine/client/compile/FrontEnd.h"
#include "engine/client/compile/Listings.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

namespace ks {
namespace {

std::vector<Listing> listingsOf(const Draft& draft, const Preparation& prepared, const Compiler& compiler)
{
    BuiltProgram built = prepared.program;
    // Of the OpenCL drivers only NVIDIA's marks source lines, in a build of their own.
    if (built.code.empty() && hasExtension(compiler.device(), "cl_nv_compiler_options")) {
        Names names(draft.experiment, prepared.spec.config, compiler.site().limits);
        BuildOrder order = ownBuildOrder(draft.experiment, names);
        order.lineTables = true;
        if (BuiltProgram marked = buildProgram(draft, order, names, compiler); marked.succeeded)
            built = std::move(marked);
    }
    std::vector<Listing> listings;
    try {
        for (GeneratedCode& code :
             built.code.empty()
                 ? compiler.machine().call(ListCode{compiler.site(), built.key}, {compiler.stop()})
                 : built.code)
            listings.push_back(linkedListing(std::move(code.name), code.text, built.source));
    } catch (const Failure&) {
        compiler.forget(built.key); // the worker may be a new one, which the next try will send it to
        throw;
    }
    return listings;
}

} // namespace

Inspection inspectExperiment(const Target& target, const Draft& draft, const InspectOptions& options,
                             const std::stop_token& stop)
{
    // Code for another architecture could not be loaded onto the device.
    const bool foreign = !options.architecture.empty();
    const Compiler compiler(
        foreign ? compileOnlyTarget(target.machine, target.device.address.backend()) : target, stop);
    const Preparation prepared = prepareRun(draft, {options.config, options.architecture, false}, compiler);
    const BuiltProgram& built = prepared.program;
    Inspection inspection{prepared.result.error, built.compiler, prepared.result.diagnostics, built.kernels};
    inspection.built = built.succeeded;
    inspection.architecture = built.architecture;
    inspection.unresolved = prepared.result.unresolved;
    inspection.runsEachKernel = !prepared.result.kernelChoices.empty();
    if (inspection.runsEachKernel)
        inspection.error.reset();
    inspection.templates = built.templates;
    inspection.guessedMacros = built.guessedMacros;
    inspection.guessed = prepared.result.guessed;
    inspection.files = built.source.files;
    for (const Variable& variable : built.variables) {
        if (built.constants.contains(variable.parameter.name))
            inspection.constants.push_back(variable.parameter);
    }
    try {
        if (options.listings && built.succeeded)
            inspection.listings = listingsOf(draft, prepared, compiler);
    } catch (const std::exception&) {
        inspection.error = currentError();
        inspection.built = false;
    }
    return inspection;
}

std::vector<std::string> architecturesFor(Backend backend, const Json& host)
{
    return frontEndOf(backend).architectures(host);
}

Target compileOnlyTarget(std::shared_ptr<Machine> machine, Backend backend)
{
    const DriverId driver{backend, {}, DriverId::Role::Compiler};
    std::string name(nameOf(driver));
    std::ranges::transform(name, name.begin(), toupper);
    return {std::move(machine), {.name = name + ", with no device", .address = {driver}}};
}

} // namespace ks
