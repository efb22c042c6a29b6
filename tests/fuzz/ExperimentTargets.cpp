// Experiment files, and the short texts of the command line.
#include "engine/client/catalog/Requirement.h"
#include "engine/client/catalog/Selector.h"
#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/TextFormat.h"
#include "engine/client/jobs/trace/ElementName.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/Fill.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/Names.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/plan/StatedType.h"
#include "tests/fuzz/Targets.h"

namespace ks::fuzz {
namespace {

void evaluateAll(const Experiment& experiment)
{
    const DeviceLimits limits{.maxGroupSize = 1024, .maxGroupExtent = {1024, 1024, 64}};
    Names names(experiment, completed(experiment, problemSizesOf(experiment).at(0)), limits);
    names.checkpoint = sampleScope().checkpoint;
    accepts([&] { macrosOf(experiment, names); });
    for (const Setting& argument : experiment.args)
        accepts([&] { names.number(argument.name); });
    for (const LaunchSpec& launch : experiment.launches) {
        accepts([&] { expandBraces(launch.kernel, names, {}); });
        accepts([&] { resolveShape(launch, names.scope(), {.groupMultiple = 32}, limits); });
    }
}

/// As the forms patch it: only a text that is an experiment.
void patch(const std::string& text)
{
    for (const KeyPath& path : {KeyPath{"args", "x", "fill"}, KeyPath{"options"}}) {
        std::string patched;
        if (!accepts([&] { patched = withSetting(text, path, {"i + 1"}); }) ||
            trimmed(patched) == trimmed(text))
            continue;
        Value root;
        require(accepts([&] { root = readToml(patched, "a.toml"); }), "a patched text is TOML");
        const Value* found = findValue(root, path);
        require(found && found->text() && *found->text() == "i + 1", "a patch sets its value");
        require(accepts([&] { root = readToml(withoutSetting(patched, path), "a.toml"); }) &&
                    !findValue(root, path),
                "a setting can be removed");
    }
    accepts([&] { withWinner(text, {{"group", {"64"}}}); });
}

Survey sampleSurvey()
{
    Device device{"0:0", 0, "Card 4090", DeviceType::Gpu};
    device.properties = {{"CL_DEVICE_VERSION", "OpenCL 3.0 x"},
                         {"CL_DEVICE_GLOBAL_MEM_SIZE", 1 << 30},
                         {"CL_DEVICE_EXTENSIONS", Json::array({"cl_khr_fp64"})}};
    return {.platforms = {{.name = "Platform", .devices = {device}}}};
}

} // namespace

void experiment(std::string_view input)
{
    const std::string text = decodeText(input).text;
    accepts([&] { relocatedExperiment(text, "/a/k.toml", "/b/k.toml", {}); });
    Experiment parsed;
    if (!accepts([&] { parsed = parseExperiment(text, "/a/k.toml"); }))
        return;
    accepts([&] { evaluateAll(parsed); });
    patch(text);
}

void words(std::string_view input)
{
    static const std::vector<Survey> surveys = {sampleSurvey()};
    const std::string text(input);
    accepts([&] {
        CompilerOptions options = parseCompilerOptions(text, {});
        for (const std::string& option : options.others)
            require(option.starts_with('-') && isPlainWord(option), "an option that passes is a plain word");
        dropUnusedMacros(options.others, text);
    });
    accepts([&] { bytesOf(parseElementName(text), particleType(), {3, 4}); });
    accepts([&] { chooseDevices(surveys, {text}); });
    accepts([&] { unmetRequirement(surveys[0].platforms[0].devices[0], text); });
    accepts([&] { columnsOf(statedType({text}, true, {particleType()})); });
    accepts([&] {
        Experiment changed{.args = {{"n", {"4"}}}};
        overrideArgument(changed, text);
    });
    Value value;
    if (!accepts([&] { value = parseValue(text, {}); }))
        return;
    accepts([&] { columnsOf(statedType(value, false)); });
    const Type type = particleType();
    accepts([&] { packValue(value, type, sampleScope()); });
    Bytes buffer(2 * type.size);
    accepts([&] { fillBuffer(value, type, 2, buffer.data(), sampleScope()); });
}

} // namespace ks::fuzz
