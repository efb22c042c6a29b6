#include "engine/client/jobs/trace/Tracing.h"

#include "engine/client/instrument/TraceReader.h"
#include "engine/client/jobs/trace/ElementName.h"
#include "engine/client/jobs/trace/TraceSession.h"
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>

namespace ks {
namespace {

/// Most records are short, and a log costs time by its size.
constexpr std::uint64_t firstCapacity = 1 << 14, maxCapacity = 1 << 22;
constexpr std::size_t namedWriters = 8;

Error traceError()
{
    Error error = currentError();
    if (error.cause == Cause::Fault)
        error.message.insert(0, "the device lost the record, since the traced kernel faulted too: ");
    return error;
}

class TraceAnswerer {
public:
    explicit TraceAnswerer(const TraceSession& session) : m_session(session), m_plain(session.plain()) {}

    Trace operator()(const ItemQuestion& question) const
    {
        WorkItem item{.launch = launchNamed(question.launch), .iteration = question.iteration};
        if (question.id.size() > item.id.size())
            fail(Cause::Usage, "a work-item's id has one to three numbers");
        std::ranges::transform(question.id, item.id.begin(),
                               [](std::int64_t id) { return static_cast<std::uint64_t>(id); });
        const std::vector<std::uint64_t>& local = m_plain.launches[item.launch].local;
        for (std::size_t axis = 0; axis < std::min(question.group.size(), local.size()); ++axis)
            item.id.at(axis) += static_cast<std::uint64_t>(question.group[axis]) * local[axis];
        return record(item);
    }

    Trace operator()(const WriterQuestion& question) const
    {
        const ElementName name = parseElementName(question.element);
        if (m_session.isOnlyWrittenImage(name.buffer))
            return pixelWriter(name, question.element);
        const std::size_t holder = m_session.holderOf(name.buffer, m_plain.launches[0].passes - 1);
        const Type& type = m_session.buffers()[holder].type;
        const auto buffer = std::ranges::find(m_plain.buffers, name.buffer, &BufferResult::name);
        const bool isKnown = buffer != m_plain.buffers.end();
        const ByteRange range = bytesOf(name, type, isKnown ? buffer->shape : std::vector<std::uint64_t>());
        if (isKnown && static_cast<std::uint64_t>(range.offset) >= buffer->count * type.size) {
            const bool countsComponents = name.field.empty() && type.form == Type::Form::Vector;
            fail(Cause::Usage,
                 concat("there is no ", question.element, "; the indices of '", name.buffer,
                        "' run from 0 to ", buffer->count * (countsComponents ? type.length : 1) - 1));
        }
        TraceSettings settings{};
        settings[tracelog::WatchedBuffer] = holder + 1;
        return followWriter(settings, range, question.element, false);
    }

    Trace operator()(const OriginQuestion& question) const
    {
        TraceSettings settings = m_session.settingsFor(question.reader);
        settings[question.array.space == AddressSpace::Global ? tracelog::WatchedBuffer
                                                              : tracelog::WatchedArray] =
            question.array.source + 1;
        settings[tracelog::WatchedSpace] = static_cast<std::uint64_t>(question.array.space);
        // An update is its own latest writer, so the watch ends at the record before it.
        settings[tracelog::StopAt] = question.record;
        return followWriter(settings, {static_cast<std::int64_t>(question.offset), question.size},
                            question.name, true);
    }

