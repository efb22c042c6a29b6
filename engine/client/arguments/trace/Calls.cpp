// Traces calls of the program's own functions.
#include "engine/client/arguments/trace/Tracer.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::guessing {

Operand Tracer::call(const Code& code)
{
    constexpr std::size_t maxFrames = 10;
    const Code& callee = code.parts[0];
    const std::string& name = callee.text;
    Arguments arguments = evaluateAll(std::span(code.parts).subspan(1));
    const bool isMethod = callee.kind == Kind::Member;
    if (!isMethod && (callee.kind != Kind::Name || bindingOf(name))) {
        const Operand called = evaluate(callee);
        if (called.lambda && m_frames.size() < maxFrames)
            return followLambda(*called.lambda, arguments);
        arguments.push_back(called);
        return notFollowed("", arguments);
    }
    const Operand self = isMethod ? evaluate(callee.parts[0]) : Operand();
    if (self.memory && name == "size" && arguments.size() == 1) {
        const std::size_t left = m_trace.memories[*self.memory].dimensions - self.coordinates.size();
        const auto dimension = static_cast<std::size_t>(arguments[0].number.asConstant().value_or(-1));
        return dimension < left ? askedSize(left - 1 - dimension) : unknown(0);
    }
    if (const auto result = groupCall(callee, isMethod ? Arguments{self} : arguments))
        return *result;
    if (const auto result = isMethod ? std::nullopt : integerCall(name, arguments))
        return *result;
    const syntax::Function* function = overloadFor(name, arguments);
    const bool isAtomic = contains(lowered(name), "atom") && !arguments.empty() && arguments[0].memory;
    if (function && !isAtomic && m_frames.size() < maxFrames &&
        std::ranges::count(m_frames, function, &Frame::function) == 0)
        return follow(*function, code, std::move(arguments), self);
    if (const auto result = imageCall(name, arguments))
        return *result;
    if (const auto result = memoryCall(name, arguments))
        return *result;
    const SpeltType type =
        isMethod ? SpeltType() : typeNamed(name.starts_with("make_") ? name.substr(5) : name);
    if (type.isKnown())
        return constructed(arguments, type);
    if (name.starts_with("convert_") && arguments.size() == 1)
        return converted(arguments[0], typeNamed(split(name, '_')[1]));
    if (m_rehearsals == 0)
        (m_loop ? m_trace.loops[*m_loop].operations : m_trace.operations) += 8;
    if (isMethod)
        arguments.push_back(self);
    return notFollowed(name, arguments);
}

const syntax::Function* Tracer::overloadFor(const std::string& name, const Arguments& arguments)
{
    const syntax::Function* best = nullptr;
    int bestScore = INT32_MIN;
    for (const syntax::Function& function : m_subject.index->functions(name)) {
        if (function.parameters.size() < arguments.size())
            continue;
        int score = function.parameters.size() == arguments.size() ? 100 : 0;
        for (std::size_t k = 0; k < arguments.size(); ++k) {
            const SpeltType type = typeNamed(function.parameters[k].type);
            const Operand& given = arguments[k];
            score -= type.isPointer != given.isPointer() && type.isKnown() ? 4 : 0;
            score -= given.memory && type.size > 0 && type.size != given.elementSize ? 2 : 0;
            score -= type.builtin && !type.isPointer && isFloatingPoint(type.builtin->scalar) != given.isReal;
        }
        if (score > bestScore)
            std::tie(best, bestScore) = std::pair(&function, score);
    }
    return best;
}

Operand Tracer::follow(const syntax::Function& function, const Code& call, Arguments arguments, Operand self)
{
    Frame callee{.function = &function, .self = std::move(self)};
    const std::vector<Code>& stated =
        call.parts[0].kind == Kind::Name ? call.parts[0].parts : std::vector<Code>();
    for (std::size_t k = 0; k < std::min(stated.size(), function.templateParameters.size()); ++k) {
        const std::string& text = stated[k].text;
        const auto outer = frame().types.find(text);
        const auto value = outer != frame().types.end() || typeNamed(text).isKnown()
                               ? std::nullopt
                               : evaluate(syntax::parseExpression(text)).number.asConstant();
        callee.types[function.templateParameters[k]] = outer != frame().types.end() ? outer->second
                                                       : value                      ? concat(*value)
                                                                                    : text;
    }
    // What a reference is bound to is found in the caller's scope.
    std::vector<bool> isAlias(arguments.size());
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        const Code& given = call.parts[k + 1];
        const bool isPlain = given.kind == Kind::Name || given.kind == Kind::Index;
        if (!isPlain || !contains(function.parameters[k].type, "&") ||
            function.parameters[k].type.starts_with("const"))
            continue;
        if (const Location location = locate(given); !location.isTemporary) {
            arguments[k] = location.pointer;
            isAlias[k] = true;
        }
    }
    const std::size_t slots = m_state.slots.size();
    m_frames.push_back(std::move(callee));
    m_trace.isPartial = m_trace.isPartial || function.hasErrors;
    for (std::size_t k = 0; k < function.parameters.size(); ++k) {
        const bool alias = k < arguments.size() && isAlias[k];
        const SpeltType type = alias ? SpeltType() : typeNamed(function.parameters[k].type);
        bind(function.parameters[k].name, converted(k < arguments.size() ? arguments[k] : unknown(0), type),
             type, alias);
    }
    const Operand result = converted(run(function.body), typeNamed(function.resultType));
    m_frames.pop_back();
    m_state.slots.resize(slots);
    return result;
}

/// It sees the variables of the place where it is called, which are nearly always those that it captured.
Operand Tracer::followLambda(const Code& lambda, const Arguments& arguments)
{
    const std::size_t slots = m_state.slots.size();
    m_frames.push_back({frame().function, frame().types, frame().names, frame().self});
    for (std::size_t k = 0; k + 1 < lambda.parts.size(); ++k) {
        const SpeltType type = typeNamed(lambda.parts[k].parts[0].text);
        bind(lambda.parts[k].text, converted(k < arguments.size() ? arguments[k] : unknown(0), type), type);
    }
    const Operand result = run(lambda.parts.back());
    m_frames.pop_back();
    m_state.slots.resize(slots);
    return result;
}

/// Joins the ways by which the present frame's body returns.
Operand Tracer::run(const Code& body)
{
    const Facts facts = m_state.facts;
    execute(body);
    std::optional<Operand> result;
    Facts when;
    const std::vector<std::pair<State, Operand>> returns = std::move(frame().returns);
    for (auto exit = returns.rbegin(); exit != returns.rend(); ++exit) {
        const Facts own = factsSince(exit->first, facts.size());
        result = result ? either(exit->second, own, *result, when) : exit->second;
        when = exit == returns.rbegin() ? own : Facts();
        join(exit->first, facts.size());
    }
    m_state.facts = facts;
    m_state.isReached = true;
    return result ? *result : unknown(0);
}

Operand Tracer::notFollowed(const std::string& name, const Arguments& arguments)
{
    Origins origins = 0;
    bool isReal = false;
    for (const Operand& argument : arguments) {
        origins |= originsOf(argument);
        isReal = isReal || argument.isReal;
    }
    for (const Operand& argument : arguments) {
        if (argument.slot)
            store({argument}, unknown(origins));
        if (!argument.memory || name == "printf" || contains(name, "prefetch"))
            continue;
        record(argument, argument.elementSize, false);
        m_trace.memories[*argument.memory].escapes = true;
    }
    return unknown(origins, isReal);
}

} // namespace ks::guessing
