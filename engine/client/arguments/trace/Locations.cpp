// Traces loads and stores, of variables and of memory.
#include "engine/client/arguments/trace/Tracer.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::guessing {
namespace {

/// "xy" for "s01" or "lo"; empty if the name selects no components of a short vector.
std::string componentsOf(const std::string& name)
{
    if (name == "lo" || name == "hi")
        return {};
    const bool isNumbered = name.size() > 1 && (name[0] == 's' || name[0] == 'S');
    std::string components;
    for (const char c : name.substr(isNumbered)) {
        const std::size_t index = std::string_view(isNumbered ? "0123" : "xyzw").find(c);
        if (index == std::string_view::npos)
            return {};
        components += "xyzw"[index];
    }
    return components.size() <= 4 ? components : "";
}

const Type& partAt(const Type& whole, const std::vector<std::string>& path)
{
    const Type* type = &whole;
    for (const std::string& name : path) {
        if (const auto field = std::ranges::find(type->fields, name, &Field::name);
            field != type->fields.end())
            type = &field->type;
    }
    return *type;
}

} // namespace

Tracer::Location Tracer::locate(const Code& code)
{
    if (const Binding* binding = code.kind == Kind::Name ? bindingOf(code.text) : nullptr) {
        if (binding->isAlias)
            return {*m_state.slots[binding->slot]};
        return {.pointer = {.slot = binding->slot}, .type = binding->type};
    }
    if (code.is(Kind::Prefix, "*"))
        return element(evaluate(code.parts[0]), {});
    if (code.kind == Kind::Index) {
        const Operand array = evaluate(code.parts[0]);
        return element(array, evaluate(code.parts[1]));
    }
    if (code.kind != Kind::Member)
        return {.pointer = evaluate(code), .isTemporary = true};
    Location location = locate(code.parts[0]);
    location.path.push_back(code.text);
    location.type = {};
    return location;
}

Tracer::Location Tracer::element(const Operand& pointer, const Operand& index)
{
    if (pointer.slot)
        return {pointer};
    if (!pointer.memory) {
        const Origins origins = originsOf(pointer) | originsOf(index);
        return {.pointer = {m_symbols.shared(
                    {.name = "[]", .a = pointer.number, .b = index.number, .origins = origins})},
                .isTemporary = true};
    }
    Operand target = pointer;
    if (const std::size_t dimensions = m_trace.memories[*pointer.memory].dimensions) {
        target.coordinates.insert(target.coordinates.begin(), index.number);
        return {.pointer = target, .isTemporary = target.coordinates.size() < dimensions};
    }
    Polynomial stride = pointer.elementSize;
    if (!pointer.extents.empty()) {
        if (pointer.extents.size() == 1 && pointer.extents[0] > 0 && m_rehearsals == 0 &&
            !index.number.asConstant())
            m_trace.limits.push_back({index.number, pointer.extents[0], m_state.facts});
        target.extents.erase(target.extents.begin());
    }
    for (const std::int64_t extent : target.extents)
        stride = stride * extent;
    target.number += index.number * stride;
    if (!target.number.isModest())
        target.number = m_symbols.unknown(originsOf(target));
    // A row of an array is not loaded: it is the pointer to its first element.
    return {.pointer = target, .isTemporary = !target.extents.empty()};
}

void Tracer::record(const Operand& pointer, std::int64_t size, bool writes)
{
    if (!pointer.memory || m_rehearsals > 0)
        return;
    std::set<std::size_t> targets = m_trace.memories[*pointer.memory].twins;
    targets.insert(*pointer.memory);
    for (const std::size_t target : targets) {
        Memory& memory = m_trace.memories[target];
        (writes ? memory.written : memory.read) = true;
        if (memory.bytes > 0 && !pointer.number.asConstant())
            m_trace.limits.push_back({pointer.number + (size - 1), memory.bytes, m_state.facts, target});
        if (memory.kind != Memory::Kind::Fixed)
            m_trace.accesses.push_back(
                {target, memory.dimensions > 0 ? pointer.coordinates : std::vector{pointer.number}, size,
                 writes, m_state.facts});
    }
}