    Trace operator()(const FailureQuestion&) const
    {
        for (const BufferResult& buffer : m_plain.buffers) {
            if (!buffer.verdict || buffer.verdict->first.empty())
                continue;
            const Mismatch& wrong = buffer.verdict->first[0];
            const bool hasFields = buffer.type.form > Type::Form::Vector && !wrong.field.empty();
            const std::string element =
                concat(buffer.name, '[', wrong.index, ']', hasFields ? '.' + wrong.field : "");
            Trace trace = (*this)(WriterQuestion{element});
            trace.answer.insert(
                0, concat(element, " is ", wrong.actual, " and should be ", wrong.expected, ". "));
            return trace;
        }
        if (!m_session.hasFaulted())
            fail(
                Cause::Usage,
                "no value is known to be wrong; choose a work-item with --item, or an element with --writes");
        const LoggedRun logged = m_session.execute({}, 0);
        if (logged.log[tracelog::WildAccesses] == 0)
            fail(Cause::Usage, "the fault did not come again with probes; choose a work-item by its id");
        Trace trace = record(m_session.writerAt(LogWords(logged.log).subspan(tracelog::wildAt)).item);
        const auto wild = std::ranges::find(trace.values, true, &TraceValue::isWild);
        if (wild != trace.values.end()) {
            trace.focus = wild->step;
            trace.answer = concat(
                "Work-item ", nameOf(trace.item), trace.isLoad(*wild) ? " reads " : " writes ",
                trace.nameOf(*wild), ", which is out of bounds; there ",
                logged.log[tracelog::WildAccesses] == 1
                    ? "is no other such access."
                    : concat("are ", groupedText(logged.log[tracelog::WildAccesses]), " such accesses."));
        }
        return trace;
    }

private:
    Trace pixelWriter(const ElementName& name, const std::string& text) const
    {
        const BufferResult& image = bufferNamed(m_plain, name.buffer);
        std::uint64_t index = static_cast<std::uint64_t>(bytesOf(name, image.type, image.shape).offset) /
                              image.type.size,
                      address = 0;
        if (index >= image.count)
            fail(Cause::Usage, concat("there is no ", text, "; the shape of '", name.buffer, "' is [",
                                      join(image.shape, ", "), ']'));
        for (std::size_t axis = 0; axis < image.shape.size(); ++axis) {
            const std::uint64_t extent = image.shape[image.shape.size() - 1 - axis];
            address |= index % extent << axis * tracelog::coordinateBits;
            index /= extent;
        }
        TraceSettings settings{};
        settings[tracelog::WatchedSpace] = static_cast<std::uint64_t>(AddressSpace::Image);
        return followWriter(settings, {static_cast<std::int64_t>(address), 1}, text, false);
    }

    static bool isWatchedWrite(const Trace& trace, const TraceValue& value, const TraceSettings& settings)
    {
        const auto space = static_cast<AddressSpace>(settings[tracelog::WatchedSpace]);
        const auto offset = static_cast<std::int64_t>(settings[tracelog::WatchedOffset]);
        if (space == AddressSpace::Image || value.array < 0)
            return space == AddressSpace::Image && trace.probes[value.probe].space == space &&
                   value.offset == offset;
        const TracedArray& array = trace.arrays[static_cast<std::size_t>(value.array)];
        return !trace.isLoad(value) && array.space == space &&
               array.source + 1 == settings[tracelog::WatchedBuffer] + settings[tracelog::WatchedArray] &&
               value.offset < offset + static_cast<std::int64_t>(settings[tracelog::WatchedSize]) &&
               offset < value.offset + value.size;
    }

    std::size_t launchNamed(const std::string& name) const
    {
        const std::vector<LaunchResult>& launches = m_plain.launches;
        std::vector<std::string> choices;
        for (std::size_t k = 0; k < launches.size(); ++k) {
            if (name.empty() || name == launches[k].kernel || name == concat(k + 1))
                return k;
            choices.push_back(concat(k + 1, " (", launches[k].kernel, ')'));
        }
        fail(Cause::Usage, concat("there is no launch '", name, "'; choose among ", join(choices, ", ")));
    }

    std::string nameOf(const WorkItem& item) const
    {
        return describe(item.id, m_plain.launches[item.launch].global.size());
    }

