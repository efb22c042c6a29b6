#include "engine/client/arguments/Binding.h"

#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/StatedType.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

using Kind = Parameter::Kind;

template <class Run, class Visit>
void forEachLaunch(Run& run, Visit visit)
{
    for (std::size_t k = 0; k < run.launches.size(); ++k)
        visit(run.experiment.launches.at(k), run.launches[k].kernel);
    for (std::size_t k = 0; k < run.references.size(); ++k)
        visit(run.experiment.references.at(k), run.references[k].kernel);
}

void typeByValue(Parameter& parameter, const Value& value)
{
    const Value* type = value.table() ? findSetting(*value.table(), "type") : nullptr;
    const std::uint64_t size = parameter.type.size;
    if (type && findSetting(*value.table(), "value")) {
        parameter.type = statedType(*type, false);
        if (parameter.kind != Kind::Scalar || (size != 0 && parameter.type.size != size))
            fail(Cause::Usage,
                 concat("the kernel takes ", counted(size, "byte"), " here, not a ", parameter.type.name),
                 type->place);
    } else if (parameter.kind == Kind::Scalar && size == 8 && value.table() &&
               findSetting(*value.table(), "channels")) {
        parameter.kind = Kind::Image; // a texture has a filter, and a surface has none
        parameter.readOnly = findSetting(*value.table(), "filter") != nullptr;
        parameter.type = {};
    } else if (parameter.kind != Kind::Scalar || parameter.type.form != Type::Form::Opaque) {
        return;
    } else if ((size == 8 || size == 0) && (value.table() || (value.text() && *value.text() == "null"))) {
        parameter.kind = Kind::Buffer;
        parameter.type = {};
    } else if (value.text() && (size <= 2 || size == 4 || size == 8)) {
        const bool real = parseDouble(*value.text()) && !parseInteger(*value.text());
        const std::string name = concat(real ? 'f' : 'i', size == 0 ? 32 : size * 8);
        parameter.type = scalarType(scalarNamed(name).value_or(Scalar::Int8));
    }
}

/// Replaces the value by the name of a new entry of `lifted`.
void lift(Value& value, const std::string& wanted, const Experiment& experiment, Value::Table& lifted)
{
    if (value.text())
        return;
    std::string name = wanted;
    for (int number = 2; findSetting(experiment.args, name) || findSetting(lifted, name); ++number)
        name = concat(wanted, '_', number);
    lifted.push_back({name, value});
    value.content = name;
}

void liftFields(Value& value, const Type& type, const Experiment& experiment, Value::Table& lifted)
{
    auto* table = std::get_if<Value::Table>(&value.content);
    for (const Field& field : table ? type.fields : std::vector<Field>()) {
        const auto part = std::ranges::find(*table, field.name, &Setting::name);
        if (part != table->end() && field.type.form == Type::Form::Pointer)
            lift(part->value, field.name, experiment, lifted);
        else if (part != table->end())
            liftFields(part->value, field.type, experiment, lifted);
    }
}

void chooseImageFormat(Value::Table& keys, std::string_view source, const Value& usualChannels)
{
    const auto calls = [&](std::initializer_list<std::string_view> marks) {
        return std::ranges::any_of(marks, [&](std::string_view mark) { return contains(source, mark); });
    };
    const bool readsFloats = calls({"_imagef", "_imageh", "D<float", "fetch<float"});
    const bool readsUnsigned = calls({"_imageui", "D<u"}),
               readsSigned = calls({"_imagei", "D<int", "D<short", "D<char"});
    const Value* type = findSetting(keys, "type");
    const auto stated = type && type->text() ? builtinType(*type->text(), false) : std::nullopt;
    if (!findSetting(keys, "channels"))
        putSetting(keys, "channels",
                   stated && stated->length > 1 ? Value{concat(stated->length)} : usualChannels);
    if (!findSetting(keys, "type") && !readsFloats && (readsUnsigned || readsSigned))
        putSetting(keys, "type",
                   {calls({"D<uchar", "D<unsigned char"}) ? "uchar"
                    : readsUnsigned                       ? "uint"
                                                          : "int"});
    else if (stated && !isFloatingPoint(stated->scalar) && sizeOf(stated->scalar) <= 2 && readsFloats &&
             !readsUnsigned && !readsSigned)
        putSetting(keys, "type",
                   {concat(isSigned(stated->scalar) ? "snorm" : "unorm", 8 * sizeOf(stated->scalar))});
}

} // namespace

const Kernel& chooseKernel(const std::vector<Kernel>& kernels, const std::string& name, const Place& place)
{
    const auto squeezed = [](const std::string& text) { return replaced(text, " ", ""); };
    std::vector<std::string> names;
    std::vector<const Kernel*> near;
    for (const Kernel& kernel : kernels) {
        if (squeezed(kernel.name) == squeezed(name) || kernel.symbol == name)
            return kernel;
        names.push_back(kernel.name);
        const std::string bare = "::" + kernel.name.substr(0, kernel.name.find('<'));
        if (name.empty() || bare.ends_with("::" + name) ||
            squeezed(kernel.name).ends_with("::" + squeezed(name)))
            near.push_back(&kernel);
    }
    if (near.size() == 1)
        return *near[0];
    if (kernels.empty())
        fail(Cause::Usage,
             "the source has no kernel; a template needs its arguments, as in kernel = \"mm<16>\"", place);
    if (!near.empty())
        fail(Cause::Usage,
             concat("there are ", kernels.size(),
                    " kernels; name one with --kernel or `kernel`: ", join(names, ", ")),
             place);
    fail(Cause::Usage,
         concat("there is no kernel '", name, "' among ", join(names, ", "), didYouMean(name, names)), place);
}

