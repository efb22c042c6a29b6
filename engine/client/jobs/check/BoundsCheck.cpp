#include "engine/client/jobs/check/BoundsCheck.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/instrument/Probes.h"
#include "engine/client/jobs/profile/InstrumentedRun.h"
#include "engine/client/jobs/run/Confirmation.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"

#include <algorithm>

namespace ks {
namespace {

/// The log has room for stray accesses, then each buffer's first and last address, then a record for each
/// probe.
constexpr std::uint64_t spareWords = 1024;

/// Of the first stray access at a probe.
struct StrayRecord {
    static constexpr std::uint64_t words = 7;

    std::uint32_t times;
    std::uint64_t place; ///< An address in global memory, or else an offset into the array.
    std::uint64_t size, arrayBytes;
    std::array<std::uint64_t, 3> item;
};

/// Tells each access the bounds of the array that it starts from, if its function has just one of that name.
std::string boundsMacros(const std::vector<Probe>& probes)
{
    std::string text;
    for (std::size_t first = 0, last = 0; first < probes.size(); first = last) {
        std::map<std::string, std::vector<std::size_t>> arrays;
        std::string declarations;
        for (last = first; last < probes.size() && (last == first || probes[last].kind != Probe::Kind::Enter);
             ++last) {
            if (probes[last].kind != Probe::Kind::Array)
                continue;
            arrays[probes[last].name].push_back(last);
            declarations += concat(" ulong ks_start", last, " = 0, ks_bytes", last, " = 0;");
        }
        text += concat("#define KS_ARRAYS_", first, declarations, '\n');
        for (std::size_t k = first; k < last; ++k) {
            if (probes[k].kind != Probe::Kind::Access)
                continue;
            const std::vector<std::size_t>& named = arrays[probes[k].array];
            const bool isKnown = named.size() == 1 && probes[named[0]].space == probes[k].space;
            text += concat("#define KS_START_", k, isKnown ? concat(" ks_start", named[0]) : " 0",
                           "\n#define KS_BYTES_", k, isKnown ? concat(" ks_bytes", named[0]) : " 0", '\n');
        }
    }
    return text;
}

std::string indexText(std::int64_t offset, std::uint64_t bytes, std::uint64_t elementSize)
{
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(elementSize, 1));
    return concat("index ", offset / size - (offset % size < 0), " of ",
                  static_cast<std::int64_t>(bytes) / size);
}

class BoundsChecker {
public:
    BoundsChecker(const InstrumentedRun& run, Backend backend) : m_run(run), m_backend(backend)
    {
        m_buffers = findBuffers(run.prepared().spec, backend);
        std::erase_if(m_buffers, [](const BufferSpec& buffer) { return !buffer.launched || buffer.isImage; });
    }

