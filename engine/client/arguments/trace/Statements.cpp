// Traces declarations and branches.
#include "engine/client/arguments/trace/Tracer.h"

namespace ks::guessing {

void Tracer::execute(const Code& code)
{
    constexpr int maxSteps = 60'000;
    if (!m_state.isReached)
        return;
    if (m_steps > maxSteps || code.kind == Kind::Opaque)
        m_trace.isPartial = true;
    if (m_steps > maxSteps)
        return;
    const std::size_t names = frame().names.size(), slots = m_state.slots.size();
    switch (code.kind) {
    case Kind::Nothing: return;
    case Kind::Block:
    case Kind::Sequence:
        for (const Code& part : code.parts)
            execute(part);
        if (code.kind == Kind::Block) {
            frame().names.resize(names);
            m_state.slots.resize(std::min(slots, m_state.slots.size()));
        }
        return;
    case Kind::Declare: return declare(code);
    case Kind::Lambda: return bind(code.text, {.lambda = &code}, {});
    case Kind::If:
        return branch(
            evaluate(code.parts[0]), [&] { execute(code.parts[1]); }, [&] { execute(code.parts[2]); });
    case Kind::Loop: return loop(code);
    case Kind::Switch: return chooseCase(code);
    case Kind::Return: {
        Operand value = evaluate(code.parts[0]);
        if (m_frames.size() > 1)
            frame().returns.emplace_back(m_state, std::move(value));
        m_state.isReached = false;
        return;
    }
    case Kind::Continue: frame().continues.push_back(m_state); [[fallthrough]];
    case Kind::Break: m_state.isReached = false; return;
    default: evaluate(code);
    }
}

void Tracer::declare(const Code& code)
{
    const SpeltType type = typeNamed(code.parts[0].text);
    const Code& initial = code.parts[1];
    if (code.parts.size() == 2) {
        if (const Location target = type.isReference ? locate(initial) : Location{.isTemporary = true};
            !target.isTemporary && target.path.empty())
            return bind(code.text, target.pointer, {}, true);
        const bool isBraced = initial.kind == Kind::List;
        return bind(code.text,
                    isBraced ? constructed(evaluateAll(initial.parts), type)
                             : converted(evaluate(initial), type),
                    type);
    }
    const auto [entry, isNew] = m_arrays.try_emplace(&code);
    if (isNew) {
        Memory memory{type.isExtern ? Memory::Kind::Shared : Memory::Kind::Fixed, code.text,
                      type.builtin.value_or(Type())};
        memory.type.size = 0; // a vector of three has a size of its language's own
        memory.bytes = memory.elementSize = type.isPointer ? 8 : type.size > 0 ? type.size : 4;
        std::vector<std::int64_t> extents;
        for (const Operand& extent : evaluateAll(std::span(code.parts).subspan(2))) {
            extents.push_back(std::clamp<std::int64_t>(extent.number.asConstant().value_or(0), 0, 1 << 24));
            memory.bytes = std::min<std::int64_t>(memory.bytes * extents.back(), 1 << 30);
        }
        entry->second = addMemory(std::move(memory));
        entry->second.extents = std::move(extents);
    }
    const Origins origins = originsOf(evaluate(initial));
    m_trace.memories[*entry->second.memory].stored |= origins;
    bind(code.text, entry->second, {});
}

void Tracer::branch(const Operand& condition, const std::function<void()>& then,
                    const std::function<void()>& otherwise)
{
    const Operand test = asCondition(condition);
    if (const auto known = test.number.asConstant())
        return *known != 0 ? then() : otherwise();
    const State before = m_state;
    const auto take = [&](const Facts& facts, const std::function<void()>& side) {
        m_state = before;
        m_state.facts.insert(m_state.facts.end(), facts.begin(), facts.end());
        side();
    };
    take(test.outcomes->first, then);
    const State first = std::move(m_state);
    take(test.outcomes->second, otherwise);
    join(first, before.facts.size());
}

/// Each case starts from the state before the switch, as if none fell through.
void Tracer::chooseCase(const Code& code)
{
    evaluate(code.parts[0]);
    const State before = m_state;
    State after = before;
    for (const Code& block : std::span(code.parts).subspan(1)) {
        m_state = before;
        execute(block);
        m_state.isReached = true;
        join(after, before.facts.size());
        after = m_state;
    }
}

Facts Tracer::factsSince(const State& state, std::size_t count) const
{
    return {state.facts.begin() + static_cast<std::ptrdiff_t>(std::min(count, state.facts.size())),
            state.facts.end()};
}

/// Makes the present state one that `other` may also have led to.
void Tracer::join(const State& other, std::size_t sharedFacts)
{
    if (!m_state.isReached)
        m_state = other;
    else if (other.isReached) {
        const Facts mine = factsSince(m_state, sharedFacts), theirs = factsSince(other, sharedFacts);
        for (std::size_t k = 0; k < std::min(m_state.slots.size(), other.slots.size()); ++k) {
            if (m_state.slots[k] != other.slots[k])
                m_state.slots[k] =
                    std::make_shared<const Operand>(either(*other.slots[k], theirs, *m_state.slots[k], mine));
        }
        m_state.facts.resize(m_state.facts.size() - mine.size());
    }
}

Operand Tracer::either(const Operand& a, const Facts& whenA, const Operand& b, const Facts& whenB)
{
    if (a.memory != b.memory) {
        // Only one of two buffers is followed, and the other gets its accesses too.
        if (a.memory && b.memory)
            m_trace.memories[*a.memory].twins.insert(*b.memory);
        return a.memory ? a : b;
    }
    Operand result = a;
    result.outcomes.reset();
    result.isReal = a.isReal || b.isReal;
    result.number = m_symbols.choice({{a.number, whenA}, {b.number, whenB}});
    for (const auto& [name, field] : b.fields)
        result.fields[name] =
            a.fields.contains(name) ? either(a.fields.at(name), whenA, field, whenB) : field;
    return result;
}

} // namespace ks::guessing
