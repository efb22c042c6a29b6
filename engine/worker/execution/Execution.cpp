#include "engine/worker/execution/Execution.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace ks {
namespace {

using Buffer = RunData::Buffer;

constexpr std::size_t maxOutput = 1 << 20;

BufferLayout layoutOf(const Buffer& buffer)
{
    BufferLayout layout{buffer.key, buffer.spec.name, buffer.bytes(),
                        buffer.spec.scratch ? "" : buffer.before->path()};
    if (buffer.spec.isImage)
        layout.image = {{buffer.shape.rbegin(), buffer.shape.rend()},
                        buffer.spec.type.scalar,
                        buffer.spec.type.length,
                        buffer.spec.unitRange};
    return layout;
}

bool sameBytes(const SharedMemory& a, const SharedMemory& b)
{
    return &a == &b || std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

std::string describeDamage(const Damage& damage, const Buffer& buffer)
{
    const auto size = static_cast<std::int64_t>(buffer.spec.type.size),
               count = static_cast<std::int64_t>(buffer.count);
    const auto element = [&](std::int64_t byte) { return (byte < 0 ? byte - size + 1 : byte) / size; };
    const std::int64_t first = element(damage.first), last = element(damage.last);
    return concat("the kernel wrote out of bounds, ", first == last ? "" : "up to ",
                  counted(static_cast<std::uint64_t>(first < 0 ? -first : last - count + 1), "element"),
                  first < 0 ? " before the start of '" : " past the end of '", buffer.spec.name,
                  "': ", first == last ? concat("index ", first) : concat("indices ", first, " to ", last),
                  " of ", count);
}

/// CUDA prints "file:line: function: block: […], thread: […] Assertion `…` failed."
std::optional<Diagnostic> failedAssertion(const std::string& errors)
{
    for (const std::string& line : split(errors, '\n')) {
        const std::size_t block = line.find("block: [");
        if (block == std::string::npos || !contains(line, "Assertion"))
            continue;
        const std::string file = compiledName(fileNumberIn(line).value_or(0));
        const std::size_t at = line.find(file + ':');
        const auto number =
            at == std::string::npos ? std::nullopt : parseInteger(split(line.substr(at), ':').at(1));
        return Diagnostic{Severity::Error, {file, static_cast<int>(number.value_or(0))}, line.substr(block)};
    }
    return std::nullopt;
}

} // namespace

Execution::Execution(RunSpec spec, const Execute& request, DeviceLease& device, DataStores& stores,
                     const DataFiles& files, Call& call)
    : m_spec(std::move(spec)),
      m_request(request),
      m_device(device),
      m_stores(stores),
      m_files(files),
      m_call(call)
{
}

void Execution::attempt(const std::function<void()>& action)
{
    if (m_result.error)
        return;
    try {
        action();
    } catch (const std::exception&) {
        m_result.error = currentError();
        m_result.status = statusOf(m_result.error->cause);
        if (const auto assertion = m_result.status == RunStatus::Fault
                                       ? failedAssertion(m_device.process().errors())
                                       : std::nullopt) {
            m_result.diagnostics.push_back(*assertion);
            m_result.error->message += ": " + assertion->message;
        }
    }
}

void Execution::prepare()
{
    for (std::vector<BuiltKernel>* kernels : {&m_spec.launches, &m_spec.references}) {
        for (BuiltKernel& built : *kernels)
            built.kernel = m_device.describe(built);
    }
    m_call.enter({.name = "filling", .activity = Activity::Filling});
    const Stopwatch filling;
    const DeviceLimits& limits = m_device.site().limits;
    m_data.emplace(m_spec, limits, m_stores, m_files, [this] { m_call.checkStop(); });
    m_data->fill();
    m_result.overheads.fill = filling.nanoseconds();
    m_builder.emplace(m_spec, false, *m_data, limits, m_request.cold).addPass();
    m_result.launches = m_builder->launches();
    for (const Buffer& buffer : m_data->buffers()) {
        if (buffer.spec.taken)
            m_device.add(layoutOf(buffer));
    }
}

void Execution::execute()
{
    m_call.enter({.name = "running", .activity = Activity::Running});
    const double uploaded = m_device.stage();
    if (!m_spec.references.empty())
        runReference();
    m_result.output.clear();
    m_result.overheads.upload = uploaded;
    m_result.overheads.download = 0;

    const std::vector<double> times = runLoop(*m_builder);
    m_outputs = download(&BufferSpec::writable);
    m_sequence = m_builder->sequence();
    m_sequence.changes.emplace();
    for (Buffer& buffer : m_data->buffers()) {
        buffer.after = m_outputs.at(m_builder->holder(buffer.spec.name).spec.name);
        if (m_outputs.at(buffer.spec.name) != buffer.before)
            m_sequence.changes->push_back(buffer.key);
    }
    const auto once = [](double time) {
        return summarize(std::isnan(time) ? std::vector<double>() : std::vector{time}, Timing::Ending::Once);
    };
    for (std::size_t slot = 0; slot < times.size(); ++slot) {
        LaunchResult& launch = m_result.launches[slot];
        launch.passes = m_builder->passes();
        launch.bytes *= static_cast<double>(launch.passes);
        launch.flops *= static_cast<double>(launch.passes);
        launch.time = once(times[slot]);
    }
    m_result.time = once(std::reduce(times.begin(), times.end()));
    m_result.method = "one plain execution, with no warm-up";

    const Stopwatch verifying;
    for (Buffer& buffer : m_data->buffers())
        judge(buffer);
    for (const Value& check : m_spec.experiment.checks) {
        const bool holds = toDouble(evaluate(check, m_data->names().scope())) != 0;
        m_result.checks.push_back({*check.text(), holds});
        m_result.status = holds ? m_result.status : RunStatus::Mismatch;
    }
    m_result.overheads.verify = verifying.nanoseconds();
    warnOfData();
}

std::vector<double> Execution::runLoop(SequenceBuilder& builder)
{
    const LoopSpec loop = m_spec.experiment.loop.value_or(LoopSpec());
    const std::uint64_t count = loop.count       ? evaluateCount(*loop.count, m_data->names().scope())
                                : loop.condition ? UINT64_MAX
                                                 : 1;
    while (!loop.condition && builder.passes() < count)
        builder.addPass();

    std::vector<double> times(builder.sequence().slotCount);
    std::optional<Stopwatch> watch; // from the end of the first pass, which may have had to compile
    for (std::size_t done = 0;; builder.addPass()) {
        Outputs none;
        const Performed performed = perform(builder.tail(done), done == 0, {}, none);
        done = builder.sequence().order.size();
        std::ranges::transform(times, performed.times, times.begin(), std::plus());
        if (builder.passes() >= count || !goesOn(*loop.condition, builder))
            return times;
        if ((watch ? *watch : watch.emplace()).seconds() > m_request.timeout)
            fail(Cause::Timeout,
                 concat("the time limit of ", m_request.timeout, " s passed, and after ", builder.passes(),
                        " passes the loop's condition still holds"),
                 loop.condition->place);
    }
}

/// In a loop's condition, a buffer's name means what it holds now, with or without after().
bool Execution::goesOn(const Value& condition, SequenceBuilder& builder)
{
    const Expression expression = expressionOf(condition);
    std::vector<Buffer*> wanted;
    for (const bool after : {false, true}) {
        for (const std::string& name : expression.buffers(after))
            wanted.push_back(&builder.holder(name, condition.place));
    }
    Outputs now;
    perform({}, false, wanted, now);
    Scope scope = m_data->names().scope().with("iteration", static_cast<std::int64_t>(builder.passes() - 1));
    scope.buffer = [&](const std::string& name, bool) {
        return builder.holder(name).view(*now.at(builder.holder(name).spec.name));
    };
    return toDouble(evaluate(condition, scope)) != 0;
}

Performed Execution::perform(Sequence steps, bool restore, const std::vector<Buffer*>& wanted,
                             Outputs& outputs)
{
    Perform request{.sequence = std::move(steps), .restore = restore};
    for (const Buffer* buffer : wanted) {
        outputs[buffer->spec.name] =
            buffer->spec.taken ? std::make_shared<SharedMemory>(buffer->bytes()) : buffer->before;
        if (buffer->spec.taken)
            request.downloads[buffer->key] = outputs[buffer->spec.name]->path();
    }
    const bool launches = !request.sequence.order.empty();
    const auto takeOutput = [&] {
        if (launches && m_result.output.size() < maxOutput)
            m_result.output += m_device.process().output();
    };
    Performed performed;
    try {
        performed = m_device.perform(std::move(request));
    } catch (const Failure&) {
        takeOutput();
        throw;
    }
    takeOutput();
    m_result.overheads.upload += performed.restoreTime;
    m_result.overheads.download += performed.downloadTime;

    std::vector<std::string> damage;
    for (const Damage& found : performed.damage) {
        if (const auto buffer = std::ranges::find(m_data->buffers(), found.buffer, &Buffer::key);
            buffer != m_data->buffers().end())
            damage.push_back(describeDamage(found, *buffer));
    }
    if (!performed.damage.empty()) {
        m_device.process().replace(); // whatever lay beyond the guard zone may be overwritten too
        fail(Cause::Fault, damage.empty() ? "the kernel wrote out of bounds" : join(damage, "; "));
    }
    return performed;
}

/// A buffer that did not change is given as its first contents.
Execution::Outputs Execution::download(bool BufferSpec::* writable)
{
    std::vector<Buffer*> wanted;
    for (Buffer& buffer : m_data->buffers()) {
        if (buffer.spec.*writable)
            wanted.push_back(&buffer);
    }
    Outputs outputs;
    perform({}, false, wanted, outputs);
    for (const Buffer& buffer : m_data->buffers()) {
        auto& output = outputs[buffer.spec.name];
        if (!output || sameBytes(*output, *buffer.before))
            output = buffer.before;
    }
    return outputs;
}

void Execution::runReference()
{
    SequenceBuilder builder(m_spec, true, *m_data, m_device.site().limits, false);
    builder.addPass();
    // Its steps name every input by content, so the configurations of a tuning can share its outputs.
    const Message steps = pack(Message::Kind::Event, builder.sequence());
    const std::string identity =
        m_spec.experiment.loop ? "" : contentHash(concat(jsonText(steps.body, -1), asText(steps.payload)));
    std::optional<Outputs> outputs;
    for (const Buffer& buffer : m_data->buffers()) {
        const std::string& name = buffer.spec.name;
        if (!buffer.spec.writableByReference || !buffer.spec.writable)
            continue;
        auto& array = m_referenceOutputs[name] =
            identity.empty() ? nullptr : m_stores.arrays.find(identity + name);
        if (!array && !outputs) {
            try {
                runLoop(builder);
            } catch (const Failure& failure) {
                fail(failure.error().cause, "in the reference, " + failure.error().message,
                     failure.error().place);
            }
            outputs = download(&BufferSpec::writableByReference);
        }
        if (!array)
            array = m_stores.keep(identity + name, {outputs->at(builder.holder(name).spec.name)});
    }
    if (m_referenceOutputs.empty())
        fail(Cause::Usage,
             "the reference writes no buffer that the launches write, so there is nothing to compare",
             m_spec.experiment.references.at(0).place);
    if (m_spec.experiment.loop)
        m_data->names().setIteration(0);
}

void Execution::judge(Buffer& buffer)
{
    const BufferSpec& spec = buffer.spec;
    if (spec.scratch)
        return;
    BufferResult result{spec.name,    spec.type,     buffer.count,
                        buffer.shape, spec.writable, !sameBytes(*buffer.before, *buffer.after)};
    result.nans = result.changed ? countNans(buffer.view(*buffer.after)) : 0;
    BufferContents contents{spec.type,
                            buffer.count,
                            buffer.shape,
                            buffer.before->bytes(),
                            buffer.after->bytes(),
                            {},
                            {},
                            {buffer.before, buffer.after}};
    std::shared_ptr<const HostArray> expected = m_data->expectation(buffer);
    if (!expected)
        expected = m_referenceOutputs[spec.name];
    if (expected) {
        Comparison comparison = compareBuffers(buffer.view(*buffer.after), expected->memory->bytes().data(),
                                               expected->coverage, m_data->tolerance(buffer));
        result.verdict = comparison.verdict;
        if (comparison.verdict.mismatches > 0) {
            const auto bits = std::make_shared<const Bytes>(std::move(comparison.mismatched));
            contents.mismatched = *bits;
            contents.expected = expected->memory->bytes();
            contents.owners.insert(contents.owners.end(), {bits, expected});
            m_result.status = RunStatus::Mismatch;
        }
    }
    m_result.buffers.push_back(std::move(result));
    m_contents[spec.name] = std::make_shared<const BufferContents>(std::move(contents));
}

void Execution::warnOfData()
{
    std::ranges::copy(m_data->doubts(), std::back_inserter(m_result.warnings));
    const bool anyChanged = std::ranges::any_of(m_result.buffers, &BufferResult::changed);
    for (const BufferResult& buffer : m_result.buffers) {
        const BufferSpec& spec = m_data->buffer(buffer.name).spec;
        const std::vector<std::string> reset = m_spec.experiment.loop.value_or(LoopSpec()).reset;
        const bool isOutput = !anyChanged || (!spec.initial && std::ranges::count(reset, buffer.name) == 0);
        if (buffer.writable && !buffer.changed && isOutput &&
            !(buffer.verdict && buffer.verdict->mismatches == 0))
            m_result.warnings.push_back(
                concat("'", buffer.name, "' was never written, or only with what it held before"));
        if (buffer.nans > 0)
            m_result.warnings.push_back(
                concat("'", buffer.name, "' holds ", groupedText(buffer.nans), " NaN"));
    }
}

void Execution::compareWithFirst()
{
    const Overheads first = m_result.overheads;
    const Outputs again = download(&BufferSpec::writable);
    m_result.overheads = first;
    for (const Buffer& buffer : m_data->buffers()) {
        const SharedMemory &now = *again.at(buffer.spec.name), &then = *m_outputs.at(buffer.spec.name);
        const Verdict verdict =
            sameBytes(now, then) ? Verdict()
                                 : compareBuffers(buffer.view(now), then.bytes().data(), {}, {0.0}).verdict;
        if (verdict.mismatches > 0) {
            m_result.warnings.push_back(
                concat("two executions on the same input differ in ", counted(verdict.mismatches, "value"),
                       " of '", buffer.spec.name, "', by up to ", significantText(verdict.worstAbsolute),
                       ": a race, or atomics whose order varies"));
        }
    }
}

} // namespace ks
