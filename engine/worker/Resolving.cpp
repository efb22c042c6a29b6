#include "engine/worker/Resolving.h"

#include "engine/common/base/Text.h"
#include "engine/worker/execution/SequenceBuilder.h"

#include <algorithm>

namespace ks {
namespace {

void addExpectation(ResolvedValue& value, RunData& data, RunData::Buffer& buffer)
{
    const Tolerance tolerance = data.tolerance(buffer);
    value.rtol = tolerance.relative;
    value.atol = tolerance.absolute;
    value.ulp = tolerance.ulp;
    const std::optional<Value>& stated = buffer.spec.expected.value;
    if (stated && contains(tomlText(*stated), "after("))
        return;
    for (const auto& [oracle, array] : data.expectations(buffer)) {
        const Coverage& coverage = array->coverage;
        if (coverage.elements.empty() && std::ranges::count(coverage.columns, false) == 0)
            value.expected.assign(array->array->host().bytes().begin(), array->array->host().bytes().end());
    }
}

ResolvedValue resolveBuffer(const Resolve& request, const std::string& name, RunData& data)
{
    RunData::Buffer& buffer = data.buffer(name);
    const std::optional<BufferView> view = data.names().buffer(name, false);
    ResolvedValue value{name, buffer.spec.type, buffer.shape, buffer.key};
    if (view && request.contents)
        value.bytes.assign(view->data, view->data + buffer.bytes());
    if (view && request.steps)
        addExpectation(value, data, buffer);
    return value;
}

std::optional<ResolvedValue> resolveValue(const std::string& name, Names& names)
{
    const Value* stated = names.stated(name);
    if (const auto type = names.types.find(name); stated && type != names.types.end() && !stated->text())
        return ResolvedValue{
            name, type->second, {}, {}, packValue(*stated, type->second, names.scope()).bytes};
    const std::optional<Number> number = stated && !stated->text() ? std::nullopt : names.number(name);
    if (!number)
        return std::nullopt;
    const Scalar scalar = std::array{Scalar::Int64, Scalar::Double, Scalar::UInt64}.at(number->index());
    ResolvedValue value{name, scalarType(scalar), {}, {}, Bytes(sizeOf(scalar))};
    storeNumber(scalar, *number, value.bytes.data());
    return value;
}

} // namespace

Resolved resolveRun(const Resolve& request, DataStores& stores, const DataFiles& files, Call& call)
{
    const Execute& execution = request.execution;
    const RunSpec& spec = execution.runs.at(0);
    WorkLimit limit(call, execution.timeout);
    limit.begin(Activity::Filling);
    RunData data(spec, execution.site.limits, stores, files, limit, nullptr);
    Resolved resolved;
    if (request.steps) {
        data.fill(execution);
        SequenceBuilder builder(spec, false, data, execution.site.limits, false);
        builder.addPass();
        resolved.firstPass = builder.sequence();
    }
    for (const std::string& name : request.names) {
        const Setting* entry = namedEntry(spec.experiment, {name});
        const auto isNamed = [&](const RunData::Buffer& buffer) { return buffer.spec.name == entry->name; };
        if (entry && std::ranges::any_of(data.buffers(), isNamed))
            resolved.values.push_back(resolveBuffer(request, name, data));
        else if (std::optional<ResolvedValue> value = resolveValue(name, data.names()))
            resolved.values.push_back(std::move(*value));
    }
    return resolved;
}

} // namespace ks
