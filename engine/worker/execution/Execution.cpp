#include "engine/worker/execution/Execution.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/timing/Statistics.h"
#include "engine/worker/execution/FillPolicy.h"

#include <algorithm>
#include <numeric>

namespace ks {
namespace {

using Buffer = RunData::Buffer;

constexpr std::size_t maxOutput = 1 << 20;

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
      m_call(call),
      m_limit(call, request.timeout)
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

bool Execution::staysOnDevice(const Buffer& buffer)
{
    return m_data->holdingDevice() && buffer.spec.taken && !buffer.spec.scratch &&
           paysForKernels(buffer.values());
}

BufferLayout Execution::layoutOf(const Buffer& buffer)
{
    BufferLayout layout{buffer.key, buffer.spec.name, buffer.bytes()};
    if (staysOnDevice(buffer))
        layout.source = buffer.before->key();
    else if (!buffer.spec.scratch)
        layout.path = buffer.before->host(m_call.stop()).path();
    if (buffer.spec.isImage)
        layout.image = {{buffer.shape.rbegin(), buffer.shape.rend()},
                        buffer.spec.type.scalar,
                        buffer.spec.type.length,
                        buffer.spec.unitRange};
    return layout;
}

void Execution::prepare()
{
    for (std::vector<BuiltKernel>* kernels : {&m_spec.launches, &m_spec.references}) {
        for (BuiltKernel& built : *kernels)
            built.kernel = m_device.describe(built);
    }
    m_limit.begin(Activity::Filling);
    const Stopwatch filling;
    const DeviceLimits& limits = m_device.site().limits;
    m_data.emplace(m_spec, limits, m_stores, m_files, m_limit, m_device.arrays());
    m_data->fill(m_request);
    m_result.overheads.fill = filling.nanoseconds();
    m_builder.emplace(m_spec, false, *m_data, limits, m_request.cold).addPass();
    m_result.launches = m_builder->launches();
    for (const Buffer& buffer : m_data->buffers()) {
        if (buffer.spec.taken)
            m_device.add(layoutOf(buffer), buffer.before);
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
    m_outputs = collectOutputs(false);
    m_sequence = m_builder->sequence();
    m_sequence.changes.emplace();
    for (Buffer& buffer : m_data->buffers()) {
        if (m_outputs.at(buffer.spec.name) != buffer.before)
            m_sequence.changes->push_back(buffer.key);
    }
    // The device would not restore a const buffer for the next run, unless it hears that it has changed.
    if (std::ranges::any_of(m_data->buffers(), [&](const Buffer& buffer) {
            return !buffer.spec.writable && m_outputs.at(buffer.spec.name) != buffer.before;
        }))
        m_device.perform(
            {.sequence = {.steps = m_sequence.steps, .changes = m_sequence.changes}, .restore = false});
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
    Timing time = std::exchange(m_result.time, {}); // a run that cannot be judged has none
    take(judge(m_outputs));
    m_result.time = std::move(time);
    m_result.overheads.verify = verifying.nanoseconds();
}

std::vector<double> Execution::runLoop(SequenceBuilder& builder)
{
    m_limit.restart();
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
        m_limit.restart();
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
            buffer->spec.taken ? std::make_shared<Array>(std::make_shared<SharedMemory>(buffer->bytes()))
                               : buffer->before;
        if (buffer->spec.taken)
            request.downloads[buffer->key] = outputs[buffer->spec.name]->host().path();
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

    refuseDamage(performed);
    return performed;
}

void Execution::refuseDamage(const Performed& performed)
{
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
}

/// A buffer that did not change is given as its first contents.
Execution::Outputs Execution::collectOutputs(bool forReference)
{
    std::vector<Buffer*> read, staying;
    for (Buffer& buffer : m_data->buffers()) {
        if (forReference ? buffer.spec.writableByReference : buffer.readBack)
            (staysOnDevice(buffer) ? staying : read).push_back(&buffer);
    }
    Outputs outputs;
    if (!read.empty() || m_device.hasUncheckedGuards())
        perform({}, false, read, outputs);
    const Stopwatch copying;
    std::vector<BufferLayout> layouts;
    for (const Buffer* buffer : staying)
        layouts.push_back(layoutOf(*buffer));
    const auto digests =
        m_data->holdingDevice() ? m_device.arrays()->digestsIfIntact(layouts) : std::vector<std::uint64_t>();
    if (!digests) {
        m_device.process().replace();
        fail(Cause::Fault, "the kernel wrote far out of bounds, into memory that is not one of its buffers");
    }
    for (std::size_t k = 0; k < staying.size(); ++k) {
        const std::string& name = staying[k]->spec.name;
        std::vector<ArrayPointer> known = {staying[k]->before};
        if (m_outputs.contains(name))
            known.push_back(m_outputs.at(name));
        outputs[name] = m_device.arrays()->copyOf(layouts[k], digests->at(k), known);
    }
    m_result.overheads.download += staying.empty() ? 0 : copying.nanoseconds();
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
            identity.empty() ? nullptr : m_data->findValues(identity + name);
        if (!array && !outputs) {
            try {
                runLoop(builder);
            } catch (const Failure& failure) {
                fail(failure.error().cause, "in the reference, " + failure.error().message,
                     failure.error().place);
            }
            outputs = collectOutputs(true);
        }
        if (!array)
            array = m_data->keepValues(identity + name, {outputs->at(builder.holder(name).spec.name)});
    }
    if (m_referenceOutputs.empty())
        fail(Cause::Usage,
             "the reference writes no buffer that the launches write, so there is nothing to compare",
             m_spec.experiment.references.at(0).place);
    if (m_spec.experiment.loop)
        m_data->names().setIteration(0);
}

Judgement Execution::judge(const Outputs& outputs)
{
    std::uint64_t bytes = 0;
    for (Buffer& buffer : m_data->buffers()) {
        buffer.after = outputs.at(m_builder->holder(buffer.spec.name).spec.name);
        bytes += buffer.bytes();
    }
    m_limit.begin(Activity::Verifying, bytes);
    return judgeOutputs(*m_data, m_spec.experiment, m_referenceOutputs);
}

void Execution::take(Judgement judgement)
{
    m_result.status = judgement.holds ? RunStatus::Ok : RunStatus::Mismatch;
    m_result.buffers = std::move(judgement.buffers);
    m_result.checks = std::move(judgement.checks);
    m_contents = std::move(judgement.contents);
    for (std::string& warning : judgement.warnings) {
        if (std::ranges::count(m_result.warnings, warning) == 0)
            m_result.warnings.push_back(std::move(warning));
    }
}

void Execution::keepStarts() const
{
    for (const auto& [name, stored] : m_contents) {
        for (const ArrayPointer& array : {stored->before, stored->after}) {
            if (!array->isOnHost())
                array->keepStart();
        }
    }
}

void Execution::judgeAgain()
{
    const Overheads first = m_result.overheads;
    const Outputs again = collectOutputs(false);
    m_result.overheads = first;
    if (std::ranges::all_of(
            again, [&](const auto& entry) { return sameBytes(*entry.second, *m_outputs.at(entry.first)); }))
        return;
    if (m_result.status == RunStatus::Ok) {
        if (Judgement later = judge(again); !later.holds) {
            take(std::move(later));
            m_result.warnings.emplace_back(
                "the first execution was right and a later one on the same input is wrong, which points to a "
                "race; the values shown are the later one's");
        }
    }
    noteDifferences(again);
}

void Execution::noteDifferences(const Outputs& again)
{
    for (BufferResult& result : m_result.buffers) {
        const Buffer& buffer = m_builder->holder(result.name);
        const Array &now = *again.at(buffer.spec.name), &then = *m_outputs.at(buffer.spec.name);
        if (result.varies || sameBytes(now, then))
            continue;
        const BufferView later = buffer.view(now, m_call.stop()), earlier = buffer.view(then, m_call.stop());
        const Verdict verdict = compareBuffers(later, {earlier.data}, {0.0}).verdict;
        if (verdict.mismatches == 0)
            continue;
        result.varies =
            compareBuffers(later, {earlier.data}, m_data->tolerance(buffer)).verdict.mismatches > 0;
        if (m_unsteady.insert(result.name).second)
            m_result.warnings.push_back(concat("two executions on the same input differ in ",
                                               counted(verdict.mismatches, "value"), " of '", result.name,
                                               "', by up to ", significantText(verdict.worstAbsolute),
                                               ": a race, or atomics whose order varies"));
    }
}

void Execution::repeat(int times, double seconds)
{
    const Stopwatch watch;
    bool isJudged = true;
    for (int k = 0; k < times && m_result.status == RunStatus::Ok && (k == 0 || watch.seconds() < seconds);
         ++k) {
        m_call.checkStop();
        refuseDamage(m_device.perform({.sequence = m_sequence}));
        isJudged = !holdsFirstOutputs();
        if (isJudged)
            judgeAgain();
    }
    if (!isJudged)
        judgeAgain(); // which also finds a write into the arrays
}

/// Compares digests on the device, so it is false if any output is read back to the host.
bool Execution::holdsFirstOutputs()
{
    std::vector<BufferLayout> layouts;
    std::vector<std::uint64_t> first;
    for (const Buffer& buffer : m_data->buffers()) {
        if (!buffer.readBack)
            continue;
        if (!staysOnDevice(buffer))
            return false;
        layouts.push_back(layoutOf(buffer));
        first.push_back(m_outputs.at(buffer.spec.name)->digest());
    }
    return !layouts.empty() && m_device.arrays()->digests(layouts) == first;
}

} // namespace ks
