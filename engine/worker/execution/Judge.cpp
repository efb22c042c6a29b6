#include "engine/worker/execution/Judge.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/worker/arrays/DeviceVerify.h"

#include <algorithm>

namespace ks {
namespace {

std::string narrowingWarning(const BufferSpec& spec, const Comparison& comparison)
{
    const Mismatch& first = comparison.firstNarrowed;
    const std::vector<Column> columns = columnsOf(spec.type);
    const std::string_view type = nameOf(std::ranges::find(columns, first.field, &Column::name)->scalar);
    return concat("the expected value ", first.expected, " of ", spec.name, '[', first.index, ']',
                  first.field.empty() ? "" : ".", first.field, " does not fit '", type,
                  "', and matches only as ", first.actual,
                  comparison.narrowed > 1 ? concat(", like ", groupedText(comparison.narrowed - 1), " more")
                                          : "",
                  "; if that is no overflow, write ", type, "(…) around the expression");
}

/// Null if the host has the array.
DeviceArrays* holderOf(RunData& data, const Array& array)
{
    return array.isOnHost() ? nullptr : data.holdingDevice();
}

std::uint64_t nansAfter(RunData& data, const RunData::Buffer& buffer)
{
    DeviceArrays* device = holderOf(data, *buffer.after);
    return device ? countNansOnDevice(*device, buffer.spec.name, buffer.spec.type, buffer.after)
                  : countNans(buffer.view(*buffer.after));
}

Comparison compareOutput(RunData& data, const RunData::Buffer& buffer,
                         const RunData::Expectation& expectation)
{
    const Tolerance tolerance = data.tolerance(buffer);
    if (DeviceArrays* device = holderOf(data, *buffer.after)) {
        if (auto verdict = verifyOnDevice(*device, buffer.spec.name, buffer.spec.type, buffer.after,
                                          *expectation.values, tolerance))
            return {std::move(*verdict)};
    }
    return compareBuffers(buffer.view(*buffer.after, data.stop()),
                          {buffer.view(*expectation.values->array, data.stop()).data,
                           expectation.values->coverage, data.exactValues(buffer),
                           expectation.oracle == Oracle::Experiment},
                          tolerance);
}

/// Of several verdicts, the first that fails stands, or else the one that covers most.
void judgeBuffer(RunData& data, RunData::Buffer& buffer, const ReferenceOutputs& references,
                 Judgement& judgement)
{
    const BufferSpec& spec = buffer.spec;
    BufferResult result{spec.name,    spec.type,     buffer.count,
                        buffer.shape, spec.writable, !sameBytes(*buffer.before, *buffer.after)};
    result.intermediate = spec.intermediate;
    result.filledOnDevice = bool(buffer.before->recipe());
    result.nans = result.changed ? nansAfter(data, buffer) : 0;
    StoredBuffer stored{{spec.type, buffer.count, buffer.shape}, buffer.before, buffer.after};
    std::vector<RunData::Expectation> expectations = data.expectations(buffer);
    if (const auto reference = references.find(spec.name); reference != references.end())
        expectations.push_back({Oracle::Reference, reference->second});
    for (const RunData::Expectation& expectation : expectations) {
        Comparison comparison = compareOutput(data, buffer, expectation);
        comparison.verdict.oracle = expectation.oracle;
        comparison.verdict.poisoned *= buffer.poisoned;
        if (comparison.narrowed > 0)
            judgement.warnings.push_back(narrowingWarning(spec, comparison));
        if (const auto at = expectation.values->coverage.overflowAt)
            judgement.warnings.push_back(concat(
                "the expected value of '", spec.name, "' passes 64 bits at i = ", *at,
                ", and wraps; if that is no overflow, write long(…) or ulong(…) around the expression"));
        if (!result.verdict || comparison.verdict.mismatches > 0 || result.verdict->sampled)
            result.verdict = comparison.verdict;
        if (comparison.verdict.mismatches > 0) {
            const auto bits = std::make_shared<const Bytes>(std::move(comparison.mismatched));
            stored.contents.mismatched = *bits;
            stored.contents.expected = expectation.values->array->host().bytes();
            stored.contents.owners = {bits, expectation.values};
            judgement.holds = false;
            break;
        }
    }
    judgement.buffers.push_back(std::move(result));
    judgement.contents[spec.name] = std::make_shared<const StoredBuffer>(std::move(stored));
}

constexpr std::uint64_t uniformitySamples = 1024;

/// Whether 99% of a sample of the elements have one value. The step is prime, so that it hits every column.
bool isNearlyUniform(RunData& data, const RunData::Buffer& buffer, const ArrayPointer& array)
{
    constexpr std::uint64_t step = 2'654'435'761;
    const std::size_t size = buffer.spec.type.size;
    DeviceArrays* device = holderOf(data, *array);
    const ArrayPointer source =
        device ? sampleOnDevice(*device, buffer.spec.name, buffer.spec.type, array, uniformitySamples, step)
               : array;
    const ByteSpan bytes = source->host().bytes();
    std::map<std::string_view, std::uint64_t> counts;
    for (std::uint64_t k = 0; k < uniformitySamples; ++k) {
        if (++counts[asText(bytes.subspan((device ? k : k * step % buffer.count) * size, size))] >
            uniformitySamples * 99 / 100)
            return true;
    }
    return false;
}

/// With nothing expected, this is the only sign that a matrix is singular or a threshold out of range.
void warnOfUniformOutputs(RunData& data, Judgement& judgement)
{
    const auto isChecked = [](const BufferResult& result) { return result.verdict.has_value(); };
    const auto varies = [&](const BufferResult& result) {
        const RunData::Buffer& buffer = data.buffer(result.name);
        return buffer.count >= uniformitySamples && !isNearlyUniform(data, buffer, buffer.before);
    };
    if (!judgement.checks.empty() || std::ranges::any_of(judgement.buffers, isChecked) ||
        std::ranges::none_of(judgement.buffers, varies))
        return;
    for (const BufferResult& result : judgement.buffers) {
        const RunData::Buffer& buffer = data.buffer(result.name);
        if (result.changed && result.nans == 0 && buffer.count >= uniformitySamples &&
            isNearlyUniform(data, buffer, buffer.after))
            judgement.warnings.push_back(concat("'", result.name,
                                                "' has one value in nearly all elements, though the inputs "
                                                "vary; the arguments may not be what the kernel expects"));
    }
}

void warnOfData(RunData& data, const Experiment& experiment, Judgement& judgement)
{
    std::vector<std::string>& warnings = judgement.warnings;
    std::ranges::copy(data.doubts(), std::back_inserter(warnings));
    const bool anyChanged = std::ranges::any_of(judgement.buffers, &BufferResult::changed);
    const std::vector<std::string> reset = experiment.loop.value_or(LoopSpec()).reset;
    for (const BufferResult& buffer : judgement.buffers) {
        const bool isOutput = !anyChanged || (!data.buffer(buffer.name).spec.initial &&
                                              std::ranges::count(reset, buffer.name) == 0);
        if (buffer.writable && !buffer.changed && isOutput &&
            !(buffer.verdict && buffer.verdict->mismatches == 0))
            warnings.push_back(
                concat("'", buffer.name, "' was never written, or only with what it held before"));
        if (buffer.changed && !buffer.writable)
            warnings.push_back(concat("'", buffer.name, "' was written, though it is passed as const"));
        if (buffer.nans > 0)
            warnings.push_back(concat("'", buffer.name, "' holds ", groupedText(buffer.nans), " NaN"));
    }
}

} // namespace

Judgement judgeOutputs(RunData& data, const Experiment& experiment, const ReferenceOutputs& references)
{
    Judgement judgement;
    for (RunData::Buffer& buffer : data.buffers()) {
        if (!buffer.spec.scratch)
            judgeBuffer(data, buffer, references, judgement);
    }
    for (const Value& check : experiment.checks) {
        const double value = toDouble(evaluate(check, data.names().scope()));
        const bool holds = value < 0 || value > 0; // NaN is no proof
        judgement.checks.push_back({*check.text(), holds});
        judgement.holds = judgement.holds && holds;
    }
    warnOfData(data, experiment, judgement);
    warnOfUniformOutputs(data, judgement);
    return judgement;
}

} // namespace ks
