#include "engine/client/jobs/trace/TracedProgram.h"

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/instrument/TraceLog.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

constexpr int maxTraceCompiles = 6;

/// Those that the log names as "file:3", "file(3)" or "line 3 of file". An error in a probe's template is
/// tied to the user's code only by such a note.
std::set<FileLine> linesNamedIn(std::string_view log)
{
    std::set<FileLine> lines;
    const std::string prefix = replaced(compiledName(0), "0.h", "");
    for (std::size_t at = 0; (at = log.find(prefix, at)) != std::string_view::npos; ++at) {
        const std::size_t file = fileNumberIn(log.substr(at)).value_or(0);
        const std::string_view before = log.substr(0, at);
        const std::size_t number =
            before.ends_with(" of ") ? before.rfind("line ") + 5 : at + compiledName(file).size() + 1;
        if (number < log.size())
            lines.emplace(file, std::atoi(std::string(log.substr(number, 9)).c_str()));
    }
    return lines;
}

/// First the statement at each line, or a function's parameters; if that is left out already, what is around
/// it.
bool avoid(const std::set<FileLine>& lines, const std::vector<Probe>& probes, ProbeOptions& options)
{
    const ProbeOptions before = options;
    for (const Probe& probe : probes) {
        if (!lines.contains({probe.file, probe.line}))
            continue;
        const Probe* blamed = &probe;
        while (before.avoided.contains({blamed->file, blamed->statementLine}) && blamed->parent >= 0)
            blamed = &probes[static_cast<std::size_t>(blamed->parent)];
        const FileLine line{blamed->file, blamed->statementLine};
        if (!before.avoided.contains(line))
            options.avoided.insert(line);
        else if (blamed->repeats) // a kernel with no probes would have no record
            options.avoidedFunctions.insert(line);
    }
    return options.avoided != before.avoided || options.avoidedFunctions != before.avoidedFunctions;
}

} // namespace

std::shared_ptr<const ProbedProgram> tracedProgram(const BuiltProgram& built,
                                                   const std::vector<Kernel>& kernels, std::size_t buffers,
                                                   std::uint64_t groupSize, const Compiler& compiler)
{
    static Memo<ProbedProgram> known(16);
    ProbeOptions options{.recordsValues = true};
    for (const Kernel& kernel : kernels)
        options.kernels.push_back(kernel.name);
    const std::string key = concat(built.key, ' ', buffers, ' ', groupSize, ' ', join(options.kernels, " "));
    if (auto found = known.find(key))
        return found;
    const Instrumentation& instrumentation = instrumentationOf(built.program.backend);
    options.preamble = instrumentation.parsingPreamble(built, compiler);
    Program source = built.program;
    source.files = built.compiledFiles.empty() ? source.files : built.compiledFiles;
    for (int compiles = 1;; ++compiles) {
        ProbedProgram probed = insertProbes(source, options);
        instrumentation.addTracing(probed.program, tracelog::recorder(buffers), buffers, groupSize);
        probed.program.options.emplace_back("-w");
        const auto build = compiler.compile(probed.program);
        if (build->succeeded)
            return known.put(key, std::move(probed));

        if (compiles == maxTraceCompiles || !avoid(linesNamedIn(build->log), probed.probes, options))
            fail(Cause::Usage,
                 concat("with probes it does not compile: ", trimmed(build->log).substr(0, 1000)));
    }
}

} // namespace ks
