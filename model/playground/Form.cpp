#include "model/playground/Form.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/expression/Expression.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/source/Tokens.h"
#include "model/QtText.h"

#include <QCoreApplication>

#include <cmath>
#include <set>

namespace ks {
namespace {

using Kind = FormField::Kind;

struct Form {
    Q_DECLARE_TR_FUNCTIONS(Form)
};

KeyPath operator/(KeyPath path, const std::string& key)
{
    path.push_back(key);
    return path;
}

void offer(FormGroup& group, const KeyPath& table, const char* key, Kind kind, bool primary = false,
           const QString& hint = {}, const QStringList& choices = {})
{
    group.fields.push_back({table / key, key, kind, primary, hint, choices});
}

/// A field that means nothing while it is empty, with an example of what it takes.
void illustrate(FormGroup& group, const KeyPath& table, const char* key, Kind kind, bool primary,
                const QString& example)
{
    offer(group, table, key, kind, primary, example);
    group.fields.back().hintKind = FormField::Hint::Example;
}

void showGuess(FormField& field, const Value& guess)
{
    field.hint = fieldText(field, &guess);
    field.hintKind = FormField::Hint::Guess;
    field.primary = field.kind != Kind::Flag;
}

/// The text of every size of a buffer or a launch, and of the names that those use.
std::string sizesText(const CurrentExperiment& experiment)
{
    Value::Table args = experiment.experiment().value_or(Experiment()).args;
    args.insert(args.end(), experiment.guessed().begin(), experiment.guessed().end());
    std::string text;
    for (const Setting& entry : args) {
        for (const char* key : {"count", "shape"})
            text += findValue(entry.value, {key}) ? tomlText(*findValue(entry.value, {key})) + ' ' : "";
    }
    for (const LaunchSpec& launch : experiment.experiment().value_or(Experiment()).launches)
        text += concat(tomlText({launch.global}), tomlText({launch.grid}), tomlText({launch.local}),
                       tomlText({launch.block}));
    for (const Setting& entry : args)
        text += entry.value.text() && mentions(text, entry.name) ? ' ' + *entry.value.text() : "";
    return text;
}

void setLimits(FormField& field, const CurrentExperiment& experiment, const std::string& sizes)
{
    const std::string name = field.path.at(1);
    const Value* slider =
        experiment.experiment() ? findSetting(experiment.experiment()->sliders, name) : nullptr;
    if (!field.real && mentions(sizes, name))
        field.least = 1;
    if (!slider)
        return;
    field.path.emplace_back("value");
    for (const auto& [key, limit] : {std::pair("min", &field.least), {"max", &field.most}}) {
        if (const Value* stated = findValue(*slider, {key}))
            *limit = parseDouble(*stated->text());
    }
    for (const Setting& key : *slider->table())
        field.real = field.real || (parseDouble(*key.value.text()) && !parseInteger(*key.value.text()));
}

Value::Table settingsAt(const CurrentExperiment& experiment, const KeyPath& path)
{
    const Value* value = experiment.value(path);
    return value && value->table() ? *value->table() : Value::Table();
}

void offerValue(FormGroup& group, const KeyPath& path, const QString& label, const Type& type, bool primary)
{
    if (type.form == Type::Form::Struct) {
        for (const Field& field : type.fields)
            offerValue(group, path / field.name, label + (label.isEmpty() ? "" : ".") + qt(field.name),
                       field.type, primary);
        return;
    }
    const bool isList = type.form == Type::Form::Vector || type.form == Type::Form::Array;
    FormField field{path, label, isList ? Kind::List : primary ? Kind::Number : Kind::Expression, primary};
    field.real = isFloatingPoint(type.scalar);
    for (const Enumerator& enumerator : type.enumerators)
        field.choices << qt(enumerator.name);
    group.fields.push_back(field);
}

FormGroup bufferGroup(const Parameter& parameter, const KeyPath& path, const CurrentExperiment& experiment)
{
    const bool isImage = parameter.kind == Parameter::Kind::Image;
    FormGroup group{
        {},
        isImage ? Form::tr("image") : (parameter.readOnly ? "const " : "") + qt(parameter.type.name) + '*',
        {},
        {},
        true,
        parameter.readOnly};
    const auto has = [&](const char* key) { return experiment.value(path / key) != nullptr; };
    const Value* guess = findSetting(experiment.guessed(), path.back());
    const bool isShaped = isImage || (guess && findValue(*guess, {"shape"}));
    offer(group, path, "count", Kind::Expression, !has("shape") && !has("file") && !isShaped);
    illustrate(group, path, "shape", Kind::List, isShaped && !has("file"), Form::tr("rows, columns"));
    const auto offerContents = [&](const char* key, bool primary, const QString& hint) {
        const Value* value = experiment.value(path / key);
        if (parameter.type.form == Type::Form::Struct && (!value || value->table()))
            offerValue(group, path / key, key, parameter.type, false);
        else
            offer(group, path, key, Kind::List, primary, hint);
    };
    offerContents("fill", !has("file"), "0");
    offer(group, path, "file", Kind::File);
    offerContents("expect", !parameter.readOnly && !has("expect_file"),
                  experiment.value({"python"})      ? Form::tr("what the script expects")
                  : experiment.value({"reference"}) ? Form::tr("what the reference writes")
                  : experiment.value({"checks"})    ? Form::tr("only the conditions apply")
                                                    : Form::tr("not verified"));
    offer(group, path, "expect_file", Kind::File, !parameter.readOnly && !has("expect"));
    if (has("file") || has("expect_file")) {
        for (const char* key : {"separator", "decimal"})
            offer(group, path, key, Kind::Text);
    }
    for (const char* key : {"rtol", "atol", "ulp"})
        offer(group, path, key, Kind::Expression);
    offer(group, path, "type", Kind::Text,
          parameter.type.form == Type::Form::Opaque && !isImage && !parameter.type.name.empty());
    if (isImage)
        offer(group, path, "channels", Kind::Expression);
    else
        group.fields.push_back({path, Form::tr("null pointer"), Kind::Flag, false, {}, {"null"}});
    return group;
}

FormGroup groupOf(const Parameter& parameter, const std::string& name, const CurrentExperiment& experiment)
{
    const KeyPath path = {"args", name};
    FormGroup group{{}, qt(parameter.type.name)};
    if (parameter.kind == Parameter::Kind::Scalar) {
        offerValue(group, path, {}, parameter.type, true);
    } else if (parameter.kind == Parameter::Kind::Local) {
        group.subtitle = Form::tr("local %1*").arg(group.subtitle);
        offer(group, path, "count", Kind::Expression, true);
        offer(group, path, "type", Kind::Text);
    } else if (parameter.kind != Parameter::Kind::Sampler) {
        group = bufferGroup(parameter, path, experiment);
    }
    const bool isSampler = parameter.kind == Parameter::Kind::Sampler;
    if (isSampler || (parameter.kind == Parameter::Kind::Image && parameter.dimensions == 0)) {
        offer(group, path, "filter", Kind::Choice, isSampler, {}, {"nearest", "linear"});
        offer(group, path, "address", Kind::Choice, isSampler, {}, {"clamp", "border", "repeat", "mirror"});
        offer(group, path, "normalized", Kind::Flag, isSampler, {}, {"true"});
    }
    group.title = qt(name);
    return group;
}

/// Under the names that [args] knows them by; one that a launch binds to a value has none.
std::vector<Parameter> parametersInUse(const Experiment& experiment, const Inspection& inspection)
{
    std::vector<Parameter> parameters;
    for (const LaunchSpec& launch :
         experiment.launches.empty() ? std::vector<LaunchSpec>(1) : experiment.launches) {
        const auto bare = [](const std::string& name) { return name.substr(0, name.find('<')); };
        const auto kernel = std::ranges::find_if(inspection.kernels, [&](const Kernel& one) {
            return launch.kernel.empty() || ("::" + bare(one.name)).ends_with("::" + bare(launch.kernel));
        });
        for (Parameter parameter :
             kernel == inspection.kernels.end() ? std::vector<Parameter>() : kernel->parameters) {
            const Value* bound = findSetting(launch.args, parameter.name);
            if (bound && !(bound->text() && findSetting(experiment.args, *bound->text())))
                continue;
            parameter.name = bound ? *bound->text() : parameter.name;
            parameters.push_back(parameter);
        }
    }
    parameters.insert(parameters.end(), inspection.constants.begin(), inspection.constants.end());
    return parameters;
}

FormGroup launchGroup(const CurrentExperiment& experiment, const KeyPath& path, const QStringList& kernels,
                      const Value::Table& guessed)
{
    FormGroup group;
    const auto guessFor = [&](const std::string& key) {
        const std::string place = concat(path[0], '.', path.size() > 1 ? path[1] : "0", '.', key);
        const auto found =
            std::ranges::find(guessed, place, [](const Setting& guess) { return guess.value.place.key; });
        return found == guessed.end() ? nullptr : &found->value;
    };
    const auto has = [&](const char* key) { return experiment.value(path / key) || guessFor(key); };
    const bool countsBlocks =
        experiment.experiment() && factsOf(backendOf(*experiment.experiment())).countsBlocks;
    const bool inBlocks = has("grid") || (countsBlocks && !has("global"));
    const bool ofThreads = has("block") || (inBlocks && !has("local"));
    offer(group, path, "kernel", Kind::Choice, kernels.size() > 1, kernels.value(0), kernels);
    illustrate(group, path, "global", Kind::List, !inBlocks, Form::tr("x, y, z"));
    illustrate(group, path, "grid", Kind::List, inBlocks, Form::tr("x, y, z"));
    offer(group, path, "local", Kind::List, !ofThreads, Form::tr("automatic"));
    offer(group, path, "block", Kind::List, ofThreads, Form::tr("automatic"));
    offer(group, path, "bytes", Kind::Expression, path[0] == "launch", Form::tr("estimated"));
    offer(group, path, "flops", Kind::Expression, path[0] == "launch");
    illustrate(group, path, "shared", Kind::Expression, false, Form::tr("bytes"));
    offer(group, path, "offset", Kind::List);
    offer(group, path, "cluster", Kind::List);
    offer(group, path, "cache", Kind::Choice, false, "warm", {"warm", "cold"});
    offer(group, path, "cooperative", Kind::Flag, false, {}, {"true"});
    illustrate(group, path, "args", Kind::Expression, false, "{ src = \"tmp\" }");
    if (path[0] == "reference")
        offer(group, path, "source", Kind::File);
    for (FormField& field : group.fields) {
        if (const Value* guess = guessFor(field.path.back()))
            showGuess(field, *guess);
    }
    return group;
}

/// Those that the source needs and nothing defines. A row is made as that of a stated macro is, so that it
/// stays, with the focus, when the first key states it.
std::vector<FormGroup> missingMacros(const CurrentExperiment& experiment, const Inspection& inspection)
{
    Value::Table macros = inspection.guessedMacros;
    for (const std::string& name : inspection.built ? std::vector<std::string>() : inspection.unresolved) {
        if (!findSetting(macros, name))
            macros.push_back({name, {Form::tr("needs a value").toStdString()}});
    }
    std::vector<FormGroup> groups;
    for (const auto& [name, value] : macros) {
        FormField field{{"defines", name}, {}, Kind::Words};
        showGuess(field, value);
        if (!experiment.value(field.path))
            groups.push_back({qt(name), Form::tr("macro"), {field}, field.path});
    }
    return groups;
}

QStringList kernelNames(const Inspection& inspection)
{
    QStringList names;
    for (const Kernel& kernel : inspection.kernels)
        names << qt(kernel.name);
    return names;
}

FormGroup kernelChoice(const Inspection& inspection)
{
    FormGroup group{Form::tr("Kernel")};
    offer(group, {"launch", "0"}, "kernel", Kind::Choice, true, Form::tr("each in turn"),
          kernelNames(inspection));
    if (inspection.runsEachKernel)
        group.note =
            Form::tr("Each kernel runs with its own guesses. Choose one to see and set its arguments.");
    return group;
}

/// At the commas that no bracket encloses.
Value::List splitItems(std::string_view text)
{
    Value::List items;
    int depth = 0;
    std::size_t begin = 0;
    for (std::size_t at = 0; at <= text.size(); ++at) {
        const char c = at < text.size() ? text[at] : ',';
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c != ',' || (depth > 0 && at < text.size()))
            continue;
        if (const std::string_view item = trimmed(text.substr(begin, at - begin)); !item.empty())
            items.push_back({std::string(item)});
        begin = at + 1;
    }
    return items;
}

} // namespace

