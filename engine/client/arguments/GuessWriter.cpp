#include "engine/client/arguments/GuessWriter.h"

#include "engine/client/arguments/sizes/NameHints.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"

#include <algorithm>

namespace ks {
namespace {

Value sizesValue(const std::vector<std::string>& sizes)
{
    Value::List list;
    for (const std::string& size : sizes)
        list.push_back({size});
    return list.size() == 1 ? list[0] : Value{list};
}

bool isStatedAnywhere(const Experiment& experiment, const std::string& name)
{
    return findSetting(experiment.args, name) || findSetting(experiment.sweep, name) ||
           findSetting(experiment.tunables, name) || findSetting(experiment.defines, name);
}

} // namespace

bool isMissing(const Experiment& experiment, const LaunchSpec& launch, const Parameter& parameter)
{
    const Setting* entry = namedEntry(experiment, boundValue(launch, parameter));
    if (!entry)
        return !findSetting(launch.args, parameter.name) && !isStatedAnywhere(experiment, parameter.name);
    const bool hasSize = parameter.kind != Parameter::Kind::Scalar &&
                         parameter.kind != Parameter::Kind::Sampler &&
                         (parameter.kind != Parameter::Kind::Local || !launch.shared);
    return hasSize && entry->value.table() && !guessing::statesSize(entry->value);
}

GuessWriter::GuessWriter(Experiment& experiment, LaunchSpec& launch, const guessing::Inference& inference,
                         Guesses& guesses)
    : m_experiment(experiment), m_launch(launch), m_inference(inference), m_guesses(guesses)
{
}

void GuessWriter::state(const std::string& name, Value value, const std::string& reason)
{
    value.place.key = "args." + name;
    putSetting(m_experiment.args, name, value);
    putSetting(m_guesses.args, name, value);
    if (!reason.empty())
        m_guesses.reasons[name] = reason;
}

void GuessWriter::stateKey(const std::string& name, const std::string& key, Value value)
{
    value.place.key = concat("args.", name, '.', key);
    for (Value::Table* table : {&m_experiment.args, &m_guesses.args}) {
        if (!findSetting(*table, name))
            putSetting(*table, name, {Value::Table(), {.key = "args." + name}});
        putSetting(std::get<Value::Table>(std::ranges::find(*table, name, &Setting::name)->value.content),
                   key, value);
    }
}

void GuessWriter::doubt(const std::string& name, const std::string& reason)
{
    if (std::ranges::count(m_guesses.unresolved, name, &Doubt::name) == 0)
        m_guesses.unresolved.push_back({name, reason});
}

void GuessWriter::writeHelpers()
{
    for (const guessing::InferredValue& value : m_inference.values) {
        if (value.isHelper)
            state(value.name, {value.text}, value.reason);
    }
}

void GuessWriter::writeArgument(const Parameter& parameter, std::optional<Number> given)
{
    const Setting* entry = namedEntry(m_experiment, boundValue(m_launch, parameter));
    if (!entry && !isMissing(m_experiment, m_launch, parameter))
        return;
    const bool isNew = !entry;
    const std::string name = entry ? entry->name : parameter.name;
    if (isPointerTable(parameter))
        return isNew ? writePointerTable(parameter) : void();
    if (parameter.kind != Parameter::Kind::Scalar) {
        if (isNew)
            state(name, {Value::Table()},
                  parameter.kind == Parameter::Kind::Sampler ? "the nearest value, clamped to the edge" : "");
        if (isNew && parameter.kind == Parameter::Kind::Sampler &&
            std::ranges::any_of(m_inference.buffers,
                                [](const auto& one) { return one.memory.isSampledByFractions; }))
            stateKey(name, "normalized", {"true"});
        if (parameter.kind != Parameter::Kind::Sampler)
            completeBuffer(name, parameter.name, parameter, isNew || m_experiment.path.empty());
        return;
    }
    if (!isNew)
        return;
    const Type& type = parameter.type;
    const auto inferred = std::ranges::find(m_inference.values, name, &guessing::InferredValue::name);
    if (given && inferred == m_inference.values.end() && type.form == Type::Form::Scalar)
        return state(name, {numberText(toDouble(*given))}, "as the host code passes it");
    state(name, valueFor(name, type),
          inferred != m_inference.values.end() ? inferred->reason
          : type.form == Type::Form::Struct || !isFloatingPoint(type.scalar)
              ? "each part by how the kernel uses it"
              : "it is no size, so it has a plain value");
    if (type.name == tensorMapTypeName)
        doubt(name, "a tensor map needs its buffer and its box");
    else if (type.form == Type::Form::Opaque)
        doubt(name, concat("its type '", type.name, "' is not supported"));
}

void GuessWriter::writePointerTable(const Parameter& parameter)
{
    constexpr double maxPointers = 64;
    const auto table = std::ranges::find(m_inference.buffers, parameter.name,
                                         [](const auto& one) { return one.memory.name; });
    Value::List names;
    while (static_cast<double>(names.size()) < std::clamp(table->count, 1.0, maxPointers))
        names.push_back(newBuffer(concat(parameter.name, '_', names.size()), parameter.name + "[]",
                                  parameter.type.element()));
    state(parameter.name, {names}, "a buffer for each pointer that the kernel reads");
    if (table->count > maxPointers ||
        std::ranges::count(m_inference.doubts, parameter.name, &Doubt::name) > 0)
        doubt(parameter.name, "the kernel may read more pointers than were guessed");
}

/// Adds an entry for the buffer that the inference knows as `name`, and gives the entry's name.
Value GuessWriter::newBuffer(std::string entry, const std::string& name, const Type& element)
{
    while (isStatedAnywhere(m_experiment, entry))
        entry += '_';
    state(entry, {Value::Table()}, "");
    completeBuffer(entry, name, {name, Parameter::Kind::Buffer, element}, true);
    return {entry};
}

Value GuessWriter::valueFor(const std::string& name, const Type& type)
{
    if (type.form == Type::Form::Pointer) {
        if (std::ranges::count(m_inference.buffers, name,
                               [](const auto& buffer) { return buffer.memory.name; }) == 0 ||
            type.element().form == Type::Form::Pointer)
            return {"null"};
        return newBuffer(replaced(name, ".", "_"), name, type.element());
    }
    if (type.form == Type::Form::Struct) {
        Value::Table fields;
        for (const Field& field : type.fields) {
            // Names come from a worker, and a guess under such a key could be taken for a file's name.
            if (field.name == "file" || field.name == "expect_file")
                fields.push_back({field.name, {"0"}});
            else if (field.type.form != Type::Form::Opaque)
                fields.push_back({field.name, valueFor(concat(name, '.', field.name), field.type)});
        }
        return {fields};
    }
    if (type.form == Type::Form::Array && type.element().form >= Type::Form::Struct)
        return {Value::List(type.length, valueFor("", type.element()))};
    if (type.form == Type::Form::Vector && !isFloatingPoint(type.scalar) && type.length <= 4) {
        Value::List components;
        for (std::size_t k = 0; k < type.length; ++k)
            components.push_back(valueFor(concat(name, '.', "xyzw"[k]), scalarType(type.scalar)));
        return {components};
    }
    const auto inferred = std::ranges::find(m_inference.values, name, &guessing::InferredValue::name);
    const std::string text = inferred != m_inference.values.end() ? inferred->text
                             : isFloatingPoint(type.scalar)       ? guessing::usualRealFor(name)
                                                                  : "1";
    const auto enumerator =
        std::ranges::find(type.enumerators, parseInteger(text).value_or(-1), &Enumerator::value);
    return {type.enumerators.empty()               ? text
            : enumerator == type.enumerators.end() ? type.enumerators[0].name
                                                   : enumerator->name};
}

/// With `invents`, an input also gets contents; in a file, no `fill` means zeros.
void GuessWriter::completeBuffer(const std::string& entry, const std::string& name,
                                 const Parameter& parameter, bool invents)
{
    const Value stated = *findSetting(m_experiment.args, entry);
    const auto buffer =
        std::ranges::find(m_inference.buffers, name, [](const auto& one) { return one.memory.name; });
    if (!stated.table() || buffer == m_inference.buffers.end() || findSetting(*stated.table(), "buffer"))
        return;
    const auto has = [&](std::string_view key) { return findSetting(*stated.table(), key) != nullptr; };
    const guessing::Memory& memory = buffer->memory;
    const bool isLocal = parameter.kind == Parameter::Kind::Local;
    if (!guessing::statesSize(stated) && !buffer->shape.empty() && !(isLocal && m_launch.shared)) {
        stateKey(entry, buffer->shape.size() > 1 ? "shape" : "count", sizesValue(buffer->shape));
        m_guesses.reasons[entry] = buffer->reason;
        for (const Doubt& found : m_inference.doubts) {
            if (found.name == name)
                doubt(entry, found.reason);
        }
    }
    if (isLocal || !invents)
        return;
    Type type = parameter.type;
    if (!has("type") && parameter.kind == Parameter::Kind::Buffer && type.name == "void") {
        type =
            memory.castTo.value_or(scalarType(memory.read || memory.written ? Scalar::UInt8 : Scalar::Float));
        stateKey(entry, "type", {type.name});
    }
    if (!has("type") && !has("file") && !memory.pixelType.empty())
        stateKey(entry, "type", {memory.pixelType});
    // A texture, unlike an OpenCL image, carries its own sampler.
    if (memory.isSampledByFractions && parameter.dimensions == 0 && !has("normalized"))
        stateKey(entry, "normalized", {"true"});
    if (memory.read && std::ranges::count(type.fields, Type::Form::Pointer,
                                          [](const Field& field) { return field.type.form; }) > 0)
        doubt(entry, "its structs hold pointers, which cannot be set");
    // What is only added to starts at zero.
    const bool isInput = (parameter.readOnly || memory.read) && !memory.atomic;
    if (has("fill") || has("file") || has("scratch") || (!isInput && buffer->fill.empty()))
        return;
    stateKey(entry, "fill", fillFor(*buffer, type));
    if (!buffer->valuesDoubt.empty())
        doubt(entry, buffer->valuesDoubt);
}

Value GuessWriter::fillFor(const guessing::InferredBuffer& buffer, const Type& type) const
{
    if (type.form == Type::Form::Struct && type.fields.size() <= 64) {
        Value::Table fields;
        for (const Field& field : type.fields) {
            if (field.type.form < Type::Form::Pointer && field.name != "file" && field.name != "expect_file")
                fields.push_back({field.name, fillFor(buffer, field.type)});
        }
        return {fields};
    }
    if (type.form == Type::Form::Array)
        return type.element().form == Type::Form::Struct ? Value{"0"} : fillFor(buffer, type.element());
    if (buffer.memory.kind == guessing::Memory::Kind::Image)
        return {buffer.memory.pixelType.empty() ? "random(0, 1)" : "randint(0, 100)"};
    if (type.form >= Type::Form::Struct || isFloatingPoint(type.scalar))
        return {"random(0, 1)"};
    if (type.scalar == Scalar::Bool || !type.enumerators.empty())
        return {"randint(0, 2)"};
    const bool isByte = sizeOf(type.scalar) == 1;
    return {!buffer.fill.empty() && !isByte ? buffer.fill
            : !buffer.usualFill.empty()     ? buffer.usualFill
                                            : "randint(0, 100)"};
}

void GuessWriter::writeLaunch(const std::string& path, bool inBlocks)
{
    Value::Table& keys = m_guesses.launches.back();
    const auto note = [&](const char* key, Value value, const std::string& reason) {
        value.place.key = concat(path, '.', key);
        m_guesses.reasons[value.place.key] = reason;
        putSetting(keys, key, value);
        return value;
    };
    const auto noteSizes = [&](const char* key, const std::vector<std::string>& sizes,
                               const std::string& reason) {
        const Value value = note(key, sizesValue(sizes), reason);
        return value.list() ? *value.list() : Value::List{value};
    };
    const bool byGrid =
        inBlocks && (!m_inference.local.empty() || !m_launch.block.empty()) && m_launch.global.empty();
    if (!m_inference.global.empty()) {
        const std::string reason =
            m_inference.launchReason.empty() ? "the kernel uses no id of a group" : m_inference.launchReason;
        (byGrid ? m_launch.grid : m_launch.global) =
            noteSizes(byGrid ? "grid" : "global", byGrid ? m_inference.groups : m_inference.global, reason);
    }
    if (!m_inference.local.empty())
        (byGrid ? m_launch.block : m_launch.local) =
            noteSizes(byGrid ? "block" : "local", m_inference.local, m_inference.groupReason);
    for (const Doubt& overrun : m_inference.overruns)
        doubt(overrun.name, overrun.reason);
    if (!m_launch.shared && !m_inference.sharedBytes.empty())
        m_launch.shared =
            note("shared", {m_inference.sharedBytes}, "as large as the largest index into the dynamic array");
    // Under a plain launch, a grid-wide sync traps.
    if (!m_launch.cooperative && m_inference.isCooperative) {
        m_launch.cooperative = true;
        note("cooperative", {"true"}, "the kernel synchronises its whole grid");
    }
}

} // namespace ks