void nameByPosition(Kernel& kernel, const LaunchSpec& launch, const Experiment& experiment)
{
    const std::size_t count = kernel.parameters.size();
    const bool byNumber = findSetting(launch.args, "arg0") || findSetting(experiment.args, "arg0");
    const Value::Table& entries = launch.args.size() == count ? launch.args : experiment.args;
    if (!byNumber && entries.size() != count && !entries.empty()) {
        fail(Cause::Usage,
             concat("a binary has no parameter names, and '", kernel.name, "' takes ",
                    counted(count, "argument"),
                    ": give as many entries, in order, in [args] or in the launch's args, or name them arg0, "
                    "arg1, …"),
             launch.place);
    }
    for (std::size_t k = 0; k < count; ++k) {
        Parameter& parameter = kernel.parameters[k];
        if (!byNumber && !entries.empty())
            parameter.name = entries[k].name;
        const Value bound = boundValue(launch, parameter);
        const Setting* entry = namedEntry(experiment, bound);
        if (entry || findSetting(launch.args, parameter.name))
            typeByValue(parameter, entry ? entry->value : bound);
    }
}

void liftBuffers(RunSpec& run)
{
    Experiment& experiment = run.experiment;
    Value::Table lifted;
    const auto liftFrom = [&](Value::Table& table, const Parameter& parameter) {
        const auto entry = std::ranges::find(table, parameter.name, &Setting::name);
        if (entry == table.end())
            return;
        Value& value = entry->value;
        const Value* plain = value.table() && findSetting(*value.table(), "type")
                                 ? findSetting(*value.table(), "value")
                                 : nullptr;
        if (parameter.kind == Kind::Scalar && plain && value.table()->size() == 2 &&
            std::ranges::count(parameter.type.fields, "type", &Field::name) == 0)
            value = Value(*plain);
        if (parameter.kind == Kind::Scalar)
            liftFields(value, parameter.type, experiment, lifted);
        else if (&table != &experiment.args && parameter.kind != Kind::Local &&
                 parameter.kind != Kind::Sampler)
            lift(value, parameter.name, experiment, lifted);
    };
    forEachLaunch(run, [&](LaunchSpec& launch, const Kernel& kernel) {
        std::vector<std::string> names;
        for (const Parameter& parameter : kernel.parameters) {
            names.push_back(parameter.name);
            liftFrom(launch.args, parameter);
            liftFrom(experiment.args, parameter);
        }
        refuseUnknownKeys(launch.args, names, concat("the kernel '", kernel.name, "'"));
    });
    experiment.args.insert(experiment.args.end(), lifted.begin(), lifted.end());
}

void chooseImageFormats(RunSpec& run, std::string_view source)
{
    std::vector<Value::Table*> images;
    forEachLaunch(run, [&](const LaunchSpec& launch, const Kernel& kernel) {
        for (const Parameter& parameter : kernel.parameters) {
            const Setting* entry = parameter.kind == Kind::Image
                                       ? namedEntry(run.experiment, boundValue(launch, parameter))
                                       : nullptr;
            if (entry && entry->value.table())
                images.push_back(&std::get<Value::Table>(
                    std::ranges::find(run.experiment.args, entry->name, &Setting::name)->value.content));
        }
    });
    const bool oneChannel = contains(source, "D<") && !contains(source, "4>(");
    Value channels{oneChannel ? "1" : "4"};
    for (const Value::Table* keys : images) {
        if (const Value* stated = findSetting(*keys, "channels"))
            channels = *stated;
    }
    for (Value::Table* keys : images)
        chooseImageFormat(*keys, source, channels);
}

std::vector<Setting> unusedEntries(const RunSpec& run)
{
    const Experiment& experiment = run.experiment;
    std::string used;
    const auto note = [&](const Value& value) { used += tomlText(value) + ' '; };
    for (const Value::Table* table :
         {&experiment.defines, &experiment.tunables, &experiment.sweep, &experiment.args}) {
        for (const Setting& setting : *table)
            note(setting.value);
    }
    forEachLaunch(run, [&](const LaunchSpec& launch, const Kernel& kernel) {
        for (const Parameter& parameter : kernel.parameters)
            note(boundValue(launch, parameter));
        for (const Value::List& sizes :
             {launch.global, launch.local, launch.grid, launch.block, launch.offset, launch.cluster})
            note({sizes});
        for (const auto& value :
             {launch.shared, launch.bytes, launch.flops, std::optional(Value{launch.kernel})})
            note(value.value_or(Value()));
    });
    const LoopSpec loop = experiment.loop.value_or(LoopSpec());
    for (const auto& value :
         {experiment.where, loop.count, loop.condition, std::optional(Value{experiment.checks})})
        note(value.value_or(Value()));
    for (const Variable& variable : run.variables)
        note({variable.parameter.name});

    std::vector<Setting> unused;
    std::ranges::copy_if(experiment.args, std::back_inserter(unused),
                         [&](const Setting& entry) { return !mentions(used, entry.name); });
    return unused;
}

} // namespace ks
