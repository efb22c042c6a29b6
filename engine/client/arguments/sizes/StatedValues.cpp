#include "engine/client/arguments/sizes/StatedValues.h"

#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::guessing {
namespace {

/// An array, or a table by field that holds one.
bool listsValues(const Value& value)
{
    const auto isList = [](const Setting& field) { return field.value.list() != nullptr; };
    return value.list() || (value.table() && std::ranges::any_of(*value.table(), isList));
}

} // namespace

bool statesSize(const Value& buffer)
{
    const auto givesSize = [](const Setting& key) {
        return mentions("count shape file expect_file buffer", key.name) ||
               (mentions("fill expect", key.name) && listsValues(key.value));
    };
    return buffer.list() || (buffer.table() && std::ranges::any_of(*buffer.table(), givesSize));
}

StatedValues::StatedValues(const Experiment& experiment, const Configuration& config,
                           const LaunchSpec& launch, const DeviceLimits& limits)
    : m_experiment(experiment), m_launch(launch), m_names(experiment, config, limits)
{
    m_names.measure = [this](const std::string& name, const std::string& what) {
        const std::optional<StatedSize> size =
            what == "count" ? sizeOfEntry(namedEntry(m_experiment, {name})) : std::nullopt;
        return size && size->count
                   ? std::optional<Number>(static_cast<std::int64_t>(std::min(*size->count, 9e18)))
                   : std::nullopt;
    };
}

bool StatedValues::has(const std::string& name) const
{
    return m_names.stated(name) != nullptr;
}

std::optional<std::string> StatedValues::reference(const std::string& argument) const
{
    const std::size_t dot = std::min(argument.find('.'), argument.size());
    const std::string whole = argument.substr(0, dot);
    const Value* bound = findSetting(m_launch.args, whole);
    if (!bound && !has(whole))
        return std::nullopt;
    const std::string text = !bound ? argument : bound->text() ? *bound->text() + argument.substr(dot) : "0";
    // A field that a struct's table leaves out is zero, and has no name.
    const Value* entry = m_names.stated(text.substr(0, text.find('.')));
    const std::string field = argument.substr(std::min(dot + 1, argument.size()));
    if (!field.empty() && entry && entry->table() &&
        !findSetting(*entry->table(), field.substr(0, field.find('.'))))
        return "0";
    return !field.empty() && entry && entry->text() ? text.substr(0, text.find('.')) : text;
}

std::optional<double> StatedValues::number(const Value& value)
{
    try {
        return toDouble(evaluate(value, m_names.scope()));
    } catch (const Failure&) {
        return std::nullopt;
    }
}

bool StatedValues::isSettled(const Value& value, int depth) const
{
    if (depth > 8)
        return false;
    const auto settled = [&](const Value& part) { return isSettled(part, depth + 1); };
    if (value.list())
        return std::ranges::all_of(*value.list(), settled);
    if (value.table()) {
        const Value* size = findSetting(*value.table(), "count");
        size = size ? size : findSetting(*value.table(), "shape");
        return size ? settled(*size) : statesSize(value);
    }
    try {
        return std::ranges::all_of(expressionOf(value).names(), [&](const std::string& name) {
            const Value* entry = m_names.stated(name.substr(0, name.find('.')));
            const bool isField =
                entry && entry->table() && findSetting(*entry->table(), name.substr(name.find('.') + 1));
            return entry ? isField || settled(*entry) : deviceNames({}).contains(name);
        });
    } catch (const Failure&) {
        return false;
    }
}

std::optional<StatedSize> StatedValues::sizeOf(const std::string& parameter)
{
    return sizeOfEntry(namedEntry(m_experiment, boundValue(m_launch, {parameter})));
}

std::optional<StatedSize> StatedValues::sizeOfEntry(const Setting* entry)
{
    if (!entry || !statesSize(entry->value) || (!entry->value.list() && !isSettled(entry->value)))
        return std::nullopt;
    if (const Value::List* values = entry->value.list())
        return StatedSize{entry->name, 1, values->size()};
    const Value::Table& keys = *entry->value.table();
    const Value* sizes = findSetting(keys, "shape") ? findSetting(keys, "shape") : findSetting(keys, "count");
    if (!sizes)
        return StatedSize{entry->name,
                          findSetting(keys, "file") || findSetting(keys, "expect_file") ? 0U : 1U};
    const Value::List factors = sizes->list() ? *sizes->list() : Value::List{*sizes};
    StatedSize size{entry->name, factors.size(), 1};
    for (const Value& factor : factors) {
        const std::optional<double> value = number(factor);
        size.count = size.count && value ? std::optional(*size.count * *value) : std::nullopt;
    }
    return size;
}

} // namespace ks::guessing
