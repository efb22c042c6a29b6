#include "app/commands/KernelCommand.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/machines/Buffers.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/ResultPage.h"
#include "engine/client/report/ResultText.h"
#include "engine/client/report/ValuesJson.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/source/SourceFiles.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

constexpr std::uint64_t maxPrintedValues = 1 << 24;

/// Splits at the commas that stand outside brackets: "ceil_div(n, 4),2".
Value::List sizesOf(const std::string& text, const std::string& flag)
{
    std::vector<std::string> parts(1);
    for (int depth = 0; const char c : text) {
        depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
        if (c == ',' && depth == 0)
            parts.emplace_back();
        else
            parts.back() += c;
    }
    Value::List sizes;
    for (const std::string& part : parts)
        sizes.push_back({part, {.key = flag}});
    return sizes;
}

std::pair<std::string, std::string> savedPair(const std::string& flag)
{
    const std::size_t equals = flag.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == flag.size())
        fail(Cause::Usage, concat("--save needs NAME=FILE, not '", flag, "'"));
    return {flag.substr(0, equals), flag.substr(equals + 1)};
}

/// What a failed or interrupted command has to write goes beside a file that is there, and not over it.
std::string outputPath(const std::string& wanted, bool succeeded)
{
    std::filesystem::path path = wanted;
    std::error_code absent;
    if (succeeded || !std::filesystem::is_regular_file(path, absent) ||
        std::filesystem::is_empty(path, absent) || wanted.starts_with("/dev/"))
        return wanted;
    path.replace_extension(".failed" + path.extension().string());
    printNote(
        concat("warning: the command did not succeed, so ", wanted, " stays as it was; see ", path.string()));
    return path;
}

std::map<std::string, std::string> sourcesOf(const Experiment& experiment)
{
    std::map<std::string, std::string> sources;
    std::vector<std::string> paths = experiment.sources;
    paths.push_back(experiment.path);
    for (const std::string& path : paths) {
        if (!path.empty() && !isBinaryFile(path))
            sources[relativeTo(path, experiment.folder)] = readText(path, maxSourceBytes);
    }
    return sources;
}

} // namespace

