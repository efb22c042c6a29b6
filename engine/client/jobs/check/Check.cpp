#include "engine/client/jobs/check/Check.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/jobs/check/BoundsCheck.h"
#include "engine/client/jobs/run/Confirmation.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/protocol/CheckRequests.h"
#include "engine/common/source/Findings.h"

#include <algorithm>

namespace ks {
namespace {

/// False if the worker is a new one that lacks the programs, which are then forgotten here too.
bool check(Preparation& prepared, const RunOptions& options, const Compiler& compiler)
{
    RunResult& result = prepared.result;
    // A launch that is cut down would not meet expectations, and a reference is not what is being checked.
    dropExpectations(prepared.spec, compiler.site().limits.backend);
    CheckRun request{executeRequest(options)};
    request.execution.site = compiler.site();
    request.execution.runs = {prepared.spec};
    for (const auto& [hash, content] : prepared.files)
        request.execution.files[hash] = *content;
    const Checked checked = compiler.machine().call(request, {compiler.stop()});
    for (const std::string& key : checked.missing)
        compiler.forget(key);
    if (!checked.missing.empty())
        return false;

    validateReply(checked.result);
    result.method = checked.coverage;
    result.output = checked.result.output;
    for (const LaunchResult& launch : checked.result.launches)
        result.launches.push_back({launch.kernel, launch.global, launch.local, launch.passes});
    const std::vector<Diagnostic> findings =
        readFindings(checked.log, prepared.program.source, checked.buffers);
    result.diagnostics.insert(result.diagnostics.end(), findings.begin(), findings.end());
    if (!findings.empty())
        fail(Cause::Fault, concat("the check found ", counted(findings.size(), "error")));
    if (checked.result.error)
        throw Failure(*checked.result.error);
    return true;
}

} // namespace

RunResult checkExperiment(const Target& target, const Draft& draft, const RunOptions& options,
                          const std::stop_token& stop)
{
    Preparation prepared;
    try {
        Target checking = target;
        std::optional<DriverId> driver;
        try {
            driver = target.machine->call(FindChecker{target.device.address.backend()}, {stop});
        } catch (const Failure& missing) {
            if (missing.error().cause != Cause::NoDevice ||
                !instrumentationOf(target.device.address.backend()).addBoundsChecks)
                throw;
            return checkBounds(target, draft, options, missing.error().message, stop);
        }
        if (driver) {
            checking.device.address = {*driver};
            checking.device.type = DeviceType::Other;
        }
        const Compiler compiler(checking, stop);
        for (int attempt = 0;; ++attempt) {
            prepared = prepareRun(draft, {.config = options.config, .timeout = options.timeout}, compiler);
            if (prepared.result.error || check(prepared, options, compiler))
                break;
            if (attempt > 0)
                fail(Cause::Driver, "the worker does not keep the programs and files that it is sent");
        }
    } catch (const std::exception&) {
        setError(prepared.result, currentError());
    }
    blameGuesses(prepared.result);
    if (target.machine->isRemote())
        confinePlaces(prepared.result, draft.experiment, prepared.program.source.files);
    return prepared.result;
}

} // namespace ks
