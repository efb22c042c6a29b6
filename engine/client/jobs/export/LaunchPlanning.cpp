#include "engine/client/jobs/export/LaunchPlanning.h"

#include "engine/client/export/HostCode.h"
#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Names.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

using SyntaxKind = Syntax::Kind;

Syntax literalOf(std::uint64_t number)
{
    return {SyntaxKind::Literal, "", static_cast<std::int64_t>(number)};
}

Syntax combined(const char* sign, const Syntax& left, const Syntax& right)
{
    if (left.kind != SyntaxKind::Literal || right.kind != SyntaxKind::Literal)
        return {isWordCharacter(*sign) ? SyntaxKind::Call : SyntaxKind::Operator, sign, {}, {left, right}};
    const auto a = static_cast<std::uint64_t>(toDouble(left.value)),
               b = static_cast<std::uint64_t>(toDouble(right.value));
    return literalOf(*sign == '*' ? a * b : (a + b - 1) / std::max<std::uint64_t>(b, 1));
}

class LaunchPlanner {
public:
    LaunchPlanner(exporting::Plan& plan, const RunSpec& spec, const DeviceLimits& limits,
                  const std::map<std::string, std::string>& namesByKey)
        : m_plan(plan),
          m_spec(spec),
          m_experiment(spec.experiment),
          m_namesByKey(namesByKey),
          m_names(spec.experiment, spec.config, limits)
    {
        m_names.measure = [this](const std::string& name, const std::string& what) {
            return measure(name, what);
        };
        m_names.setIteration(0);
        m_fixed = tomlText({m_experiment.defines});
        for (const LaunchSpec& launch : m_experiment.launches)
            m_fixed += ' ' + (contains(launch.kernel, "{") ? launch.kernel : "");
    }

    void add(const Assignment& assignment)
    {
        const auto variable = std::ranges::find(m_spec.variables, assignment.symbol, &Variable::symbol);
        if (variable != m_spec.variables.end())
            m_plan.variables.push_back(
                {variable->parameter.name, assignment.symbol, named(assignment.value)});
    }

    void add(const Launch& step)
    {
        const LaunchSpec& spec = m_experiment.launches.at(step.slot);
        const Kernel& kernel = m_spec.launches.at(step.slot).kernel;
        exporting::Launch launch{.kernel = kernel.name,
                                 .symbol = kernel.symbol,
                                 .offset = step.shape.offset,
                                 .cluster = step.shape.cluster,
                                 .cooperative = step.cooperative};
        m_localSize = product(step.shape.local);
        for (std::size_t axis = 0; axis < step.shape.global.size(); ++axis) {
            const auto size = [&](const Value::List& stated, std::uint64_t number) {
                return axis < stated.size() ? sizeOf(stated[axis], number) : literalOf(number);
            };
            const std::uint64_t global = step.shape.global[axis], local = step.shape.local.at(axis);
            const Syntax& group =
                launch.local.emplace_back(size(spec.block.empty() ? spec.local : spec.block, local));
            if (spec.grid.empty())
                launch.groups.push_back(
                    combined("ceil_div", launch.global.emplace_back(size(spec.global, global)), group));
            else
                launch.global.push_back(combined(
                    "*",
                    launch.groups.emplace_back(size(spec.grid, global / std::max<std::uint64_t>(local, 1))),
                    group));
        }
        if (step.sharedBytes > 0 && spec.shared)
            launch.sharedBytes = sizeOf(*spec.shared, step.sharedBytes);
        for (std::size_t k = 0; k < kernel.parameters.size(); ++k)
            launch.arguments.push_back(argumentOf(
                kernel.parameters[k], boundValue(spec, kernel.parameters[k]), step.arguments.at(k)));
        m_plan.launches.push_back(std::move(launch));
    }

    void add(const Reset&) {}