std::vector<Option> KernelCommand::withKernelOptions(const std::vector<Option>& own)
{
    std::vector<Option> options = {
        {"FILE", &m_file, "A .cl, .cu, .ptx, .cubin, .fatbin, .spv or .toml file", "", true},
        {"--kernel", &m_kernel, "Which kernel of the file", "NAME"},
        {"--set", &m_settings, "Override [args]: n=4096, x.fill=i, y.expect=2*x[i]; repeatable", "KEY=VALUE"},
        {"-D", &m_defines, "Define a macro; repeatable", "NAME=VALUE"},
        {"-I", &m_includeDirs, "Look for includes here; repeatable", "DIR"},
        {"--global", &m_global, "Work-items in all", "X[,Y[,Z]]"},
        {"--local", &m_local, "Work-items in each group", "X[,Y[,Z]]"},
        {"--grid", &m_grid, "Blocks in all", "X[,Y[,Z]]"},
        {"--block", &m_block, "Threads in each block", "X[,Y[,Z]]"},
        {"--timeout", &m_run.timeout, "Limit for one execution; 10 by default", "SECONDS"}};
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

std::vector<Option> KernelCommand::withRunOptions(const std::vector<Option>& own)
{
    std::vector<Option> options = withKernelOptions(
        {{"--print", &m_prints, "Print a buffer; repeatable", "NAME"},
         {"--save", &m_saves, "Save a buffer as .npy, .csv, .png or raw bytes; repeatable", "NAME=FILE"},
         {"--once", &m_run.once, "One plain execution, verified and not sampled"},
         {"--cold", &m_run.cold, "Flush the cache before each sample"},
         {"--sample-time", &m_run.budget, "The most time to spend on one result's samples; 1 by default",
          "SECONDS"},
         {"--precision", &m_run.precision,
          "Sample until the median's interval is within this; 0.01 by default", "FRACTION"},
         {"--seed", &m_seed, "Other data for random() and randint(); 0 by default", "NUMBER"},
         {"-o,--output", &m_output, "Write the results as .json, .html or .txt", "FILE"}});
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

Draft KernelCommand::loadDraft(const std::string& path) const
{
    Experiment experiment = loadExperiment(path);
    for (const std::string& define : m_defines) {
        const std::size_t equals = std::min(define.find('='), define.size());
        const std::string name = define.substr(0, equals);
        putSetting(experiment.defines, name,
                   {equals < define.size() ? define.substr(equals + 1) : "1", {.key = "-D " + name}});
    }
    for (const std::string& folder : m_includeDirs)
        experiment.includeDirs.push_back(absolutePath(folder));
    applyLaunchFlags(experiment);
    for (const std::string& setting : m_settings)
        overrideArgument(experiment, setting);
    return {std::move(experiment)};
}

void KernelCommand::applyLaunchFlags(Experiment& experiment) const
{
    if ((!m_global.empty() && !m_grid.empty()) || (!m_local.empty() && !m_block.empty()))
        fail(Cause::Usage, "give one of --global and --grid, and one of --local and --block");
    std::vector<LaunchSpec>& launches = experiment.launches;
    launches.resize(std::max<std::size_t>(launches.size(), 1));
    if (!m_kernel.empty()) {
        // Of a pipeline, the launches of that kernel; otherwise the first launch, with that kernel in its
        // place.
        if (std::ranges::count(launches, m_kernel, &LaunchSpec::kernel) > 0)
            std::erase_if(launches, [&](const LaunchSpec& launch) { return launch.kernel != m_kernel; });
        else
            launches.resize(1);
        launches[0].kernel = m_kernel;
    }
    for (LaunchSpec& launch : launches) {
        if (!m_global.empty() || !m_grid.empty()) {
            launch.global = m_global.empty() ? Value::List() : sizesOf(m_global, "--global");
            launch.grid = m_grid.empty() ? Value::List() : sizesOf(m_grid, "--grid");
        }
        if (!m_local.empty() || !m_block.empty()) {
            launch.local = m_local.empty() ? Value::List() : sizesOf(m_local, "--local");
            launch.block = m_block.empty() ? Value::List() : sizesOf(m_block, "--block");
        }
    }
}

std::vector<Target> KernelCommand::targetsFor(const Draft& draft, const Invocation& invocation) const
{
    return findTargets(invocation.machines,
                       {invocation.selector, backendOf(draft.experiment), draft.experiment.requirement},
                       invocation.stop);
}

Target KernelCommand::compilerFor(const Draft& draft, const Invocation& invocation) const
{
    const Backend backend = backendOf(draft.experiment);
    try {
        return targetsFor(draft, invocation).at(0);
    } catch (const Failure& failure) {
        if (failure.error().cause != Cause::NoDevice || !invocation.selector.empty() ||
            !factsOf(backend).has(DriverId::Role::Compiler))
            throw;
    }
    return compileOnlyTarget(invocation.machines.at(0), backend);
}

void KernelCommand::checkOutputs(std::size_t results) const
{
    for (const std::string& flag : m_saves) {
        checkSaveFormat(savedPair(flag).second);
        checkWritable(savedPair(flag).second);
    }
    if (!m_saves.empty() && results > 1)
        fail(Cause::Usage, concat("--save needs a single result, but there would be ", results,
                                  "; choose one device, and one problem size with --set"));
    const std::string extension = extensionOf(m_output);
    if (!m_output.empty() && extension != ".json" && extension != ".html" && extension != ".htm" &&
        extension != ".txt")
        fail(Cause::Usage, "results are written as .json, .html or .txt", {m_output});
    if (!m_output.empty())
        checkWritable(m_output);
}

void KernelCommand::checkBufferNames(const Target& target, const Draft& draft,
                                     const Invocation& invocation) const
{
    if (!wantsBuffers())
        return;
    const Preparation prepared = prepareRun(draft, {.readsFiles = false}, Compiler(target, invocation.stop));
    if (prepared.result.error)
        return; // the run will say so
    RunResult planned;
    for (const BufferSpec& buffer : findBuffers(prepared.spec, target.device.address.backend())) {
        if (!buffer.scratch)
            planned.buffers.push_back({buffer.name});
    }
    for (const std::string& name : m_prints)
        bufferNamed(planned, name);
    for (const std::string& flag : m_saves)
        bufferNamed(planned, savedPair(flag).first);
}

void KernelCommand::readSeed()
{
    const std::optional<std::int64_t> seed = m_seed.empty() ? 0 : parseInteger(m_seed);
    if (!(seed >= 0))
        fail(Cause::Usage, concat("--seed needs a whole number from 0, not '", m_seed, "'"));
    m_run.seed = static_cast<std::uint64_t>(*seed);
}

void KernelCommand::printNotes(const RunResult& result, const Draft& draft)
{
    const std::string here = absolutePath(".");
    std::vector<std::string> notes;
    for (const Diagnostic& diagnostic : result.diagnostics)
        notes.push_back(diagnosticText(diagnostic, here));
    for (const Setting& guess : result.guessed)
        notes.push_back(concat("guessed: ", guess.name, " = ", tomlText(guess.value)));
    for (const std::string& warning : result.warnings)
        notes.push_back("warning: " + replaced(warning, draft.experiment.folder + '/', ""));
    if (result.error && (result.error->cause != Cause::Build || result.diagnostics.empty()))
        notes.push_back("kernelscope: " + replaced(describe(*result.error), here + '/', ""));
    for (const std::string& note : notes) {
        if (std::ranges::count(m_said, note) == 0)
            printNote(m_said.emplace_back(note));
    }
}

Json KernelCommand::present(const RunResult& result, const Target& target, const Draft& draft,
                            const Invocation& invocation)
{
    printNotes(result, draft);
    Json json = resultJson(result, draft.experiment.folder);
    const bool hasData = result.dataId != 0 && !invocation.stop.stop_requested();
    std::string text;
    for (const std::string& name : hasData ? m_prints : std::vector<std::string>()) {
        // A file's kernels have different buffers.
        if (findSetting(result.config, "kernel") &&
            std::ranges::count(result.buffers, name, &BufferResult::name) == 0)
            continue;
        const BufferResult& buffer = bufferNamed(result, name);
        if (buffer.count * columnsOf(buffer.type).size() > maxPrintedValues)
            fail(Cause::Usage, concat("--print shows up to ", groupedText(maxPrintedValues), " values, and '",
                                      name, "' has more; use --save"));
        const Bytes bytes = readWholeBuffer(*target.machine, result, name, invocation.stop);
        const BufferView view{&buffer.type, bytes.data(), bytes.size() / buffer.type.size};
        if (invocation.json)
            json["buffers"][name]["values"] = valuesJson(view);
        else
            text += valuesText(name, view);
    }
    for (const std::string& flag : hasData ? m_saves : std::vector<std::string>())
        saveBuffer(*target.machine, result, savedPair(flag).first,
                   outputPath(savedPair(flag).second, result.status == RunStatus::Ok), invocation.stop);
    if (!invocation.json) {
        printKernelOutput(result.output +
                          (result.output.empty() || result.output.ends_with('\n') ? "" : "\n"));
        printText(text + resultText(result));
    }
    return json;
}

void KernelCommand::finish(Json resultsJson, const std::vector<RunResult>& results, const Draft& draft,
                           const Invocation& invocation, bool succeeded) const
{
    Json document = newDocument();
    const auto ran = [](const RunResult& result) {
        return result.status != RunStatus::Refused && result.status != RunStatus::DriverError &&
               result.status != RunStatus::Cancelled;
    };
    if (!results.empty() && std::ranges::none_of(results, ran))
        document["error"] = resultsJson[0].value("error", Json::object());
    document["results"] = std::move(resultsJson);
    const std::string path = outputPath(m_output, succeeded && !invocation.stop.stop_requested());
    if (const std::string extension = extensionOf(path); extension == ".json") {
        writeFile(path, jsonText(document) + '\n');
    } else if (extension == ".txt") {
        writeFile(path, (results.size() == 1 ? resultText(results[0]) : resultsTable(results)) + m_appendix);
    } else if (!m_output.empty()) {
        writeFile(path, resultPage(results, sourcesOf(draft.experiment), m_sections));
    }
    if (invocation.json)
        printJson(document);
}

} // namespace ks