std::vector<FormGroup> argumentsForm(const CurrentExperiment& experiment, const Inspection& inspection)
{
    if (inspection.runsEachKernel && settingsAt(experiment, {"args"}).empty())
        return {kernelChoice(inspection)};
    std::vector<FormGroup> groups;
    if (inspection.kernels.size() > 1 && experiment.value({"launch", "0", "kernel"}) &&
        !experiment.value({"launch", "1"}) && !experiment.value({"reference"}))
        groups.push_back(kernelChoice(inspection));
    std::set<std::string> seen;
    for (const char* section : {"sweep", "tune", "defines"}) {
        for (const Setting& setting : settingsAt(experiment, {section}))
            seen.insert(setting.name);
    }
    for (const Parameter& parameter : experiment.experiment()
                                          ? parametersInUse(*experiment.experiment(), inspection)
                                          : std::vector<Parameter>()) {
        if (seen.insert(parameter.name).second)
            groups.push_back(groupOf(parameter, parameter.name, experiment));
    }
    for (const auto& [name, value] : settingsAt(experiment, {"args"})) {
        if (!seen.insert(name).second)
            continue;
        const bool isBuffer =
            findValue(value, {"count"}) || findValue(value, {"shape"}) || findValue(value, {"file"});
        FormGroup& group = groups.emplace_back(
            groupOf({name, isBuffer ? Parameter::Kind::Buffer : Parameter::Kind::Scalar}, name, experiment));
        group.subtitle = inspection.kernels.empty() ? QString()
                         : isBuffer                 ? Form::tr("buffer")
                                                    : Form::tr("variable");
        group.removable = {"args", name};
    }
    // Sizes that no parameter carries, but that the guesses are stated in.
    for (const auto& [name, guess] : experiment.guessed()) {
        if (seen.insert(name).second && guess.text()) {
            groups.push_back(groupOf({name}, name, experiment));
            groups.back().subtitle = Form::tr("variable");
            groups.back().removable = {"args", name};
        }
    }
    for (FormGroup& group : groups) {
        if (std::ranges::count(inspection.unresolved, group.title.toStdString()) > 0)
            group.note =
                Form::tr("This could not be worked out from the kernel, so the guess may mean little.");
    }
    const std::string sizes = sizesText(experiment);
    const Value guessed{Value::Table{{"args", {experiment.guessed()}}}};
    for (FormGroup& group : groups) {
        for (FormField& field : group.fields) {
            if (const Value* guess = field.kind == Kind::Flag ? nullptr : findValue(guessed, field.path))
                showGuess(field, *guess);
            if (field.label == "fill" && experiment.value({"python"})) {
                field.hint = Form::tr("the script's, or %1").arg(field.hint);
                field.hintKind = FormField::Hint::Default;
            }
        }
        if (!group.fields.empty() && group.fields[0].kind == Kind::Number &&
            group.fields[0].path.size() == 2) {
            setLimits(group.fields[0], experiment, sizes);
            const KeyPath path = group.fields[0].path;
            for (const char* key : path.size() == 3 ? std::vector{"min", "max"} : std::vector<const char*>())
                group.fields.push_back({KeyPath{path[0], path[1], key}, key, Kind::Expression, false});
        }
    }
    if (experiment.value({"python"})) {
        FormGroup script{
            Form::tr("Python"), Form::tr("reference"), {{{"python"}, {}, Kind::File}}, {"python"}};
        script.note = Form::tr("What the script returns replaces a buffer's size and fill.");
        groups.insert(groups.begin(), script);
    }
    return groups;
}