    void addLoop(const LoopSpec& stated)
    {
        exporting::Loop loop{.reset = stated.reset, .swap = stated.swap};
        if (stated.count || !stated.condition)
            loop.count = stated.count ? sizeOf(*stated.count, evaluateCount(*stated.count, m_names.scope()))
                                      : literalOf(1);
        m_readsBuffers = true;
        if (stated.condition && !(loop.condition = translated(expressionOf(*stated.condition).syntax())))
            fail(Cause::Usage,
                 "an exported loop's condition may only have operators, simple functions and plain elements "
                 "of "
                 "buffers",
                 stated.condition->place);
        for (const std::string& name : loop.reset) {
            const auto swaps = [&](const std::vector<std::string>& pair) {
                return std::ranges::count(pair, name) > 0;
            };
            if (m_plan.buffer(name).image || std::ranges::any_of(loop.swap, swaps))
                fail(Cause::Usage, "an exported loop cannot reset an image, or a buffer that it swaps",
                     stated.place);
        }
        m_plan.loop = std::move(loop);
    }

private:
    std::optional<Number> measure(const std::string& name, const std::string& what) const
    {
        const auto buffer = std::ranges::find(m_plan.buffers, name, &exporting::Buffer::name);
        const std::size_t axis = what == "height" ? 1 : what == "depth" ? 2 : 0;
        if (buffer == m_plan.buffers.end() || !mentions("count width height depth", what))
            return std::nullopt;
        const std::vector<std::uint64_t>& shape = buffer->shape;
        return static_cast<std::int64_t>(what == "count"       ? product(shape)
                                         : axis < shape.size() ? shape[shape.size() - 1 - axis]
                                                               : 1);
    }

    Scope scope()
    {
        return m_names.stated("local_size")
                   ? m_names.scope()
                   : m_names.scope().with("local_size", static_cast<std::int64_t>(m_localSize));
    }

    std::optional<Number> numberOf(const Value& value)
    {
        try {
            return evaluate(value, scope());
        } catch (const Failure&) {
            return std::nullopt; // it reads a buffer, or names an enumerator
        }
    }

    Syntax parameter(const std::string& name, Scalar scalar, Number value)
    {
        const auto known = std::ranges::find(m_plan.numbers, name, &exporting::NumberParameter::name);
        if ((known != m_plan.numbers.end() && numberText(known->value) != numberText(value)) ||
            std::ranges::count(m_plan.buffers, name, &exporting::Buffer::name) > 0)
            return parameter(name + '2', scalar, value);
        if (known == m_plan.numbers.end())
            m_plan.numbers.push_back({name, scalar, value});
        return {SyntaxKind::Name, name};
    }

    std::optional<Syntax> translatedName(const std::string& name)
    {
        if (name == "iteration" && !m_names.stated(name))
            return Syntax{SyntaxKind::Name, name};
        const std::optional<Number> number = numberOf({name});
        if (!number)
            return std::nullopt;
        const Value* stated = findSetting(m_experiment.args, name.substr(0, name.find('.')));
        if (stated && stated->table() && name.ends_with(".count") && findSetting(*stated->table(), "count"))
            return translated(expressionOf(*findSetting(*stated->table(), "count")).syntax())
                .value_or(Syntax{SyntaxKind::Literal, "", *number});
        const bool isSwept = findSetting(m_experiment.sweep, name);
        // What a macro or a template depends on is compiled in.
        if ((!isSwept && (!stated || !stated->text() || m_names.stated(name) != stated)) ||
            mentions(m_fixed, name))
            return Syntax{SyntaxKind::Literal, "", *number};
        if (const auto names = isSwept ? std::set<std::string>() : expressionOf(*stated).names();
            !names.empty() && !names.contains(name)) {
            if (std::optional<Syntax> derived = translated(expressionOf(*stated).syntax());
                derived || dependsOnIteration(*stated))
                return derived;
        }
        return parameter(name, std::array{Scalar::Int64, Scalar::Double, Scalar::UInt64}.at(number->index()),
                         *number);
    }

    /// If it gives nothing, it has added no parameter.
    std::optional<Syntax> translated(Syntax syntax)
    {
        if (syntax.kind == SyntaxKind::Name)
            return translatedName(syntax.text);
        if (!exporting::canWrite(syntax))
            return std::nullopt;
        if (syntax.kind == SyntaxKind::Element) {
            const Type* type = m_readsBuffers && !m_plan.buffer(syntax.text).image
                                   ? &m_plan.buffer(syntax.text).type
                                   : nullptr;
            if (!type || type->form != Type::Form::Scalar ||
                (isFloatingPoint(type->scalar) && ks::sizeOf(type->scalar) < 4))
                return std::nullopt;
        }
        const std::size_t before = m_plan.numbers.size();
        for (Syntax& operand : syntax.operands) {
            std::optional<Syntax> inner = translated(operand);
            if (!inner) {
                m_plan.numbers.resize(before);
                return std::nullopt;
            }
            operand = std::move(*inner);
        }
        return syntax;
    }

    bool dependsOnIteration(const Value& value) const
    {
        std::string reached = tomlText(value);
        std::set<std::string> followed;
        for (std::size_t before = SIZE_MAX;
             m_experiment.loop && std::exchange(before, followed.size()) != followed.size();) {
            for (const auto& [name, stated] : m_experiment.args) {
                if (stated.text() && mentions(reached, name) && followed.insert(name).second)
                    reached += ' ' + *stated.text();
            }
        }
        return m_experiment.loop && mentions(reached, "iteration");
    }

