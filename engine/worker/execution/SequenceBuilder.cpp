#include "engine/worker/execution/SequenceBuilder.h"

#include "engine/common/base/Codec.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/source/Tokens.h"
#include "engine/worker/execution/DescriptorArguments.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxSteps = 1'000'000, maxDistinctSteps = 20'000;

} // namespace

SequenceBuilder::SequenceBuilder(const RunSpec& spec, bool reference, RunData& data,
                                 const DeviceLimits& limits, bool cold)
    : m_spec(spec),
      m_launches(reference ? spec.experiment.references : spec.experiment.launches),
      m_kernels(reference ? spec.references : spec.launches),
      m_data(data),
      m_limits(limits),
      m_cold(cold)
{
    m_sequence.slotCount = m_kernels.size();
    if (spec.experiment.loop) {
        m_varies = mentions(jsonText(encode(m_launches), -1) + tomlText({spec.experiment.args}), "iteration");
    }
    for (const Variable& variable : spec.variables) {
        if (std::ranges::count(m_kernels, variable.program, &BuiltKernel::program))
            append(variable.program + variable.symbol, [&] { return assignment(variable); });
    }
}

void SequenceBuilder::resume(const Position& position)
{
    m_passes = position.passes;
    m_holders = position.holders;
}

void SequenceBuilder::addPass()
{
    const std::optional<LoopSpec>& loop = m_spec.experiment.loop;
    if (loop && (m_varies || m_passes == 0))
        m_data.names().setIteration(m_passes);
    for (std::size_t k = 0; loop && k < loop->swap.size(); ++k) {
        const std::vector<std::string>& pair = loop->swap[k];
        const RunData::Buffer &first = holder(pair.at(0), loop->place),
                              &second = holder(pair.at(1), loop->place);
        if (first.count != second.count || first.spec.type.name != second.spec.type.name)
            fail(
                Cause::Usage,
                concat("'", pair[0], "' and '", pair[1], "' cannot be swapped: they differ in type or count"),
                loop->place);
        if (m_passes > 0) {
            m_holders[pair[0]] = second.spec.name;
            m_holders[pair[1]] = first.spec.name;
        }
    }
    for (std::size_t k = 0; loop && k < loop->reset.size(); ++k) {
        const RunData::Buffer& buffer = holder(loop->reset[k], loop->place);
        if (m_passes > 0 && buffer.spec.taken)
            append(buffer.key, [&] { return Reset{buffer.key}; });
    }
    std::string state = m_varies ? concat(m_passes) : "";
    for (const auto& [name, held] : m_holders)
        state += name == held ? "" : concat(' ', name, '=', held);
    for (std::size_t slot = 0; slot < m_kernels.size(); ++slot)
        append(concat(slot, ':', state), [&] { return launchStep(slot); });
    ++m_passes;
}

void SequenceBuilder::append(const std::string& identity, const std::function<Step()>& make)
{
    if (m_sequence.order.size() >= maxSteps || m_sequence.steps.size() >= maxDistinctSteps) {
        fail(Cause::Usage,
             concat("a loop may make at most ", groupedText(maxSteps), " launches, or ",
                    groupedText(maxDistinctSteps), " that use `iteration`"),
             m_spec.experiment.loop.value_or(LoopSpec()).place);
    }
    if (!m_known.contains(identity)) {
        m_sequence.steps.push_back(make());
        m_known[identity] = m_sequence.steps.size() - 1;
    }
    m_sequence.order.push_back(m_known[identity]);
}

Sequence SequenceBuilder::tail(std::size_t first) const
{
    Sequence part{.slotCount = m_sequence.slotCount};
    std::map<std::size_t, std::size_t> renumbered;
    for (const std::size_t index : std::span(m_sequence.order).subspan(first)) {
        if (renumbered.emplace(index, part.steps.size()).second)
            part.steps.push_back(m_sequence.steps[index]);
        part.order.push_back(renumbered[index]);
    }
    return part;
}

RunData::Buffer& SequenceBuilder::holder(const std::string& name, const Place& place) const
{
    RunData::Buffer& own = m_data.buffer(name, place);
    const auto swapped = m_holders.find(own.spec.name);
    return swapped == m_holders.end() ? own : m_data.buffer(swapped->second);
}