std::vector<FormGroup> launchForm(const CurrentExperiment& experiment, const Inspection& inspection)
{
    const QStringList kernels = kernelNames(inspection);
    std::vector<FormGroup> groups;
    for (const std::string section : {"launch", "reference"}) {
        const Value* value = experiment.value({section});
        const std::size_t count = value && value->list()         ? value->list()->size()
                                  : value || section == "launch" ? 1
                                                                 : 0;
        for (std::size_t k = 0; k < count; ++k) {
            const KeyPath path =
                value && value->table() ? KeyPath{section} : KeyPath{section, std::to_string(k)};
            FormGroup& group =
                groups.emplace_back(launchGroup(experiment, path, kernels, inspection.guessed));
            group.title = (section == "launch" ? Form::tr("Launch") : Form::tr("Reference")) +
                          (count > 1 ? qt(concat(' ', k + 1)) : "");
            group.removable = count > 1 || section == "reference" ? path : KeyPath();
        }
    }
    FormGroup build{Form::tr("Build")}, loop{Form::tr("Loop")}, checks{Form::tr("Conditions")};
    illustrate(build, {}, "options", Kind::Text, true, "-DNAME=1 -I include");
    illustrate(build, {}, "requires", Kind::Text, false, "fp64");
    offer(build, {}, "compiler", Kind::Choice, false, {}, {"nvrtc", "nvcc"});
    offer(loop, {"loop"}, "count", Kind::Expression, true, "1");
    offer(loop, {"loop"}, "while", Kind::Expression, true);
    illustrate(loop, {"loop"}, "swap", Kind::Words, false, "a, b");
    offer(loop, {"loop"}, "reset", Kind::Words);
    checks.fields.push_back({{"checks"}, {}, Kind::List, true, "after(y)[0] > 0"});
    checks.fields.back().hintKind = FormField::Hint::Example;
    groups.insert(groups.end(), {build, loop, checks});
    return groups;
}

