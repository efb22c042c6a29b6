#include "engine/client/jobs/capture/Replay.h"

#include "engine/client/jobs/run/Run.h"
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/buffers/Tolerance.h"
#include "engine/common/plan/VerdictText.h"

#include <cmath>
#include <cstring>

namespace ks {
namespace {

constexpr int usualReplays = 2, replaysOfUnsteady = 5;

struct Deviation {
    double error = 0, scale = 0; ///< The largest difference, and the largest expected value that differs.
};

Deviation deviationOf(ByteSpan expected, const std::vector<Bytes>& outputs, Scalar scalar)
{
    Deviation deviation;
    const std::size_t size = sizeOf(scalar);
    for (const Bytes& output : outputs) {
        for (std::size_t at = 0; at + size <= std::min(expected.size(), output.size()); at += size) {
            if (std::memcmp(&expected[at], &output[at], size) == 0)
                continue;
            const double wanted = loadDouble(scalar, &expected[at]),
                         error = std::abs(loadDouble(scalar, &output[at]) - wanted);
            if (!std::isfinite(error))
                return {HUGE_VAL, 0};
            deviation = {std::max(deviation.error, error), std::max(deviation.scale, std::abs(wanted))};
        }
    }
    return deviation;
}

/// Whether the same words are there in another order, as when work-items append with an atomic counter.
bool isReordered(ByteSpan expected, ByteSpan output)
{
    const auto sorted = [](ByteSpan bytes) {
        std::vector<std::uint32_t> words(bytes.size() / 4);
        std::memcpy(words.data(), bytes.data(), words.size() * 4);
        std::ranges::sort(words);
        return words;
    };
    return expected.size() % 4 == 0 && sorted(expected) == sorted(output);
}

bool differs(const BufferResult& buffer)
{
    return buffer.verdict && (buffer.verdict->mismatches > 0 || buffer.verdict->worstAbsolute > 0);
}

} // namespace

bool Replay::prove(const Target& target, const std::function<Draft(const Value::Table&)>& draftOf,
                   const Options& options, std::vector<std::string>& warnings, const std::stop_token& stop)
{
    const auto run = [&] {
        RunResult result =
            runExperiment(target, draftOf(args()), {.once = true, .timeout = options.timeout}, stop);
        if (result.error)
            fail(result.error->cause, "the replay failed: " + result.error->message);
        return result;
    };
    std::map<std::string, std::vector<Bytes>> outputs; // of the buffers that have differed
    RunResult result;
    for (int k = 0; k < (!outputs.empty() ? replaysOfUnsteady : options.mayRace ? usualReplays : 1); ++k) {
        result = run();
        for (const BufferResult& buffer : result.buffers) {
            if (differs(buffer) && k > 0 && !outputs.contains(buffer.name))
                outputs[buffer.name].push_back(contentOf(
                    *std::ranges::find(m_arguments.buffers, buffer.name, &CapturedBuffer::name), true));
            if (differs(buffer) || outputs.contains(buffer.name))
                outputs[buffer.name].push_back(readWholeBuffer(*target.machine, result, buffer.name, stop));
        }
    }
    for (CapturedBuffer& buffer : m_arguments.buffers) {
        if (const std::string warning =
                outputs.contains(buffer.name) ? settle(buffer, outputs[buffer.name], options.mayRace) : "";
            !warning.empty())
            warnings.push_back(warning);
    }
    if (!outputs.empty() && (result = run()).status != RunStatus::Ok)
        fail(Cause::Usage, "the replay differs from the program's launch: " + failureText(result));
    if (std::ranges::none_of(m_arguments.buffers, &CapturedBuffer::changed))
        warnings.emplace_back(
            "this launch changed no memory, so it verifies little; --launch chooses another");
    if (!result.guessed.empty())
        warnings.push_back("the replay had to guess " + result.guessed.front().name);
    return isVerified(result) && std::ranges::all_of(m_arguments.buffers, [&](const CapturedBuffer& buffer) {
               return !buffer.changed || bufferNamed(result, buffer.name).verdict;
           });
}

std::string Replay::settle(CapturedBuffer& buffer, const std::vector<Bytes>& outputs, bool mayRace)
{
    const Bytes expected = contentOf(buffer, true);
    const bool varies = std::ranges::any_of(
        outputs, [&](const Bytes& output) { return asText(output) != asText(outputs[0]); });
    if (!varies && !mayRace)
        return {};
    const std::vector<Column> columns = columnsOf(buffer.type);
    const bool isUniform =
        std::ranges::count(columns, columns.at(0).scalar, &Column::scalar) == std::ssize(columns);
    for (const Scalar scalar : buffer.isTyped ? std::vector{columns[0].scalar}
                                              : std::vector{Scalar::Float, Scalar::Half, Scalar::BFloat16}) {
        if (!isUniform || !isFloatingPoint(scalar) || expected.size() % sizeOf(scalar) != 0)
            continue;
        const auto [error, scale] = deviationOf(expected, outputs, scalar);
        if (error > scale * std::min(defaultTolerance(scalar) * (varies && buffer.isTyped ? 100 : 1), 0.05))
            continue;
        if (!buffer.isTyped)
            retype(buffer, scalar);
        putSetting(keysOf(buffer.name), "rtol", {shortestText(defaultTolerance(scalar))});
        putSetting(keysOf(buffer.name), "atol",
                   {shortestText(parseDouble(significantText(8 * error, 2)).value_or(8 * error))});
        return concat("'", buffer.name, "' differs from run to run by up to ", significantText(error),
                      ", so it has a tolerance");
    }
    if (!varies && !isReordered(expected, outputs[0]))
        return {};
    std::erase_if(keysOf(buffer.name), [](const Setting& key) { return key.name.starts_with("expect"); });
    return concat("'", buffer.name,
                  "' differs from run to run, through a race or the order of atomics, so it is not compared");
}

Bytes Replay::contentOf(const CapturedBuffer& buffer, bool after) const
{
    const capture::Memory& memory = m_launch.memories.at(buffer.memory);
    return m_recording.blob(after ? memory.after : memory.before, buffer.begin, buffer.end - buffer.begin);
}

void Replay::retype(CapturedBuffer& buffer, Scalar scalar)
{
    buffer.type = scalarType(scalar);
    const std::uint64_t count = (buffer.end - buffer.begin) / buffer.type.size;
    keysOf(buffer.name) = {
        {"type", {buffer.type.name}},
        {"count", {concat(count)}},
        {"file", {m_folder.addData(buffer.name, contentOf(buffer, false), buffer.type, {count})}},
        {"expect_file", {m_folder.addData(buffer.name, contentOf(buffer, true), buffer.type, {count})}}};
    for (const Setting& entry : m_arguments.args) {
        const Value* pool = entry.value.table() ? findSetting(*entry.value.table(), "buffer") : nullptr;
        if (!pool || *pool->text() != buffer.name)
            continue;
        const auto bytes =
            static_cast<std::uint64_t>(*parseInteger(*findSetting(*entry.value.table(), "offset")->text()));
        putSetting(keysOf(entry.name), "offset", {concat(bytes / buffer.type.size)});
    }
}

Value::Table& Replay::keysOf(const std::string& name)
{
    return std::get<Value::Table>(std::ranges::find(m_arguments.args, name, &Setting::name)->value.content);
}

} // namespace ks
