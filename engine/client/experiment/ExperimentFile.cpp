#include "engine/client/experiment/ExperimentFile.h"

#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/TextFormat.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/EmbeddedSource.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace fs = std::filesystem;
namespace {

using Names = std::vector<std::string>;

const Names topKeys = {"format", "source", "options", "compiler", "requires",  "where", "checks", "defines",
                       "tune",   "sweep",  "args",    "launch",   "reference", "loop",  "python"};
const Names launchKeys = {"kernel", "global", "local", "grid",        "block", "offset", "cluster",
                          "shared", "bytes",  "flops", "cooperative", "cache", "args"};
const Names loopKeys = {"count", "while", "reset", "swap"};

[[noreturn]] void refuse(const Value& value, const std::string& message)
{
    fail(Cause::Usage, message, value.place);
}
bool has(const Names& names, const std::string& name)
{
    return std::ranges::find(names, name) != names.end();
}

const std::string& textOf(const Value& value)
{
    if (!value.text())
        refuse(value, concat("expected a single value, not ", value.list() ? "an array" : "a table"));
    return *value.text();
}

const Value& single(const Value& value)
{
    textOf(value);
    return value;
}

const Value::Table& tableOf(const Value& value)
{
    if (!value.table())
        refuse(value, concat("expected a table, such as [", value.place.key, "]"));
    return *value.table();
}

/// One value stands for a list of one.
Value::List itemsOf(const Value& value)
{
    return value.list() ? *value.list() : Value::List{value};
}

Names textsOf(const Value& value)
{
    Names texts;
    for (const Value& item : itemsOf(value))
        texts.push_back(textOf(item));
    return texts;
}

const std::string& choiceOf(const Value& value, const Names& choices)
{
    if (!has(choices, textOf(value)))
        refuse(value, concat("expected ", join(choices, " or "), ", not '", textOf(value), "'"));
    return textOf(value);
}

void expectKeys(const Value::Table& table, const Names& known)
{
    for (const auto& [name, value] : table) {
        if (has(known, name))
            continue;
        std::string advice = has(topKeys, name)
                                 ? "; it belongs at the top of the file, above the first [section]"
                             : has(launchKeys, name) ? "; it belongs under [[launch]]"
                                                     : didYouMean(name, known);
        if (advice.empty())
            advice = concat("; the keys here are ", join(known, ", "));
        refuse(value, concat("unknown key '", name, "'", advice));
    }
}

Names sourcesOf(const Value& value, const std::string& folder)
{
    Names sources = textsOf(value);
    if (sources.empty() || has(sources, ""))
        refuse(value, "expected the name of a kernel's file");
    for (std::string& source : sources)
        source = absolutePath(replaced(source, "\\", "/"), folder);
    return sources;
}

Value::List shapeOf(const Value& value)
{
    const std::size_t dimensions = textsOf(value).size();
    if (dimensions < 1 || dimensions > 3)
        refuse(value, concat("a launch has one to three dimensions, not ", dimensions));
    return itemsOf(value);
}

LaunchSpec readLaunch(const Value& table, const std::string& folder, bool isReference)
{
    Names known = launchKeys;
    if (isReference)
        known.emplace_back("source");
    expectKeys(tableOf(table), known);

    LaunchSpec launch;
    launch.place = table.place;
    const std::map<std::string, Value::List*> shapes = {
        {"global", &launch.global}, {"local", &launch.local},   {"grid", &launch.grid},
        {"block", &launch.block},   {"offset", &launch.offset}, {"cluster", &launch.cluster}};
    const std::map<std::string, std::optional<Value>*> amounts = {
        {"shared", &launch.shared}, {"bytes", &launch.bytes}, {"flops", &launch.flops}};
    for (const auto& [name, value] : tableOf(table)) {
        if (shapes.contains(name))
            *shapes.at(name) = shapeOf(value);
        else if (amounts.contains(name))
            *amounts.at(name) = single(value);
        else if (name == "kernel")
            launch.kernel = textOf(value);
        else if (name == "cooperative")
            launch.cooperative = choiceOf(value, {"true", "false"}) == "true";
        else if (name == "cache")
            launch.cold = choiceOf(value, {"cold", "warm"}) == "cold";
        else if (name == "args")
            launch.args = tableOf(value);
        else
            launch.sources = sourcesOf(value, folder);
    }
    if (!launch.global.empty() && !launch.grid.empty())
        refuse(launch.grid.front(), "'global' and 'grid' both give the size of the launch; keep one");
    if (!launch.local.empty() && !launch.block.empty())
        refuse(launch.block.front(), "'local' and 'block' both give the size of a group; keep one");
    return launch;
}

std::vector<LaunchSpec> readLaunches(const Value& value, const std::string& folder, bool areReferences)
{
    std::vector<LaunchSpec> launches;
    for (const Value& table : itemsOf(value))
        launches.push_back(readLaunch(table, folder, areReferences));
    return launches;
}

std::vector<Names> swapsOf(const Value& value)
{
    Value::List pairs = itemsOf(value);
    if (!pairs.empty() && !pairs.front().list())
        pairs = {value};
    std::vector<Names> swaps;
    for (const Value& pair : pairs) {
        swaps.push_back(textsOf(pair));
        if (swaps.back().size() != 2)
            refuse(pair, R"(expected two buffers, as in ["a", "b"], or a list of such pairs)");
    }
    return swaps;
}

LoopSpec readLoop(const Value& table)
{
    expectKeys(tableOf(table), loopKeys);
    LoopSpec loop;
    loop.place = table.place;
    for (const auto& [name, value] : tableOf(table)) {
        if (name == "count")
            loop.count = single(value);
        else if (name == "while")
            loop.condition = single(value);
        else if (name == "reset")
            loop.reset = textsOf(value);
        else
            loop.swap = swapsOf(value);
    }
    return loop;
}

Value::Table readChoices(const Value& table, bool keepSingles)
{
    Value::Table settings = tableOf(table);
    for (Setting& setting : settings) {
        if (!keepSingles || !setting.value.text())
            setting.value = choicesOf(setting.value);
    }
    return settings;
}

void expectFormat(const Value::Table& top)
{
    const Value* format = findSetting(top, "format");
    if (!format || textOf(*format) == "1")
        return;
    if (parseInteger(textOf(*format)).value_or(0) > 1)
        refuse(*format, concat("this file has format ", textOf(*format),
                               ", and this Kernelscope reads format 1; it needs a newer release"));
    refuse(*format, concat("expected 1, not '", textOf(*format), "'"));
}

void readTopSetting(Experiment& experiment, const std::string& name, const Value& value)
{
    if (name == "source") {
        experiment.sources = sourcesOf(value, experiment.folder);
    } else if (name == "python") {
        if (textOf(value).empty())
            refuse(value, "expected the name of a Python file");
        experiment.python = absolutePath(replaced(textOf(value), "\\", "/"), experiment.folder);
    } else if (name == "options") {
        experiment.options = join(textsOf(value), " ");
    } else if (name == "compiler") {
        experiment.compiler = choiceOf(value, {"nvrtc", "nvcc"});
    } else if (name == "requires") {
        experiment.requirement = join(textsOf(value), ",");
    } else if (name == "where") {
        const Names conditions = textsOf(value);
        if (!conditions.empty())
            experiment.where =
                value.text() ? value : Value{concat('(', join(conditions, ") && ("), ')'), value.place};
    } else if (name == "checks") {
        for (const Value& check : itemsOf(value))
            experiment.checks.push_back(single(check));
    } else if (name == "defines") {
        experiment.defines = readChoices(value, true);
    } else if (name == "tune" || name == "sweep") {
        (name == "tune" ? experiment.tunables : experiment.sweep) = readChoices(value, false);
    } else if (name == "args") {
        experiment.args = tableOf(value);
    } else if (name == "launch" || name == "reference") {
        (name == "launch" ? experiment.launches : experiment.references) =
            readLaunches(value, experiment.folder, name == "reference");
    } else if (name == "loop") {
        experiment.loop = readLoop(value);
    }
}

void takeSliders(Experiment& experiment, const std::string& everything)
{
    for (auto& [name, value] : experiment.args) {
        const auto isPart = [](const Setting& key) {
            return has({"value", "min", "max"}, key.name) && key.value.text();
        };
        const auto isNamed = [&, whole = name](const char* part) {
            return contains(everything, concat(whole, '.', part));
        };
        if (!value.table() || value.table()->size() < 2 || !findSetting(*value.table(), "value") ||
            !std::ranges::all_of(*value.table(), isPart) ||
            std::ranges::any_of(std::array{"value", "min", "max"}, isNamed))
            continue;
        experiment.sliders.push_back({name, value});
        value = *findSetting(*experiment.sliders.back().value.table(), "value");
    }
}

} // namespace

