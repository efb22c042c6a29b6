#include "engine/client/jobs/export/Export.h"

#include "engine/client/export/HostCode.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/export/LaunchPlanning.h"
#include "engine/client/jobs/run/Confirmation.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/buffers/Tolerance.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/plan/VerdictText.h"

#include <cmath>
#include <filesystem>

namespace ks {
namespace {

namespace fs = std::filesystem;

exporting::Format formatFor(const std::string& path, Backend backend)
{
    std::vector<std::string> choices;
    for (const exporting::Format& format : exportFormatsOf(backend)) {
        if (format.extension == extensionOf(path))
            return format;
        choices.push_back(concat(format.extension, " (", format.title, ')'));
    }
    fail(Cause::Usage,
         concat("an experiment for ", factsOf(backend).title, " is exported as ", join(choices, " or ")),
         {path});
}

double roundedUp(double value)
{
    return value > 0 ? parseDouble(significantText(value * 1.05, 2)).value_or(value) : 0;
}

/// A plain rtol and atol stand in for our own tolerance, which knows the terms of each value. They are
/// widened to what `actual`, which we have verified, needs.
void chooseTolerance(exporting::Comparison& comparison, const ResolvedValue& stated, ByteSpan expected,
                     ByteSpan actual)
{
    const Scalar scalar = comparison.scalar;
    const bool isStated = stated.rtol || stated.atol || stated.ulp;
    const double ulp = stated.ulp.value_or(0);
    comparison.rtol = !isStated
                          ? defaultTolerance(scalar)
                          : stated.rtol.value_or(0) + (isFloatingPoint(scalar) ? ulp * stepAt(scalar, 1) : 0);
    comparison.atol = stated.atol.value_or(0) + (isFloatingPoint(scalar) ? 0 : ulp);
    if (!isFloatingPoint(scalar))
        return;
    std::vector<float> sizes;
    double needed = 0;
    for (std::uint64_t at = comparison.offset; at < expected.size(); at += comparison.stride) {
        const double value = loadDouble(scalar, &expected[at]);
        const double error = actual.empty() ? 0 : std::abs(loadDouble(scalar, &actual[at]) - value);
        if (std::isfinite(value))
            sizes.push_back(static_cast<float>(std::abs(value)));
        if (std::isfinite(error))
            needed = std::max(needed, error - comparison.rtol * std::abs(value));
    }
    // The lower quartile, so that a mask of large values widens nothing.
    const auto typical = sizes.begin() + std::ssize(sizes) / 4;
    std::ranges::nth_element(sizes, typical);
    if (!isStated && !sizes.empty())
        comparison.atol = roundedUp(comparison.rtol * *typical * (actual.empty() ? 1 : 0.1));
    if (needed > comparison.atol / (isStated ? 1 : 4))
        comparison.atol = roundedUp(4 * needed);
}

std::vector<exporting::Comparison> comparisonsOf(const ResolvedValue& value, ByteSpan expected,
                                                 ByteSpan actual)
{
    const std::vector<Column> columns = distinctColumnsOf(value.type);
    const bool isDense =
        !columns.empty() && columns.size() * sizeOf(columns[0].scalar) == value.type.size &&
        std::ranges::count(columns, columns[0].scalar, &Column::scalar) == std::ssize(columns);
    std::vector<exporting::Comparison> comparisons;
    for (const Column& column : isDense ? std::vector<Column>{{"", columns[0].scalar}} : columns) {
        comparisons.push_back({value.name + (column.name.empty() ? "" : '.' + column.name), column.scalar,
                               column.offset, isDense ? sizeOf(column.scalar) : value.type.size});
        chooseTolerance(comparisons.back(), value, expected, actual);
    }
    return comparisons;
}

class Exporter {
public:
    Exporter(const Target& target, const Draft& draft, const RunOptions& options, const std::stop_token& stop,
             ExportedProgram& exported)
        : m_target(target),
          m_draft(draft),
          m_options(options),
          m_compiler(target, stop),
          m_exported(exported),
          m_findings(exported.findings)
    {
    }