Launch SequenceBuilder::launchStep(std::size_t slot)
{
    const LaunchSpec& spec = m_launches.at(slot);
    const Kernel& kernel = m_kernels[slot].kernel;
    Launch launch{m_kernels[slot].program, kernel.symbol, kernel.name, slot,
                  resolveShape(spec, m_data.names().scope(), kernel.resources, m_limits)};
    Scope scope = m_data.names().scope();
    if (!m_data.names().stated("local_size"))
        scope = scope.with("local_size", static_cast<std::int64_t>(product(launch.shape.local)));
    launch.cooperative = spec.cooperative;
    launch.cold = spec.cold || m_cold;
    if (spec.shared && factsOf(m_limits.backend).hasDynamicSharedMemory)
        launch.sharedBytes = evaluateCount(*spec.shared, scope, 0);
    std::uint64_t localBytes = launch.sharedBytes + kernel.resources.sharedBytes.value_or(0);
    for (const Parameter& parameter : kernel.parameters) {
        if (const auto* local =
                std::get_if<LocalArgument>(&launch.arguments.emplace_back(argument(parameter, spec, scope))))
            localBytes += std::min<std::uint64_t>(local->bytes, 1ULL << 53);
    }
    if (m_limits.localMemory > 0 && localBytes > m_limits.localMemory) {
        fail(Cause::Usage,
             concat("'", kernel.name, "' needs ", groupedText(localBytes), " bytes of ",
                    factsOf(m_limits.backend).sharedMemoryName, " memory for each group, but the device has ",
                    groupedText(m_limits.localMemory)),
             spec.shared ? spec.shared->place : spec.place);
    }
    if (m_results.size() == slot)
        describe(launch, scope);
    return launch;
}

/// A name gives the entry that it names, so that tables and arrays can be passed under another name.
const Value& SequenceBuilder::statedValue(const Value& bound) const
{
    const Value* stated = bound.text() ? m_data.names().stated(*bound.text()) : nullptr;
    const Setting* entry = stated && stated->text() ? namedEntry(m_spec.experiment, bound) : nullptr;
    return entry && !entry->value.text() ? entry->value : stated ? *stated : bound;
}

Argument SequenceBuilder::argument(const Parameter& parameter, const LaunchSpec& launch, const Scope& scope)
{
    const Value bound = boundValue(launch, parameter);
    const Value& value = statedValue(bound);
    if (parameter.type.name == tensorMapTypeName) {
        const Value& tensor = *findSetting(*value.table(), "tensor");
        ValueArgument map = tensorMapArgument(
            *value.table(), holder(tensor.text() ? *tensor.text() : "", tensor.place), scope);
        map.indirect = parameter.kind == Parameter::Kind::Buffer;
        return map;
    }
    if (isPointerTable(parameter) && value.list()) {
        std::vector<BufferArgument> pointers;
        for (const Value& item : *value.list())
            pointers.push_back(isNull(m_spec.experiment, item) ? BufferArgument() : pointerTo(item));
        return pointerTableArgument(pointers);
    }
    if (parameter.indexBytes > 0)
        return accessorArgument(parameter, holder(*bound.text()));
    if (parameter.type.form == Type::Form::Opaque &&
        (parameter.kind == Parameter::Kind::Scalar ||
         (parameter.kind == Parameter::Kind::Local && !launch.shared && parameter.type.name != "void")))
        fail(Cause::Usage,
             concat("the parameter '", parameter.name, "' has the type '", parameter.type.name,
                    "', which cannot be supported"),
             value.place);
    switch (parameter.kind) {
    case Parameter::Kind::Scalar: {
        Scope seeded = scope;
        seeded.seed = shortHash(bound.text() ? *bound.text() : parameter.name);
        // Through its name, a number has the value that every expression sees.
        const bool byName = value.text() && parameter.type.form == Type::Form::Scalar &&
                            parameter.type.enumerators.empty() && parameter.type.scalar != Scalar::UInt64;
        return valueArgument(byName ? Value{bound.content, value.place} : value, parameter.type, seeded);
    }
    case Parameter::Kind::Sampler:
        if (!value.table())
            fail(Cause::Usage, "a sampler is a table, as in { filter = \"linear\" }", value.place);
        refuseUnknownKeys(*value.table(), {"filter", "address", "normalized"}, "a sampler");
        return samplerOf(*value.table());
    case Parameter::Kind::Local: {
        const Value::Table keys = value.table() ? *value.table() : Value::Table{{"count", value}};
        refuseUnknownKeys(keys, {"count", "shape"}, "a local pointer");
        if (keys.empty())
            return LocalArgument{evaluateCount(launch.shared.value_or(value), scope)};
        std::vector<std::uint64_t> factors = {std::max<std::uint64_t>(parameter.type.size, 1)};
        for (const Value& size : keys[0].value.list() ? *keys[0].value.list() : Value::List{keys[0].value})
            factors.push_back(evaluateCount(size, scope));
        return LocalArgument{product(factors)};
    }
    default:
        if (isNull(m_spec.experiment, bound))
            return BufferArgument();
        BufferArgument pointer = pointerTo(bound);
        pointer.writes = !parameter.readOnly;
        return pointer;
    }
}