void takeAsStruct(Experiment& experiment, const std::string& name)
{
    if (const Value* table = findSetting(experiment.sliders, name))
        putSetting(experiment.args, name, *table);
    std::erase_if(experiment.sliders, [&](const Setting& slider) { return slider.name == name; });
}

Experiment parseExperiment(std::string_view toml, const std::string& path)
{
    if (toml.size() > maxExperimentBytes)
        fail(Cause::Usage,
             concat("an experiment may hold at most ", sizeText(maxExperimentBytes),
                    "; put large data in a file of its own"),
             {path});
    const Value top = readToml(decodeText(toml).text, path);
    expectFormat(tableOf(top));
    expectKeys(tableOf(top), topKeys);

    Experiment experiment;
    experiment.path = path;
    experiment.folder = fs::path(absolutePath(path)).parent_path().string();
    for (const auto& [name, value] : tableOf(top))
        readTopSetting(experiment, name, value);
    takeSliders(experiment, tomlText(top));
    if (experiment.sources.empty())
        fail(Cause::Usage,
             "the experiment names no kernel file; add a line such as source = \"saxpy.cl\" at the top",
             {path, 1, 0, "source"});
    return experiment;
}

Value choicesOf(const Value& value)
{
    if (textsOf(value).empty())
        refuse(value, "the list is empty; it needs at least one value");
    return {itemsOf(value), value.place};
}