    void write(const std::string& path)
    {
        const Backend backend = m_compiler.site().limits.backend;
        const exporting::Format format = formatFor(path, backend);
        checkWritable(path);
        const Preparation prepared = prepare();
        const auto isPath = [&](const std::string& file) {
            return fs::weakly_canonical(file) == fs::weakly_canonical(path);
        };
        if (std::ranges::any_of(prepared.program.source.files, isPath) ||
            (!m_draft.experiment.python.empty() && isPath(m_draft.experiment.python)))
            fail(Cause::Usage, "that file is part of the experiment; choose another name", {path});
        if (!m_target.device.address.onlyCompiles())
            run(prepared);

        const std::vector<BufferSpec> buffers = findBuffers(prepared.spec, backend);
        Resolve request{.execution = {.timeout = m_options.timeout}, .contents = true, .steps = true};
        for (const BufferSpec& buffer : buffers) {
            if (buffer.launched)
                request.names.push_back(buffer.name);
        }
        Resolved resolved = resolve(prepared, request, m_compiler);
        std::map<std::string, std::string> namesByKey;
        for (ResolvedValue& value : resolved.values) {
            namesByKey[value.key] = value.name;
            if (const auto spec = std::ranges::find(buffers, value.name, &BufferSpec::name);
                spec != buffers.end())
                addBuffer(*spec, value, resolved.firstPass);
        }
        planLaunches(m_plan, prepared.spec, m_compiler.site().limits, resolved.firstPass, namesByKey);
        describe(prepared, path);
        const std::string text = format.write(m_plan);
        for (const auto& [name, content] : m_files) {
            fs::create_directories(m_exported.dataFolder = m_plan.dataFolder);
            writeFile(concat(m_plan.dataFolder, '/', name), asText(content));
        }
        writeFile(path, text);
        m_exported.format = format.title;
        m_exported.function = m_plan.function;
    }

private:
    Preparation prepare()
    {
        const PreparationOptions options{
            .config = m_options.config, .seed = m_options.seed, .timeout = m_options.timeout};
        Preparation prepared = prepareRun(m_draft, options, m_compiler);
        if (!m_target.device.address.onlyCompiles())
            prepared = confirmGuesses(std::move(prepared), m_draft, options, m_options.timeout, m_compiler);
        m_findings = prepared.result;
        if (m_findings.error)
            throw Failure(*m_findings.error);
        return prepared;
    }

    /// It is sampled briefly, which shows the outputs that differ from run to run.
    void run(const Preparation& prepared)
    {
        RunOptions options = m_options;
        options.budget = 0.05;
        const auto again = [&](std::size_t) { return prepare(); };
        m_findings = dispatch({prepared}, executeRequest(options), m_compiler, again).at(0);
        if (m_findings.error)
            throw Failure(*m_findings.error);
        if (m_findings.status != RunStatus::Ok)
            fail(Cause::Fault,
                 "nothing is exported, because the kernel gives wrong results: " + failureText(m_findings));
    }

    void addBuffer(const BufferSpec& spec, ResolvedValue& value, const Sequence& pass)
    {
        exporting::Buffer buffer{.name = spec.name,
                                 .type = value.type,
                                 .shape = value.shape,
                                 .bytes = product(value.shape) * value.type.size,
                                 .sampler = spec.sampler,
                                 .isWritten = spec.writable || spec.scratch};
        if (spec.isImage)
            buffer.image = {{value.shape.rbegin(), value.shape.rend()},
                            value.type.scalar,
                            value.type.length,
                            spec.unitRange};
        for (const Step& step : pass.steps) {
            for (const Argument& argument : std::holds_alternative<Launch>(step)
                                                ? std::get<Launch>(step).arguments
                                                : std::vector<Argument>()) {
                const auto* use = std::get_if<BufferArgument>(&argument);
                buffer.isRead = buffer.isRead || (use && use->buffer == value.key && !use->writes);
            }
        }
        const std::string stem = exporting::hostName(spec.name);
        if (asText(value.bytes).find_first_not_of('\0') != std::string_view::npos)
            m_files[buffer.inputFile = stem + ".bin"] = std::move(value.bytes);
        const Bytes actual = isCompared(spec.name) ? readWholeBuffer(m_compiler.machine(), m_findings,
                                                                     spec.name, m_compiler.stop())
                                                   : Bytes();
        if (value.expected.empty())
            value.expected = actual;
        if (Bytes& expected = value.expected; !expected.empty()) {
            buffer.comparisons = comparisonsOf(
                value, expected, actual.size() == expected.size() ? ByteSpan(actual) : ByteSpan());
            m_files[buffer.expectedFile = stem + "-expected.bin"] = std::move(expected);
            m_exported.verifies = true;
        }
        m_plan.buffers.push_back(std::move(buffer));
    }

