// Traces loops. A rehearsal of the body shows how each variable changes in a pass; then the body runs with
// each variable as a function of the loop's counter.
#include "engine/client/arguments/trace/Tracer.h"

#include <algorithm>

namespace ks::guessing {
namespace {

void findAssignedNames(const syntax::Code& code, std::set<std::string>& names)
{
    using Kind = syntax::Code::Kind;
    const bool compares = code.text == "==" || code.text == "!=" || code.text == "<=" || code.text == ">=";
    const bool steps = (code.kind == Kind::Prefix || code.kind == Kind::Postfix) &&
                       (code.text == "++" || code.text == "--" || code.text == "&");
    if (steps || (code.kind == Kind::Binary && code.text.ends_with('=') && !compares)) {
        const syntax::Code* target = code.parts.data();
        while (target->kind == Kind::Member)
            target = target->parts.data();
        if (target->kind == Kind::Name)
            names.insert(target->text);
    }
    for (const syntax::Code& part : code.parts)
        findAssignedNames(part, names);
}

bool hasBreak(const syntax::Code& code)
{
    using Kind = syntax::Code::Kind;
    return code.kind == Kind::Break || (code.kind != Kind::Loop && code.kind != Kind::Switch &&
                                        std::ranges::any_of(code.parts, hasBreak));
}

/// The most that `next` exceeds `head` by, if it is never less and only branches decide how much.
std::optional<std::int64_t> largestIncrease(const Symbols& symbols, const Polynomial& next,
                                            const Polynomial& head, int depth = 0)
{
    const Polynomial base = next - next.constantTerm();
    const auto id = base.asSymbol();
    if (next.constantTerm() < 0 || !id || depth > 8 ||
        (base != head && symbols[*id].kind != Symbol::Kind::Choice))
        return std::nullopt;
    std::int64_t most = 0;
    for (const Symbol::Alternative& alternative : symbols[*id].alternatives) {
        const auto increase = largestIncrease(symbols, alternative.value, head, depth + 1);
        if (!increase)
            return std::nullopt;
        most = std::max(most, *increase);
    }
    return most + next.constantTerm();
}

/// For a variable that a pass either keeps or replaces, such as the index of a maximum.
Polynomial keptOrReplaced(Symbols& symbols, const Polynomial& last, const Polynomial& head,
                          const Polynomial& start, int depth = 0)
{
    const auto id = last.asSymbol();
    if (last == head || !id || symbols[*id].kind != Symbol::Kind::Choice || depth > 4)
        return last == head ? start : last;
    std::vector<Symbol::Alternative> alternatives = symbols[*id].alternatives;
    for (Symbol::Alternative& alternative : alternatives)
        alternative.value = keptOrReplaced(symbols, alternative.value, head, start, depth + 1);
    return symbols.choice(std::move(alternatives));
}

} // namespace

void Tracer::loop(const Code& code)
{
    const State before = m_state;
    if (code.text == "do" && code.parts[0].kind == Kind::Integer && code.parts[0].value == 0) {
        execute(code.parts[1]);
        if (!m_state.isReached)
            m_state = before;
        return;
    }
    const SymbolId firstNew = m_symbols.size();
    std::vector<Carried> carried = carriedBy(code);
    for (const Carried& one : carried)
        assign(one, one.head);
    const std::size_t returns = frame().returns.size();
    ++m_rehearsals;
    pass(code);
    --m_rehearsals;
    frame().returns.resize(returns);

    const SymbolId counter = m_symbols.add({.kind = Symbol::Kind::Counter, .lower = 0});
    for (Carried& one : carried)
        one.head = valueInPass(one, current(one), firstNew, counter);
    m_state = before;
    for (const Carried& one : carried)
        assign(one, one.head);
    // Within another loop's rehearsal, only the values after the loop matter.
    const std::optional<std::size_t> outer = m_loop;
    if (m_rehearsals == 0) {
        m_loop = m_trace.loops.size();
        m_trace.loops.push_back({counter, outer});
        pass(code);
        m_trace.loops[*std::exchange(m_loop, outer)].facts = m_state.facts;
    } else if (code.parts[0].kind != Kind::Nothing) {
        const Facts facts = asCondition(evaluate(code.parts[0])).outcomes->first;
        m_state.facts.insert(m_state.facts.end(), facts.begin(), facts.end());
    }

    const Facts inside = factsSince(m_state, before.facts.size());
    Polynomial passes = passesOf(counter, inside);
    if (code.parts[0].is(Kind::Binary, "&&") || hasBreak(code.parts[1]))
        passes = m_symbols.unknown(m_symbols.originsOf(passes), 0, passes);
    for (Carried& one : carried) {
        one.head = one.step ? one.start + *one.step * passes
                            : m_symbols.choice({{one.start, {}},
                                                {keptOrReplaced(m_symbols, current(one), one.head,
                                                                m_rehearsals == 0 ? one.start : one.head),
                                                 inside}});
    }
    m_state.slots.resize(std::min(before.slots.size(), m_state.slots.size()));
    m_state.facts = before.facts;
    m_state.isReached = true;
    for (const Carried& one : carried)
        assign(one, one.head);
}

void Tracer::pass(const Code& code)
{
    if (code.parts[0].kind != Kind::Nothing) {
        const Operand test = asCondition(evaluate(code.parts[0]));
        if (test.number == 0)
            return;
        m_state.facts.insert(m_state.facts.end(), test.outcomes->first.begin(), test.outcomes->first.end());
    }
    const std::size_t facts = m_state.facts.size();
    std::vector<State> outer = std::exchange(frame().continues, {});
    execute(code.parts[1]);
    for (const State& state : std::exchange(frame().continues, std::move(outer)))
        join(state, facts);
    m_state.isReached = true;
    execute(code.parts[2]);
}

std::vector<Tracer::Carried> Tracer::carriedBy(const Code& code)
{
    std::set<std::string> names;
    findAssignedNames(code, names);
    std::vector<Carried> carried;
    for (const std::string& name : names) {
        const Binding* binding = bindingOf(name);
        if (!binding)
            continue;
        const std::size_t slot =
            binding->isAlias ? m_state.slots[binding->slot]->slot.value_or(SIZE_MAX) : binding->slot;
        if (slot >= m_state.slots.size())
            continue;
        const Operand& value = *m_state.slots[slot];
        carried.push_back({slot, "", value.number, m_symbols.unknown(0)});
        for (const auto& [field, part] : value.fields)
            carried.push_back({slot, field, part.number, m_symbols.unknown(0)});
    }
    return carried;
}

Polynomial Tracer::current(const Carried& carried) const
{
    const Operand& value = *m_state.slots.at(carried.slot);
    const auto field = value.fields.find(carried.field);
    return field == value.fields.end() ? value.number : field->second.number;
}

void Tracer::assign(const Carried& carried, const Polynomial& value)
{
    Operand changed = *m_state.slots.at(carried.slot);
    Operand& part = carried.field.empty() ? changed : changed.fields[carried.field];
    part.number = value;
    part.outcomes.reset();
    m_state.slots[carried.slot] = std::make_shared<const Operand>(std::move(changed));
}

/// `next` is the value after a pass that began with `carried.head`.
Polynomial Tracer::valueInPass(Carried& carried, const Polynomial& next, SymbolId firstNew, SymbolId counter)
{
    const Polynomial step = next - carried.head;
    if (std::ranges::none_of(step.symbols(),
                             [&](SymbolId id) { return id >= firstNew && m_symbols[id].varies; })) {
        carried.step = step;
        return carried.start + step * Polynomial::of(counter);
    }
    const Origins origins = m_symbols.originsOf(next) | m_symbols.originsOf(carried.start);
    const auto id = next.asSymbol();
    if (id && m_symbols[*id].kind == Symbol::Kind::Quotient && m_symbols[*id].a == carried.head)
        return m_symbols.unknown(origins, 0, carried.start);
    if (const auto [times, rest] = next.dividedBy(carried.head); rest == 0 && times.asConstant() > 1)
        return m_symbols.unknown(origins, carried.start);
    if (const auto most = largestIncrease(m_symbols, next, carried.head))
        return m_symbols.unknown(origins, carried.start, carried.start + *most * Polynomial::of(counter));
    return m_symbols.unknown(origins);
}

Polynomial Tracer::passesOf(SymbolId counter, const Facts& facts)
{
    for (const std::size_t index : facts) {
        const Fact& fact = m_symbols.fact(index);
        const auto [factor, rest] = fact.value.split(counter);
        const bool isSettled = std::ranges::none_of(
            rest.symbols(), [&](SymbolId id) { return id > counter && m_symbols[id].varies; });
        if (!fact.isNonZero && isSettled && !m_symbols.varies(factor) && m_symbols.evaluate(factor) < 0)
            return m_symbols.quotient(rest, -factor) + 1;
    }
    return m_symbols.unknown(0, 0);
}

} // namespace ks::guessing