Operand Tracer::load(const Location& location)
{
    const Operand& pointer = location.pointer;
    if (location.isTemporary || !pointer.memory) {
        const bool isHeld = !location.isTemporary && pointer.slot && *pointer.slot < m_state.slots.size();
        Operand value = location.isTemporary ? pointer : isHeld ? *m_state.slots[*pointer.slot] : unknown(0);
        for (const std::string& name : location.path)
            value = member(value, name);
        return value;
    }
    record(pointer, pointer.elementSize, false);
    const Memory& memory = m_trace.memories[*pointer.memory];
    if (memory.target)
        return {.memory = memory.target, .elementSize = m_trace.memories[*memory.target].elementSize};
    const Type& type = partAt(memory.type, location.path);
    if (type.form == Type::Form::Array) {
        const std::int64_t size = std::max<std::int64_t>(static_cast<std::int64_t>(type.element().size), 1);
        const Origins origins = memoryOrigin(*pointer.memory);
        Operand array = addMemory({.type = type.element(),
                                   .bytes = size * static_cast<std::int64_t>(type.length),
                                   .stored = origins});
        m_trace.memories[*array.memory].owner = pointer.memory;
        return array;
    }
    const bool isReal = type.form <= Type::Form::Vector && isFloatingPoint(type.scalar);
    const bool isInput = memory.kind == Memory::Kind::Buffer;
    Symbol symbol{.kind = isInput && !isReal ? Symbol::Kind::Loaded : Symbol::Kind::Unknown,
                  .name = concat(*pointer.memory, '.', ks::join(location.path, ".")),
                  .a = pointer.coordinates.empty() ? pointer.number : pointer.coordinates[0],
                  .origins = memory.stored | (isInput ? memoryOrigin(*pointer.memory) : 0)};
    if (type.form <= Type::Form::Vector && sizeOf(type.scalar) == 1) {
        symbol.lower = 0;
        symbol.upper = type.scalar == Scalar::Bool ? 1 : isSigned(type.scalar) ? 127 : 255;
    }
    symbol.memory = *pointer.memory;
    return {m_symbols.shared(std::move(symbol)), isReal};
}

void Tracer::store(const Location& location, Operand value)
{
    const Operand& pointer = location.pointer;
    if (location.isTemporary)
        return;
    if (pointer.memory) {
        record(pointer, pointer.elementSize, true);
        Memory& memory = m_trace.memories[*pointer.memory];
        memory.stored |= originsOf(value) & ~idOrigins;
        if (memory.owner)
            m_trace.memories[*memory.owner].written = true;
        if (value.memory)
            m_trace.memories[*value.memory].escapes = true;
        return;
    }
    if (!pointer.slot || *pointer.slot >= m_state.slots.size())
        return;
    Operand whole = location.path.empty() ? Operand() : *m_state.slots[*pointer.slot];
    Operand* part = &whole;
    for (const std::string& name : location.path) {
        const std::string components = part->fields.contains("x") ? componentsOf(name) : "";
        for (std::size_t k = 0; components.size() > 1 && k < components.size(); ++k)
            part->fields[{components[k]}] = member(value, {"xyzw"[k]});
        part = &part->fields[components.size() == 1 ? components : name];
    }
    *part = converted(std::move(value), location.type);
    m_state.slots[*pointer.slot] = std::make_shared<const Operand>(std::move(whole));
}

Operand Tracer::member(const Operand& whole, const std::string& name)
{
    if (const auto field = whole.fields.find(name); field != whole.fields.end())
        return field->second;
    const std::string components = whole.fields.contains("x") ? componentsOf(name) : "";
    if (components.size() == 1 && whole.fields.contains(components))
        return whole.fields.at(components);
    if (components.size() > 1) {
        Operand swizzled = unknown(0);
        for (std::size_t k = 0; k < components.size(); ++k)
            swizzled.fields[{"xyzw"[k]}] = member(whole, {components[k]});
        return swizzled;
    }
    Symbol part{.origins = originsOf(whole)};
    if (const auto id = whole.number.asSymbol(); id && m_symbols[*id].kind == Symbol::Kind::Loaded)
        part = m_symbols[*id];
    part.name = name;
    part.a = whole.number;
    return {m_symbols.shared(std::move(part)), whole.isReal};
}

} // namespace ks::guessing