    /// Those that were verified; or if none was, the steady results.
    bool isCompared(const std::string& name) const
    {
        const std::vector<BufferResult>& buffers = m_findings.buffers;
        const auto hasVerdict = [](const BufferResult& buffer) { return buffer.verdict.has_value(); };
        const auto buffer = std::ranges::find(buffers, name, &BufferResult::name);
        return buffer != buffers.end() &&
               (buffer->verdict || (std::ranges::none_of(buffers, hasVerdict) && buffer->changed &&
                                    !buffer->varies && !buffer->intermediate));
    }

    void describe(const Preparation& prepared, const std::string& path)
    {
        const std::string& first = m_plan.launches.at(0).kernel;
        const std::string& source = prepared.program.source.files.at(0);
        const fs::path experiment = m_draft.experiment.path.empty() ? source : m_draft.experiment.path;
        const bool hasOneKernel = std::ranges::count(m_plan.launches, first, &exporting::Launch::kernel) ==
                                  std::ssize(m_plan.launches);
        const std::string qualified = first.substr(0, first.find('<'));
        m_plan.function =
            exporting::hostName("run_" + (hasOneKernel ? qualified.substr(qualified.rfind(':') + 1)
                                                       : fs::path(source).stem().string()));
        m_plan.fileName = fs::path(path).filename();
        m_plan.dataFolder = concat(fs::path(absolutePath(path)).replace_extension().string(), '-',
                                   extensionOf(path).substr(1), "-data");
        m_plan.device = m_target.device.name;
        m_plan.program = prepared.program.program;
        if (m_plan.program.form != Program::Form::Source)
            m_files[m_plan.binaryFile = "kernel" + extensionOf(source)] = m_plan.program.content;
        m_plan.summary = concat("Runs ", replaced(experiment.filename(), "\n", " "),
                                prepared.spec.config.empty()
                                    ? ""
                                    : " with " + replaced(ks::describe(prepared.spec.config), "\n", " "),
                                ". The part to paste is ", m_plan.function, "() and what stands above it.");
        if (!m_exported.verifies)
            m_findings.warnings.emplace_back(
                m_findings.buffers.empty()
                    ? "the program verifies nothing, since there is no device here to give expected values"
                    : "the program verifies nothing, since the kernel has no steady output");
        else if (!m_findings.buffers.empty() && !isVerified(m_findings))
            m_findings.warnings.push_back(
                "the experiment expects nothing, so the program compares with what the kernel gave on " +
                m_target.device.name);
    }

    const Target& m_target;
    const Draft& m_draft;
    const RunOptions& m_options;
    Compiler m_compiler;
    ExportedProgram& m_exported;
    RunResult& m_findings;
    exporting::Plan m_plan;
    std::map<std::string, Bytes> m_files; ///< For the data folder.
};

} // namespace

ExportedProgram exportProgram(const Target& target, const Draft& draft, const RunOptions& options,
                              const std::string& path, const std::stop_token& stop)
{
    ExportedProgram exported;
    try {
        Exporter(target, draft, options, stop, exported).write(path);
    } catch (const std::exception&) {
        const bool isWrong = exported.findings.status == RunStatus::Mismatch;
        setError(exported.findings, currentError());
        exported.findings.status = isWrong ? RunStatus::Mismatch : exported.findings.status;
    }
    return exported;
}

} // namespace ks
