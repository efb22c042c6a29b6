// Traces operators and conversions.
#include "engine/client/arguments/trace/Tracer.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <bit>
#include <cmath>

namespace ks::guessing {

Operand Tracer::evaluate(const Code& code)
{
    ++m_steps;
    if (m_rehearsals == 0)
        ++(m_loop ? m_trace.loops[*m_loop].operations : m_trace.operations);
    switch (code.kind) {
    case Kind::Integer: return {Polynomial(code.value).isModest() ? code.value : m_symbols.unknown(0)};
    case Kind::Real: {
        const double value = parseDouble(code.text).value_or(0.5);
        return value == std::floor(value) && value < 1e9 ? Operand{static_cast<std::int64_t>(value), true}
                                                         : unknown(0, true);
    }
    case Kind::Name: return named(code);
    case Kind::Prefix:
    case Kind::Postfix: return prefix(code);
    case Kind::Binary: return binary(code);
    case Kind::Conditional: return conditional(code);
    case Kind::Call: return call(code);
    case Kind::Index:
    case Kind::Member: return load(locate(code));
    case Kind::Cast:
        if (code.parts[0].kind == Kind::List)
            return constructed(evaluateAll(code.parts[0].parts), typeNamed(code.text));
        return converted(evaluate(code.parts[0]), typeNamed(code.text));
    case Kind::SizeOf: {
        const SpeltType type = typeNamed(code.text);
        return type.isKnown() ? Operand{type.isPointer ? 8 : type.size} : unknown(0);
    }
    default: return notFollowed("", evaluateAll(code.parts));
    }
}

Tracer::Arguments Tracer::evaluateAll(std::span<const Code> codes)
{
    Arguments values;
    for (const Code& code : codes)
        values.push_back(evaluate(code));
    return values;
}

Operand Tracer::named(const Code& code)
{
    static const std::map<std::string, std::string_view> builtIn = {{"threadIdx", "local_id"},
                                                                    {"blockIdx", "group_id"},
                                                                    {"blockDim", "local_size"},
                                                                    {"gridDim", "num_groups"}};
    const std::string& name = code.text;
    if (const Binding* binding = bindingOf(name))
        return binding->isAlias ? load(locate(code)) : *m_state.slots[binding->slot];
    if (const auto found = builtIn.find(name); found != builtIn.end())
        return {.fields = {{"x", geometry(found->second, 0)},
                           {"y", geometry(found->second, 1)},
                           {"z", geometry(found->second, 2)}}};
    if (const auto argument = frame().types.find(name); argument != frame().types.end()) {
        const Code value = syntax::parseExpression(argument->second);
        return value.kind == Kind::Name || mentions(argument->second, name) ? unknown(0) : evaluate(value);
    }
    if (const auto constant = frame().function->constants.find(name);
        constant != frame().function->constants.end())
        return evaluate({Kind::Integer, "", {}, constant->second});
    if (frame().self.fields.contains(name))
        return frame().self.fields.at(name);
    const std::optional<Operand> global = globalNamed(name);
    return global ? *global : unknown(0);
}

Operand Tracer::prefix(const Code& code)
{
    const std::string& sign = code.text;
    if (sign == "*")
        return load(locate(code));
    if (sign == "&") {
        const Location location = locate(code.parts[0]);
        const bool isArray =
            location.pointer.slot && load(location).memory && !load(location).extents.empty();
        return isArray                                           ? load(location)
               : location.pointer.slot && !location.path.empty() ? unknown(0)
                                                                 : location.pointer;
    }
    if (sign == "++" || sign == "--") {
        const Location location = locate(code.parts[0]);
        const Operand before = load(location), after = arithmetic(sign.substr(1), before, {1});
        store(location, after);
        return code.kind == Kind::Prefix ? after : before;
    }
    Operand value = evaluate(code.parts[0]);
    if (sign != "!")
        return sign == "+" ? value : arithmetic("-", {sign == "~" ? -1 : 0}, value);
    value = asCondition(std::move(value));
    std::swap(value.outcomes->first, value.outcomes->second);
    value.number = 1 - value.number;
    return value;
}

Operand Tracer::binary(const Code& code)
{
    const std::string& sign = code.text;
    if (sign == "&&" || sign == "||")
        return logical(code);
    const bool compares =
        sign == "==" || sign == "!=" || sign == "<=" || sign == ">=" || sign == "<" || sign == ">";
    if (sign.ends_with('=') && !compares) {
        Operand value = evaluate(code.parts[1]);
        const Location location = locate(code.parts[0]);
        const std::optional<std::size_t> memory = location.pointer.memory;
        const bool wasRead = memory && m_trace.memories[*memory].read;
        if (sign != "=")
            value = arithmetic(sign.substr(0, sign.size() - 1), load(location), value);
        if (memory && sign == "+=")
            m_trace.memories[*memory].read = wasRead;
        store(location, value);
        return value;
    }
    const Operand left = evaluate(code.parts[0]), right = evaluate(code.parts[1]);
    if (sign == "&" && left.outcomes && right.outcomes) {
        Operand both = asCondition(unknown(0));
        both.outcomes = {left.outcomes->first, {}};
        std::ranges::copy(right.outcomes->first, std::back_inserter(both.outcomes->first));
        return both;
    }
    return sign == "," ? right : compares ? compare(sign, left, right) : arithmetic(sign, left, right);
}

Operand Tracer::logical(const Code& code)
{
    const bool isAnd = code.text == "&&";
    Operand left = asCondition(evaluate(code.parts[0]));
    if (const auto known = left.number.asConstant())
        return (*known != 0) == isAnd ? asCondition(evaluate(code.parts[1])) : left;
    Facts passed = isAnd ? left.outcomes->first : left.outcomes->second;
    const std::size_t count = m_state.facts.size();
    m_state.facts.insert(m_state.facts.end(), passed.begin(), passed.end());
    Operand right = asCondition(evaluate(code.parts[1]));
    m_state.facts.resize(count);
    if (const auto known = right.number.asConstant())
        return (*known != 0) == isAnd ? left : right;
    std::ranges::copy(isAnd ? right.outcomes->first : right.outcomes->second, std::back_inserter(passed));
    // The other outcome is one of two, which no list of facts can say.
    Origins origins = 0;
    for (const std::size_t fact : passed)
        origins |= m_symbols.originsOf(m_symbols.fact(fact).value);
    Facts unsaid;
    m_symbols.assume({.value = m_symbols.unknown(origins), .isVague = true}, unsaid);
    return {.number = m_symbols.unknown(0, 0, 1),
            .outcomes = isAnd ? std::pair(passed, unsaid) : std::pair(unsaid, passed)};
}

Operand Tracer::conditional(const Code& code)
{
    const Operand test = asCondition(evaluate(code.parts[0]));
    if (const auto known = test.number.asConstant())
        return evaluate(code.parts[*known != 0 ? 1 : 2]);
    Operand first, second;
    branch(test, [&] { first = evaluate(code.parts[1]); }, [&] { second = evaluate(code.parts[2]); });
    return either(first, test.outcomes->first, second, test.outcomes->second);
}

Operand Tracer::arithmetic(std::string_view sign, const Operand& a, const Operand& b)
{
    if (a.memory && b.memory)
        return {m_symbols.quotient(a.number - b.number, a.elementSize)};
    if (a.memory || b.memory) {
        if (sign != "+" && sign != "-")
            return a.memory ? a : b;
        const Operand& pointer = a.memory ? a : b;
        const Polynomial count = (a.memory ? b : a).number * (sign == "-" ? -1 : 1);
        Operand moved = pointer;
        if (moved.extents.size() == 1)
            moved.extents.clear();
        const std::vector<std::int64_t> extents = moved.extents;
        moved = element(moved, {count}).pointer;
        moved.extents = extents;
        return moved;
    }
    if (a.fields.contains("x") || b.fields.contains("x")) {
        Operand result = unknown(0);
        for (const auto& [name, field] : (a.fields.contains("x") ? a : b).fields) {
            const auto part = [&, &name = name](const Operand& side) {
                return side.fields.contains(name) ? side.fields.at(name) : Operand{side.number, side.isReal};
            };
            result.fields[name] = arithmetic(sign, part(a), part(b));
        }
        return result;
    }
    Operand result{.isReal = a.isReal || b.isReal, .isUnsigned = a.isUnsigned || b.isUnsigned};
    Origins origins = originsOf(a) | originsOf(b);
    const bool isScaling = !a.number.asConstant() && !b.number.asConstant() &&
                           (sign == "*" || (origins & ~idOrigins & ~fractionOrigin) != 0);
    const auto isSize = [&](const Operand& side) {
        return !side.number.asConstant() && !m_symbols.varies(side.number) && isWhole(side);
    };
    if (result.isReal && sign == "/" && (origins & idOrigins) != 0 && isSize(b))
        origins |= fractionOrigin;
    else if (sign == "*" && (isSize(a) || isSize(b)))
        origins &= ~fractionOrigin;
    if (result.isReal && (sign == "/" || (isScaling && !(isWhole(a) && isWhole(b)))))
        return unknown(origins, true);
    result.number = sign == "+"   ? m_symbols.withRemainders(a.number + b.number)
                    : sign == "-" ? m_symbols.withRemainders(a.number - b.number)
                    : sign == "*" ? a.number * b.number
                    : sign == "/" && a.number.asConstant().value_or(0) < 0 && b.number.asConstant()
                        ? -m_symbols.quotient(-a.number, b.number)
                    : sign == "/" ? m_symbols.quotient(a.number, b.number)
                    : sign == "%" ? m_symbols.remainder(a.number, b.number)
                                  : bitwise(sign, a.number, b.number);
    return result.number.isModest() ? result : unknown(origins, result.isReal);
}

/// Whether it is an integer, though its type may be floating-point.
bool Tracer::isWhole(const Operand& value) const
{
    return !value.isReal || std::ranges::none_of(value.number.symbols(), [&](SymbolId id) {
        const auto argument = std::ranges::find(m_trace.integers, id, &IntegerArgument::symbol);
        return argument == m_trace.integers.end()
                   ? m_symbols[id].varies && m_symbols[id].kind != Symbol::Kind::Id
                   : isFloatingPoint(argument->type.scalar);
    });
}

Polynomial Tracer::bitwise(std::string_view sign, const Polynomial& a, const Polynomial& b)
{
    if (sign == "<<" || sign == ">>")
        return sign == "<<" ? a * m_symbols.power(b) : m_symbols.quotient(a, m_symbols.power(b));
    const auto x = a.asConstant(), y = b.asConstant();
    if (x && y)
        return sign == "&" ? *x & *y : sign == "|" ? *x | *y : *x ^ *y;
    const Origins origins = m_symbols.originsOf(a) | m_symbols.originsOf(b);
    if (sign != "&")
        return m_symbols.unknown(origins, 0, a + b);
    if (x || (!y && !m_symbols.varies(a) && m_symbols.varies(b)))
        return bitwise(sign, b, a);
    if (y > 0 && std::has_single_bit(static_cast<std::uint64_t>(*y) + 1))
        return m_symbols.remainder(a, b + 1);
    if (y.value_or(0) < 0 && std::has_single_bit(static_cast<std::uint64_t>(-*y)))
        return m_symbols.quotient(a, -b) * -b;
    // A mask of the form `size - 1` wraps at a size that is a power of two.
    if (!y && b.constantTerm() == -1 && m_symbols.evaluate(b) > 0)
        return m_symbols.remainder(a, b + 1);
    return m_symbols.unknown(origins, 0, m_symbols.evaluate(b) < 0 ? a : b);
}

Operand Tracer::compare(std::string_view sign, const Operand& a, const Operand& b)
{
    if (sign == ">" || sign == ">=")
        return compare(sign == ">" ? "<" : "<=", b, a);
    const bool isEquality = sign == "==" || sign == "!=";
    if (a.memory != b.memory && isEquality)
        return asCondition({sign == "!="});
    if (!a.fields.empty() || !b.fields.empty())
        return asCondition(unknown(0));
    const Polynomial room = b.number - a.number - (sign == "<" ? 1 : 0);
    if (const auto known = room.asConstant())
        return asCondition({isEquality ? (*known == 0) == (sign == "==") : *known >= 0});
    Facts holds, fails;
    m_symbols.assume({room}, holds);
    if (isEquality) {
        m_symbols.assume({-room}, holds);
        m_symbols.assume({room, true}, fails);
    } else {
        m_symbols.assume({-room - 1}, fails);
        // An unsigned difference that is below something has not wrapped.
        if (a.isUnsigned &&
            std::ranges::any_of(a.number.terms(), [](const auto& term) { return term.second < 0; }))
            m_symbols.assume({a.number}, holds);
        if (b.isUnsigned &&
            std::ranges::any_of(b.number.terms(), [](const auto& term) { return term.second < 0; }))
            m_symbols.assume({b.number}, fails);
    }
    return {.number = m_symbols.unknown(0, 0, 1),
            .outcomes = sign == "!=" ? std::pair(fails, holds) : std::pair(holds, fails)};
}

Operand Tracer::asCondition(Operand value)
{
    if (value.outcomes)
        return value;
    if (value.isPointer() || value.number.asConstant())
        return {.number = value.isPointer() || value.number != 0, .outcomes = std::pair<Facts, Facts>()};
    return compare("!=", {value.number}, {});
}

Operand Tracer::converted(Operand value, const SpeltType& type)
{
    if (value.memory && type.isPointer && type.size > 0 &&
        (value.extents.size() < 2 || type.size != value.elementSize)) {
        Memory& memory = m_trace.memories[*value.memory];
        if (memory.isArgument() && memory.type.size == 0 && type.builtin && type.size > 1)
            memory.castTo = type.builtin;
        value.elementSize = type.size;
        value.extents.clear();
    }
    if (value.isPointer() || type.isPointer || !type.builtin)
        return value;
    const Scalar scalar = type.builtin->scalar;
    if (type.builtin->form == Type::Form::Vector) {
        if (isFloatingPoint(scalar) || type.builtin->length > 4)
            return unknown(originsOf(value), isFloatingPoint(scalar));
        const bool isSplat = value.number.asConstant() && value.fields.empty();
        const Operand whole = value;
        for (std::size_t k = 0; k < type.builtin->length; ++k)
            value.fields[{"xyzw"[k]}] =
                converted(isSplat ? whole : member(whole, {"xyzw"[k]}), {scalarType(scalar)});
        return value;
    }
    if (scalar == Scalar::Bool)
        return asCondition(std::move(value));
    const auto id = value.number.asSymbol();
    if (scalar == Scalar::UInt8 && (value.isReal || (id && m_symbols[*id].kind == Symbol::Kind::Unknown)))
        value.number = m_symbols.unknown(originsOf(value), 0, 255);
    value.isReal = isFloatingPoint(scalar);
    value.isUnsigned = !value.isReal && !isSigned(scalar);
    return value;
}

Operand Tracer::constructed(const Arguments& parts, const SpeltType& type)
{
    const bool isVector = type.builtin && type.builtin->form == Type::Form::Vector;
    if (parts.size() == 1 && (type.fields.size() != 1 || !parts[0].fields.empty()))
        return converted(parts[0], type);
    Operand whole = notFollowed("", isVector || !type.fields.empty() ? Arguments() : parts);
    std::size_t count = 0;
    for (const Operand& part : parts) {
        if (!isVector && count < type.fields.size())
            whole.fields[type.fields[count++]] = part;
        for (const char* name : {"x", "y", "z", "w"}) {
            if (isVector && count < 4 &&
                (part.fields.contains(name) || (*name == 'x' && part.fields.empty())))
                whole.fields[{"xyzw"[count++]}] = part.fields.empty() ? part : part.fields.at(name);
        }
    }
    return converted(std::move(whole), type);
}

} // namespace ks::guessing