BufferArgument SequenceBuilder::pointerTo(const Value& name) const
{
    const std::optional<InnerPointer> inner = innerPointerOf(m_spec.experiment, name);
    const Value& target = inner ? inner->buffer : name;
    const std::string text = target.text() ? *target.text() : "";
    const RunData::Buffer& buffer = holder(text, target.place);
    const std::uint64_t offset = inner ? evaluateCount(inner->offset, m_data.names().scope(), 0) : 0;
    if (offset > buffer.count)
        fail(Cause::Usage,
             concat("the offset ", offset, " lies past the end of '", text, "', which has ",
                    counted(buffer.count, "element")),
             inner->offset.place);
    return {buffer.key, false, m_data.buffer(text).spec.sampler, offset * buffer.spec.type.size};
}

ValueArgument SequenceBuilder::valueArgument(const Value& value, const Type& type, const Scope& scope)
{
    PackedValue packed = packValue(value, type, scope);
    ValueArgument argument{std::move(packed.bytes)};
    for (const auto& [offset, name] : packed.pointers) {
        if (isNull(m_spec.experiment, name))
            continue;
        const BufferArgument pointer = pointerTo(name);
        argument.pointers.push_back({offset, pointer.buffer, pointer.start});
    }
    return argument;
}

Step SequenceBuilder::assignment(const Variable& variable)
{
    const std::string& name = variable.parameter.name;
    if (variable.count == 0)
        return Assignment{
            variable.program, variable.symbol,
            valueArgument(*m_data.names().stated(name), variable.parameter.type, m_data.names().scope())};
    const ByteSpan bytes = m_data.buffer(name).before->host().bytes();
    return Assignment{variable.program, variable.symbol, {{bytes.begin(), bytes.end()}}};
}

void SequenceBuilder::describe(const Launch& launch, const Scope& scope)
{
    const LaunchSpec& spec = m_launches[launch.slot];
    LaunchResult result{launch.name, launch.shape.global, launch.shape.local};
    result.resources = m_kernels[launch.slot].kernel.resources;
    result.flops = spec.flops ? toDouble(evaluate(*spec.flops, scope)) : 0;
    result.bytes = spec.bytes ? toDouble(evaluate(*spec.bytes, scope)) : 0;
    result.bytesEstimated = !spec.bytes;
    for (const Argument& argument : launch.arguments) {
        const auto* use = std::get_if<BufferArgument>(&argument);
        const auto buffer =
            std::ranges::find(m_data.buffers(), use ? use->buffer : "", &RunData::Buffer::key);
        // Each is touched once, and one that is both given and checked is read as well as written.
        if (buffer != m_data.buffers().end() && result.bytesEstimated)
            result.bytes +=
                static_cast<double>(buffer->bytes()) *
                (use->writes && buffer->spec.initial.value && buffer->spec.expected.value ? 2 : 1);
    }
    m_results.push_back(std::move(result));
}

} // namespace ks