std::vector<FormGroup> tuningForm(const CurrentExperiment& experiment, const Inspection& inspection)
{
    std::vector<FormGroup> groups;
    for (const std::string section : {"defines", "tune", "sweep"}) {
        const QString kind = section == "defines" ? Form::tr("macro")
                             : section == "tune"  ? Form::tr("tunable")
                                                  : Form::tr("sweep");
        for (const Setting& setting : settingsAt(experiment, {section}))
            groups.push_back({qt(setting.name),
                              kind,
                              {{{section, setting.name},
                                {},
                                section == "defines" ? Kind::Words : Kind::List,
                                true,
                                "1, 2, 4"}},
                              {section, setting.name}});
    }
    const bool isStated = !groups.empty();
    std::ranges::move(missingMacros(experiment, inspection), std::back_inserter(groups));
    if (isStated || experiment.value({"where"}))
        groups.push_back({"where",
                          Form::tr("condition"),
                          {{{"where"}, {}, Kind::Expression, true, Form::tr("every combination")}}});
    return groups;
}

QString fieldText(const FormField& field, const Value* value)
{
    if (!value || value->text())
        return value ? qt(*value->text()) : QString();
    const bool isFlat = value->list() && std::ranges::all_of(*value->list(), &Value::text);
    if (!isFlat || (field.kind != Kind::List && field.kind != Kind::Words))
        return qt(tomlText(*value));
    QStringList items;
    for (const Value& item : *value->list())
        items << qt(*item.text());
    return items.join(", ");
}