    std::string launchText(const WorkItem& item) const
    {
        const LaunchResult& launch = m_plain.launches[item.launch];
        return concat(m_plain.launches.size() > 1
                          ? concat(" of launch ", item.launch + 1, " (", launch.kernel, ')')
                          : "",
                      launch.passes > 1 ? concat(" in iteration ", item.iteration) : "");
    }

    Trace record(const WorkItem& item) const
    {
        TraceSettings settings = m_session.settingsFor(item);
        LoggedRun logged;
        for (std::uint64_t capacity = firstCapacity; capacity > settings[tracelog::Capacity];) {
            settings[tracelog::Capacity] = capacity;
            logged = m_session.execute(settings, 2 * capacity, true);
            capacity = std::bit_ceil(std::min(logged.log[tracelog::Records], maxCapacity));
        }
        Trace trace = m_session.emptyTrace(item, logged.log);
        readRecords(trace, LogWords(logged.log).last(2 * settings[tracelog::Capacity]),
                    logged.log[tracelog::Records]);
        trace.verified = logged.compared && logged.difference.empty();
        if (!logged.difference.empty())
            trace.notes.push_back(concat("the traced run's output differs from the plain run's in ",
                                         logged.difference,
                                         ", which points to a race, or to atomics whose order matters"));
        if (trace.gap)
            trace.notes.push_back(concat("the record keeps its first ", groupedText(*trace.gap),
                                         " steps and its last ", groupedText(trace.steps.size() - *trace.gap),
                                         ", and leaves out those between"));
        if (logged.log[tracelog::WildAccesses] > 0)
            trace.notes.emplace_back(
                "accesses outside all buffers were not carried out, so that the record survives");
        if (!trace.skipped.empty())
            trace.notes.push_back(
                concat(counted(trace.skipped.size(), "line"),
                       " could not be instrumented, and what is assigned there is not shown"));
        return trace;
    }

    /// Those of the last launch that wrote, the latest last.
    std::vector<Writer> writersIn(LogWords log) const
    {
        const std::uint64_t count = log[tracelog::Writes];
        std::vector<Writer> writers;
        for (std::uint64_t k = count - std::min(count, tracelog::maxWriters); k < count; ++k) {
            Writer writer = m_session.writerAt(
                log.subspan(tracelog::writersAt + k % tracelog::maxWriters * tracelog::writerWords));
            std::erase_if(writers, [&](const Writer& other) {
                writer.writes += other.item == writer.item ? other.writes : 0;
                return other.item == writer.item || other.item.launch != writer.item.launch ||
                       other.item.iteration != writer.item.iteration;
            });
            writers.push_back(std::move(writer));
        }
        return writers;
    }

    Trace followWriter(TraceSettings settings, const ByteRange& range, const std::string& name,
                       bool takesLatest) const
    {
        settings[tracelog::WatchedOffset] = static_cast<std::uint64_t>(range.offset);
        settings[tracelog::WatchedSize] = range.size;
        const LoggedRun logged = m_session.execute(settings, 0);
        std::vector<Writer> writers = writersIn(logged.log);
        if (writers.empty()) {
            const ProbedProgram& probed = m_session.probed();
            return {.answer = concat("No work-item wrote ", name, takesLatest ? " before it was read" : "",
                                     probed.skipped.empty() && probed.opaqueCalls.empty()
                                         ? "; it keeps its first contents."
                                         : ", unless in code that has no probes.")};
        }
        if (writers.size() > 1 && !takesLatest)
            return severalWriters(std::move(writers), name,
                                  logged.log[tracelog::Writes] > tracelog::maxWriters);
        const Writer& writer = writers.back();
        Trace trace = record(writer.item);
        trace.writers = {writer};
        trace.answer = concat("Work-item ", nameOf(writer.item), launchText(writer.item), " wrote ", name,
                              " at line ", writer.place.line, '.');
        for (std::uint64_t writes = 0; const TraceValue& value : trace.values) {
            if (isWatchedWrite(trace, value, settings) && (!takesLatest || ++writes <= writer.writes))
                trace.focus = value.step;
        }
        return trace;
    }