    void requireConstant(const Value& value) const
    {
        if (dependsOnIteration(value))
            fail(Cause::Usage,
                 "in an exported program, what depends on `iteration` may only be a number made with "
                 "operators and simple functions",
                 value.place);
    }

    /// The expression if it can be written and gives what the worker has found, and otherwise nothing.
    std::optional<Syntax> following(const Value& value, Number expected)
    {
        const std::optional<Number> number = value.text() ? numberOf(value) : std::nullopt;
        std::optional<Syntax> syntax =
            number && (toDouble(*number) == toDouble(expected) || dependsOnIteration(value))
                ? translated(expressionOf(value).syntax())
                : std::nullopt;
        if (!syntax)
            requireConstant(value);
        return syntax;
    }

    Syntax sizeOf(const Value& value, std::uint64_t number)
    {
        const std::optional<Syntax> syntax = following(value, static_cast<std::int64_t>(number));
        return syntax && !freeNames(*syntax).empty() ? *syntax : literalOf(number);
    }

    ValueArgument named(ValueArgument value) const
    {
        for (ValueArgument::Pointer& pointer : value.pointers)
            pointer.buffer = m_namesByKey.at(pointer.buffer);
        return value;
    }

    exporting::Argument argumentOf(const Parameter& taken, const Value& bound, const Argument& argument)
    {
        const Setting* entry = namedEntry(m_experiment, bound);
        const Value& stated = entry ? entry->value : bound;
        exporting::Argument planned{taken.name, taken.type};
        if (const auto* sampler = std::get_if<Sampler>(&argument)) {
            planned.value = *sampler;
        } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
            const Value* count = stated.table() ? findSetting(*stated.table(), "count") : nullptr;
            const std::uint64_t each = std::max<std::uint64_t>(taken.type.size, 1);
            planned.value = exporting::LocalBytes{
                count ? combined("*", literalOf(each), sizeOf(*count, local->bytes / each))
                      : literalOf(local->bytes)};
        } else if (const auto* use = std::get_if<BufferArgument>(&argument)) {
            planned.value = BufferArgument{use->buffer.empty() ? "" : m_namesByKey.at(use->buffer),
                                           use->writes, use->sampler, use->start};
        } else if (const auto& value = std::get<ValueArgument>(argument); isPlainNumber(taken, value)) {
            planned.value = numberArgument(taken, bound, entry ? entry->name : taken.name, value);
        } else {
            requireConstant(stated);
            planned.value = named(value);
        }
        return planned;
    }

    static bool isPlainNumber(const Parameter& taken, const ValueArgument& value)
    {
        const Type& type = taken.type;
        return taken.kind == Parameter::Kind::Scalar && type.form == Type::Form::Scalar &&
               value.bytes.size() == type.size && (!isFloatingPoint(type.scalar) || type.size >= 4);
    }

    exporting::NumberArgument numberArgument(const Parameter& taken, const Value& bound,
                                             const std::string& name, const ValueArgument& value)
    {
        const Scalar scalar = taken.type.scalar;
        const bool isReal = isFloatingPoint(scalar);
        const Number number = isReal ? Number(*parseDouble(scalarText(scalar, value.bytes.data())))
                                     : loadNumber(scalar, value.bytes.data());
        const std::optional<Syntax> syntax =
            isReal && !dependsOnIteration(bound) ? std::nullopt : following(bound, number);
        return {scalar, syntax ? *syntax
                               : parameter(name, isReal || scalar == Scalar::UInt64 ? scalar : Scalar::Int64,
                                           number)};
    }

    exporting::Plan& m_plan;
    const RunSpec& m_spec;
    const Experiment& m_experiment;
    const std::map<std::string, std::string>& m_namesByKey;
    Names m_names;
    std::string m_fixed; ///< The texts that go into the compiled code.
    std::uint64_t m_localSize = 1;
    bool m_readsBuffers = false;
};

} // namespace

void planLaunches(exporting::Plan& plan, const RunSpec& spec, const DeviceLimits& limits,
                  const Sequence& firstPass, const std::map<std::string, std::string>& namesByKey)
{
    LaunchPlanner planner(plan, spec, limits, namesByKey);
    for (const std::size_t index : firstPass.order)
        std::visit([&](const auto& step) { planner.add(step); }, firstPass.steps.at(index));
    if (spec.experiment.loop)
        planner.addLoop(*spec.experiment.loop);
}

} // namespace ks