    std::vector<Diagnostic> findings(std::vector<std::string>& warnings)
    {
        const BuiltProgram& built = m_run.prepared().program;
        const Instrumentation& instrumentation = instrumentationOf(m_backend);
        ProbeOptions options{.preamble = instrumentation.parsingPreamble(built, m_run.compiler()),
                             .recordsValues = true};
        for (const Kernel& kernel : m_run.kernels())
            options.kernels.push_back(kernel.name);
        const ProbedProgram probed = insertProbes(built.program, options);
        const std::uint64_t records = spareWords + 2 * m_buffers.size();
        LogRequest request{.program = probed.program,
                           .logWords = records + StrayRecord::words * probed.probes.size(),
                           .comparesOutputs = false};
        for (const BufferSpec& buffer : m_buffers) {
            request.buffers.push_back(buffer.name);
            request.settings.push_back({concat(buffer.name, ".count * ", buffer.type.size)});
        }
        request.settings.push_back({"0"}); // so that the list is never empty
        instrumentation.addBoundsChecks(request.program,
                                        concat("#define KS_BUFFERS ", m_buffers.size(),
                                               "\n#define KS_RANGES ", spareWords, "\n#define KS_RECORDS ",
                                               records, "\n#define KS_RECORD_WORDS ", StrayRecord::words,
                                               '\n', boundsMacros(probed.probes)),
                                        m_buffers.size());
        m_log = m_run.execute(request).log;
        for (const auto& [file, line] : probed.skipped)
            warnings.push_back(
                concat(describe(Place{built.source.files.at(file), line}), " could not be checked"));
        if (!probed.opaqueCalls.empty())
            warnings.push_back(concat("what ", join(probed.opaqueCalls, " and "), " reaches is not checked"));
        std::vector<Diagnostic> found;
        for (std::size_t k = 0; k < probed.probes.size(); ++k) {
            const Probe& probe = probed.probes[k];
            const std::uint64_t* at = &m_log[records + StrayRecord::words * k];
            const StrayRecord record{
                static_cast<std::uint32_t>(at[0]), at[1], at[2], at[3], {at[4], at[5], at[6]}};
            if (const std::string where = record.times > 0 ? whereIs(record, probe) : ""; !where.empty())
                found.push_back(
                    {Severity::Error,
                     {built.source.files.at(probe.file), probe.line},
                     concat("out-of-bounds ", probe.access == AccessKind::Load ? "read" : "write", " in ",
                            where, ", work-item (", join(record.item, ","), ')',
                            record.times > 1 ? concat(", and ", record.times - 1, " more") : "")});
        }
        return found;
    }

private:
    /// Empty for a variable of the program's own, whose bounds are not known.
    std::string whereIs(const StrayRecord& record, const Probe& probe) const
    {
        if (record.arrayBytes > 0)
            return concat('\'', probe.array, "': ",
                          indexText(static_cast<std::int64_t>(record.place), record.arrayBytes, record.size));
        const auto distance = [&](std::size_t k) {
            const std::uint64_t start = m_log[spareWords + 2 * k], end = m_log[spareWords + 2 * k + 1];
            return m_buffers[k].name == probe.array ? 0
                   : record.place < start           ? start - record.place
                                                    : record.place - std::min(record.place, end);
        };
        std::size_t nearest = 0;
        for (std::size_t k = 1; k < m_buffers.size(); ++k)
            nearest = distance(k) < distance(nearest) ? k : nearest;
        if (m_buffers.empty() || distance(nearest) > 1 << 14) {
            const bool mayHaveVariables =
                contains(join(m_run.prepared().program.program.options, " "), "-cl-std=CL");
            return mayHaveVariables ? "" : concat('\'', probe.array, "': it is far from every buffer");
        }
        const std::uint64_t start = m_log[spareWords + 2 * nearest];
        return concat('\'', m_buffers[nearest].name, "': ",
                      indexText(static_cast<std::int64_t>(record.place - start),
                                m_log[spareWords + 2 * nearest + 1] - start, m_buffers[nearest].type.size));
    }

    const InstrumentedRun& m_run;
    Backend m_backend;
    std::vector<BufferSpec> m_buffers;
    std::vector<std::uint64_t> m_log;
};

} // namespace

RunResult checkBounds(const Target& target, const Draft& draft, const RunOptions& options,
                      const std::string& whyAlone, const std::stop_token& stop)
{
    RunOptions once = options;
    once.once = true;
    RunResult result = runExperiment(target, draft, once, stop);
    if (result.error && result.status != RunStatus::Fault)
        return result;
    const std::optional<Error> fault = result.error;
    try {
        const RunResult plain = result;
        result.status = RunStatus::Ok;
        result.time = {};
        result.buffers.clear();
        result.checks.clear();
        result.warnings.clear();
        const InstrumentedRun run(target, draft, once, plain, stop);
        const std::vector<Diagnostic> found =
            BoundsChecker(run, target.device.address.backend()).findings(result.warnings);
        result.method = concat(
            "Only bounds were checked, in every work-item, and not those of local or constant pointers; ",
            whyAlone);
        result.diagnostics.insert(result.diagnostics.end(), found.begin(), found.end());
        if (!found.empty())
            fail(Cause::Fault, concat("the check found ", counted(found.size(), "error")));
        if (fault)
            setError(result, *fault);
    } catch (const std::exception&) {
        const Error error = currentError();
        setError(result, error.cause == Cause::Usage
                             ? fault.value_or(Error{
                                   Cause::NoDevice,
                                   concat(whyAlone, "; our own check of bounds failed: ", error.message)})
                             : error);
        if (!fault)
            blameGuesses(result);
    }
    return result;
}

} // namespace ks
