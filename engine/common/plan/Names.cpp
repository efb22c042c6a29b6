#include "engine/common/plan/Names.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/Fill.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t longestChain = 100;

const Value* memberOf(const Value& value, const std::string& name)
{
    if (value.table())
        return findSetting(*value.table(), name);
    for (std::size_t component = 0; value.list() && component < value.list()->size(); ++component) {
        if (name == componentName(component, value.list()->size()))
            return &(*value.list())[component];
    }
    return nullptr;
}

std::optional<Expression> asExpression(const Value& value)
{
    try {
        return expressionOf(value);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

std::string bracedText(const std::string& inside, Names& names, const Place& place)
{
    const Value* stated = names.stated(inside);
    const std::string* text = stated ? stated->text() : nullptr;
    if (text && (*text == "true" || *text == "false"))
        return *text;
    try {
        return numberText(evaluate({inside, place}, names.scope()));
    } catch (const Failure&) {
        if (!text)
            throw;
        return *text;
    }
}

} // namespace

Names::Names(const Experiment& experiment, const Configuration& config, const DeviceLimits& limits)
    : m_experiment(experiment), m_config(completed(experiment, config)), m_builtIn(deviceNames(limits))
{
    setInputs({});
}

const Value* Names::stated(const std::string& name) const
{
    for (const Value::Table* table : {&m_config, &m_experiment.defines, &m_experiment.args}) {
        if (const Value* value = findSetting(*table, name))
            return value;
    }
    return nullptr;
}

std::optional<Number> Names::number(const std::string& name)
{
    if (const auto known = m_known.find(name); known != m_known.end())
        return known->second;
    const Value* value = stated(name.substr(0, name.find('.')));
    if (const auto input = m_inputs.find(name);
        input != m_inputs.end() && (!value || m_pending.contains(name)))
        return input->second;
    if (m_pending.size() > longestChain || !m_pending.insert(name).second)
        fail(Cause::Usage,
             concat("'", name, "' depends on itself, or on a chain of over ", longestChain, " names"),
             value ? value->place : Place());
    const auto settle = [this](const std::string* pending) { m_pending.erase(*pending); };
    const std::unique_ptr<const std::string, decltype(settle)> guard(&name, settle);
    const std::optional<Number> result = compute(name);
    if (result)
        m_known[name] = *result;
    return result;
}

std::optional<Number> Names::compute(const std::string& name)
{
    const std::vector<std::string> path = split(name, '.');
    const Value* value = stated(path[0]);
    if (!value) {
        const auto found = m_builtIn.find(name);
        return found == m_builtIn.end() ? std::nullopt
                                        : std::optional<Number>(static_cast<std::int64_t>(found->second));
    }
    if (const auto measured = path.size() == 2 && measure ? measure(path[0], path[1]) : std::nullopt)
        return measured;
    Scope inner = scope();
    inner.seed = shortHash(path[0]);
    if (const auto type = types.find(path[0]);
        type != types.end() && (path.size() == 1) == (type->second.form == Type::Form::Scalar)) {
        const std::string field = name.substr(std::min(path[0].size() + 1, name.size()));
        // A struct's fields may name each other, so only the one that is asked for is packed.
        for (const Column& column : columnsOf(type->second)) {
            const Value* part = value;
            for (std::size_t k = 1; part && !part->text() && k < path.size(); ++k)
                part = memberOf(*part, path[k]);
            if (column.name != field || !part || !part->text())
                continue;
            Type scalar = scalarType(column.scalar);
            scalar.enumerators = enumeratorsIn(type->second);
            const Number number = loadNumber(column.scalar, packValue(*part, scalar, inner).bytes.data());
            // A size_t that holds a size stays signed, so that `i - n / 2` can be negative.
            const auto* natural = std::get_if<std::uint64_t>(&number);
            return natural && *natural >> 32 == 0 ? Number(static_cast<std::int64_t>(*natural)) : number;
        }
    }
    for (std::size_t k = 1; value && k < path.size(); ++k)
        value = memberOf(*value, path[k]);
    if (value && !value->text())
        fail(Cause::Usage,
             concat("'", name, "' is not a number; name a part of it, as in ", name,
                    value->list() ? ".x" : "[i]"),
             value->place);
    return value ? std::optional(evaluate(*value, inner)) : std::nullopt;
}

void Names::setIteration(std::uint64_t iteration)
{
    m_builtIn["iteration"] = iteration;
    m_known.clear();
}

void Names::setInputs(const FrameInputs& inputs)
{
    m_inputs = {{"time", inputs.time},
                {"mouse_x", inputs.mouseX},
                {"mouse_y", inputs.mouseY},
                {"mouse_down", std::int64_t(inputs.mouseDown)}};
    m_known.clear();
}

bool usesInputs(const Experiment& experiment)
{
    const auto uses = [](const Value::Table& table) {
        return std::ranges::any_of(table, [&](const Setting& setting) {
            const std::string text = tomlText(setting.value);
            return std::ranges::any_of(
                std::array{"time", "mouse_x", "mouse_y", "mouse_down"}, [&](const char* name) {
                    return mentions(text, name) && (setting.name == name || !findSetting(table, name));
                });
        });
    };
    return uses(experiment.args) || std::ranges::any_of(experiment.launches, uses, &LaunchSpec::args);
}

Scope Names::scope()
{
    const auto known = [this] {
        std::vector<std::string> names;
        for (const Value::Table* table :
             {&std::as_const(m_config), &m_experiment.defines, &m_experiment.args}) {
            for (const Setting& setting : *table)
                names.push_back(setting.name);
        }
        for (const auto& [name, value] : m_builtIn)
            names.push_back(name);
        return names;
    };
    return {[this](const std::string& name) { return number(name); }, buffer, known, checkpoint};
}

std::string expandBraces(const std::string& text, Names& names, const Place& place)
{
    std::string expanded;
    std::size_t done = 0;
    for (std::size_t open = 0; (open = text.find('{', done)) != std::string::npos;) {
        const std::size_t close = text.find('}', open);
        if (close == std::string::npos)
            fail(Cause::Usage, concat("a '{' is not closed in \"", text, '"'), place);
        expanded += text.substr(done, open - done);
        expanded += bracedText(std::string(trimmed(text.substr(open + 1, close - open - 1))), names, place);
        done = close + 1;
    }
    return expanded + text.substr(done);
}

std::vector<std::pair<std::string, std::string>> macrosOf(const Experiment& experiment, Names& names)
{
    const auto isOtherSetting = [&](const std::string& name) {
        return !findSetting(experiment.defines, name) &&
               (names.stated(name.substr(0, name.find('.'))) || deviceNames({}).contains(name));
    };
    std::vector<std::pair<std::string, std::string>> macros;
    for (const Setting& define : experiment.defines) {
        const Value& value = *names.stated(define.name);
        if (!value.text())
            fail(Cause::Usage, "a macro's value is a number or a string", value.place);
        std::string text = *value.text();
        const std::optional<Expression> expression = asExpression(value);
        if (text == "true" || text == "false")
            text = text == "true" ? "1" : "0";
        else if (expression && std::ranges::any_of(expression->names(), isOtherSetting))
            text = numberText(*names.number(define.name));
        else if (expression && expression->syntax().kind == Syntax::Kind::Operator &&
                 expression->syntax().operands.size() > 1 && value.place.line > 0)
            text = concat('(', text, ')'); // in a file it means its value; -D stays as a compiler takes it
        macros.emplace_back(define.name, text);
    }
    return macros;
}

} // namespace ks