namespace {

std::optional<Backend> backendOfContent(const std::string& path)
{
    constexpr std::uint64_t maxSniffedBytes = 4 << 20;
    std::error_code absent;
    if (fs::file_size(path, absent) > maxSniffedBytes || has({".toml", ".json", ".md"}, extensionOf(path)))
        return std::nullopt;
    try {
        return backendOfText(readText(path, maxSniffedBytes));
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace

bool isKernelFile(const std::string& path)
{
    const std::optional<FileType> type = fileTypeOf(path);
    return (type && type->content != FileType::Content::Header) || backendOfContent(path);
}

Backend backendOfSource(const std::string& path)
{
    const std::optional<Backend> named = backendOfFile(path);
    return named ? *named : backendOfContent(path).value_or(defaultBackend);
}

Backend backendOf(const Experiment& experiment)
{
    return experiment.sources.empty() ? defaultBackend : backendOfSource(experiment.sources.front());
}

std::string experimentBeside(const std::string& source)
{
    for (const Backend backend : allBackends) {
        std::string path =
            concat(fs::path(source).replace_extension().string(), factsOf(backend).experimentSuffix, ".toml");
        std::error_code ignored;
        if (!fs::is_regular_file(path, ignored))
            continue;
        const std::string text = readText(path, maxExperimentBytes);
        if (contains(text, fs::path(source).filename().string()) &&
            has(parseExperiment(text, path).sources, absolutePath(source)))
            return path;
    }
    return {};
}

Experiment loadExperiment(const std::string& path)
{
    if (extensionOf(path) == ".toml")
        return parseExperiment(readText(path, maxExperimentBytes), path);
    if (!isKernelFile(path))
        fail(Cause::Usage,
             concat("expected a kernel (", join(kernelExtensions(), ", "),
                    ", or any text with one in it) or an experiment (.toml)"),
             {path});
    std::error_code error;
    if (!fs::exists(fs::status(path, error)))
        fail(Cause::Usage, concat("cannot read the file: ", lowered(error.message())), {path});
    if (const std::string beside = experimentBeside(path); !beside.empty())
        return loadExperiment(beside);
    Experiment bare;
    bare.sources = {absolutePath(path)};
    bare.folder = fs::path(bare.sources.front()).parent_path().string();
    return bare;
}

} // namespace ks