    Trace severalWriters(std::vector<Writer> writers, const std::string& name, bool hasMore) const
    {
        std::ranges::sort(writers, {}, [](const Writer& writer) {
            return std::tuple(writer.item.id[2], writer.item.id[1], writer.item.id[0]);
        });
        std::vector<std::string> ids;
        for (const Writer& writer : std::span(writers).first(std::min(writers.size(), namedWriters)))
            ids.push_back(nameOf(writer.item));
        const WorkItem& first = writers[0].item;
        return {.answer = concat(hasMore ? "At least " : "", counted(writers.size(), "work-item"),
                                 launchText(first), " wrote ", name, ": ", join(ids, ", "),
                                 ids.size() < writers.size() ? " and others." : "."),
                .writers = writers,
                .groupShape = m_plain.launches[first.launch].local};
    }

    const TraceSession& m_session;
    const RunResult& m_plain;
};

} // namespace

ItemQuestion questionFor(const WorkItem& item)
{
    return {{item.id.begin(), item.id.end()}, concat(item.launch + 1), item.iteration};
}

std::optional<OriginQuestion> originOf(const Trace& trace, const TraceValue& value)
{
    if (value.array < 0 || value.isWild || trace.probes[value.probe].access == AccessKind::Store)
        return std::nullopt;
    const TracedArray& array = trace.arrays[static_cast<std::size_t>(value.array)];
    if (array.space == AddressSpace::Private)
        return std::nullopt;
    return OriginQuestion{trace.item, trace.nameOf(value), array, static_cast<std::uint64_t>(value.offset),
                          value.size, value.record};
}

Trace traceRun(const Target& target, const Draft& draft, const RunOptions& options, const RunResult& plain,
               const TraceQuestion& question, const std::stop_token& stop)
{
    if (plain.error && plain.status != RunStatus::Fault)
        return {.error = plain.error};
    const Stopwatch watch;
    try {
        const TraceSession session(target, draft, options, plain, stop);
        Trace trace = std::visit(TraceAnswerer(session), question);
        trace.nanoseconds = watch.nanoseconds();
        return trace;
    } catch (const std::exception&) {
        return {.error = traceError()};
    }
}

GroupValues traceGroup(const Target& target, const Draft& draft, const RunOptions& options,
                       const RunResult& plain, const Trace& trace, const TraceValue& value,
                       const std::stop_token& stop)
{
    try {
        const TraceSession session(target, draft, options, plain, stop);
        TraceSettings settings = session.settingsFor(trace.item);
        const std::vector<std::uint32_t>& executions = trace.valuesByProbe.at(value.probe);
        const auto earlier = std::ranges::count_if(
            executions, [&](std::uint32_t k) { return trace.values[k].record < value.record; });
        if (trace.gap && value.step >= *trace.gap && earlier + 1 < std::ssize(executions))
            fail(Cause::Usage,
                 "after the steps that the record leaves out, only a line's last execution can be shown");
        settings[tracelog::GroupProbe] = value.probe + 1;
        settings[tracelog::Occurrence] =
            trace.gap && value.step >= *trace.gap ? 0 : static_cast<std::uint64_t>(earlier) + 1;
        const std::uint64_t items = product(trace.groupShape);
        const LoggedRun logged = session.execute(settings, items * tracelog::cellWords);
        GroupValues group{.name = trace.probes[value.probe].name,
                          .holder = session.emptyTrace(trace.item, logged.log)};
        for (std::uint64_t item = 0; item < items; ++item) {
            group.ids.push_back(
                session.itemAt(settings[tracelog::WantedLaunch], settings[tracelog::Group], item).id);
            group.values.push_back(
                readCell(group.holder, LogWords(logged.log).last((items - item) * tracelog::cellWords)));
        }
        return group;
    } catch (const std::exception&) {
        return {.error = traceError()};
    }
}

} // namespace ks