std::optional<Value> fieldValue(const FormField& field, const QString& text)
{
    const std::string typed = text.trimmed().toStdString();
    if (typed.empty())
        return std::nullopt;
    if (field.kind == Kind::Text || field.kind == Kind::File)
        return Value{typed};
    const Value::List items = splitItems(typed);
    const bool isList = items.size() > 1 || field.path.back() == "checks" || field.path.back() == "shape";
    if ((field.kind == Kind::List || field.kind == Kind::Words) && isList && !typed.starts_with('['))
        return Value{items};
    return parseValue(typed, {});
}

QString syntaxProblem(const FormField& field, const Value& value)
{
    if (field.kind != Kind::Expression && field.kind != Kind::Number && field.kind != Kind::List)
        return {};
    try {
        for (const Value& item : value.list() ? *value.list() : Value::List{value}) {
            if (item.text())
                const Expression parsed(*item.text());
        }
        return {};
    } catch (const Failure& failure) {
        return sentence(failure.error().message);
    }
}

QString nudged(const QString& number, int steps, const FormField& field)
{
    const std::string text = number.trimmed().toStdString();
    const std::optional<double> start = parseDouble(text);
    if (!start || !(std::abs(*start) < 1e15))
        return {};
    const bool isWhole = !field.real && parseInteger(text),
               isBounded = field.least && field.most > field.least;
    const double size = isBounded ? *field.most - *field.least : std::abs(*start);
    const double unit =
        std::max(std::pow(10, size == 0 ? -2 : std::floor(std::log10(size)) - 2), isWhole ? 1.0 : 0.0);
    double moved = *start + (isBounded ? std::round(steps * std::max(size / 100 / unit, 1.0)) : steps) * unit;
    moved = std::min(std::max(moved, field.least.value_or(-HUGE_VAL)), field.most.value_or(HUGE_VAL));
    if (isWhole)
        return QString::number(std::llround(moved));
    return qt(numberText(QString::number(std::abs(moved) < unit * 1e-9 ? 0 : moved, 'g', 12).toDouble()));
}

} // namespace ks
