#include "engine/client/instrument/TraceReader.h"

#include "engine/client/instrument/TraceLog.h"

#include <algorithm>
#include <cstring>

namespace ks {
namespace {

struct RecordHead {
    std::uint32_t probe;
    std::uint8_t part, tag;
    std::uint32_t size;

    explicit RecordHead(std::uint64_t word)
        : probe(word & 0xffff),
          part(word >> 16 & 0xff),
          tag(word >> 24 & 0xff),
          size(static_cast<std::uint32_t>(word >> 32))
    {
    }
};

void makeRoom(Trace& trace, TraceValue& value, const RecordHead& head)
{
    value.dataOffset = static_cast<std::uint32_t>(trace.data.size());
    value.size = head.size;
    value.tag = head.tag;
    value.hasValue = true;
    trace.data.resize(trace.data.size() +
                      (std::min<std::uint64_t>(head.size, tracelog::maxValueBytes) + 7) / 8 * 8);
}

class RecordReader {
public:
    explicit RecordReader(Trace& trace) : m_trace(trace), m_pending(trace.probes.size(), -1)
    {
        trace.valuesByProbe.resize(trace.probes.size());
    }

    void read(std::uint64_t number, std::uint64_t word, std::uint64_t data)
    {
        const RecordHead head(word);
        if (head.probe >= m_trace.probes.size())
            return;
        const Probe& probe = m_trace.probes[head.probe];
        if (probe.kind == Probe::Kind::Leave) {
            m_frames.resize(m_frames.size() - (m_frames.size() > 1));
            return;
        }
        reach(head.probe);
        if (probe.kind == Probe::Kind::Array)
            declare(head, data);
        else if (probe.kind == Probe::Kind::Access && head.part == tracelog::addressPart)
            locate(head, number, data);
        else if (probe.kind == Probe::Kind::Access || probe.kind == Probe::Kind::Value)
            fill(head, number, data);
    }

    void skip()
    {
        m_trace.gap = m_trace.steps.size();
        m_filling.reset();
        std::ranges::fill(m_pending, -1);
    }

private:
    struct Frame {
        std::size_t function = 0;
        std::uint32_t entry = 0;
        std::int32_t caller = -1;
    };

    /// Begins a step where a statement does, or where a line goes on after a call.
    void reach(std::uint32_t number)
    {
        const Probe& probe = m_trace.probes[number];
        std::vector<TraceStep>& steps = m_trace.steps;
        const std::size_t function = m_trace.entryProbeOf(number);
        const auto frame = std::ranges::find(m_frames.rbegin(), m_frames.rend(), function, &Frame::function);
        if (probe.kind == Probe::Kind::Enter || frame == m_frames.rend()) {
            // A second call of one line gets a step of that line before it.
            if (!m_frames.empty() && steps.back().entry != m_frames.back().entry)
                addStep(steps[static_cast<std::size_t>(m_lastOfFrame.at(m_frames.size() - 1))].probe);
            m_frames.push_back({function, static_cast<std::uint32_t>(steps.size()),
                                static_cast<std::int32_t>(steps.size()) - 1});
        } else {
            m_frames.erase(frame.base(), m_frames.end());
        }
        if (steps.empty() || probe.kind == Probe::Kind::Statement ||
            steps.back().entry != m_frames.back().entry ||
            m_trace.lineOf(steps.size() - 1) != FileLine{probe.file, probe.statementLine} ||
            m_trace.gap == steps.size())
            addStep(number);
    }

    void addStep(std::uint32_t probe)
    {
        const auto index = static_cast<std::uint32_t>(m_trace.steps.size());
        m_trace.steps.push_back({probe, static_cast<std::uint32_t>(m_trace.values.size()),
                                 m_frames.back().entry, m_frames.back().caller,
                                 static_cast<std::uint32_t>(m_frames.size() - 1)});
        m_trace.stepsByLine[m_trace.lineOf(index)].push_back(index);
        m_lastOfFrame.resize(m_frames.size());
        m_lastOfFrame.back() = index;
    }

    std::size_t addValue(const RecordHead& head, std::uint64_t number)
    {
        m_trace.valuesByProbe[head.probe].push_back(static_cast<std::uint32_t>(m_trace.values.size()));
        m_trace.values.push_back({.probe = head.probe,
                                  .step = static_cast<std::uint32_t>(m_trace.steps.size() - 1),
                                  .size = head.size,
                                  .record = number});
        return m_trace.values.size() - 1;
    }

    /// The latest declaration of an address counts, since private arrays share their room.
    void declare(const RecordHead& head, std::uint64_t address)
    {
        if (address == tracelog::rowAddress) {
            if (m_isNewArray && head.size > 0) {
                TracedArray& array = m_trace.arrays.back();
                array.shape.push_back(std::max<std::uint64_t>(
                    (array.shape.empty() ? array.bytes : array.element.size) / head.size, 1));
                array.element.size = head.size;
            }
            return;
        }
        const Probe& probe = m_trace.probes[head.probe];
        TracedArray array{probe.name, probe.type.size == head.size || head.size == 0 ? probe.type : Type(),
                          {},         probe.space,
                          address,    head.size,
                          head.probe};
        if (head.size == 0)
            array.shape = {1}; // its type is that of one element
        while (array.element.form == Type::Form::Array) {
            array.shape.push_back(std::max<std::uint64_t>(array.element.length, 1));
            array.element = Type(array.element.element());
        }
        const auto [known, isNew] = m_arrays.try_emplace({head.probe, address}, m_trace.arrays.size());
        m_isNewArray = isNew;
        if (isNew)
            m_trace.arrays.push_back(std::move(array));
        std::erase(m_live, known->second);
        m_live.insert(m_live.begin(), known->second);
    }

    void locate(const RecordHead& head, std::uint64_t number, std::uint64_t address)
    {
        const std::size_t index = addValue(head, number);
        TraceValue& value = m_trace.values[index];
        const auto space = static_cast<AddressSpace>(head.tag % tracelog::wildTag);
        value.isWild = head.tag >= tracelog::wildTag;
        value.offset = space == AddressSpace::Image ? static_cast<std::int64_t>(address) : 0;
        const auto live = std::ranges::find_if(m_live, [&](std::size_t k) {
            return m_trace.arrays[k].space == space &&
                   address - m_trace.arrays[k].address < m_trace.arrays[k].bytes;
        });
        std::optional<std::size_t> array =
            live != m_live.end() ? *live : m_trace.arrayAt(address, space, value.isWild);
        if (const auto named =
                std::ranges::find(m_trace.arrays, m_trace.probes[head.probe].array, &TracedArray::name);
            named != m_trace.arrays.end() && named->space == space && (value.isWild || !array) &&
            named->bytes > 0 && (value.isWild || space != AddressSpace::Global) && address >> 16 > 0)
            array = static_cast<std::size_t>(named - m_trace.arrays.begin()); // out of its bounds
        if (array) {
            value.array = static_cast<std::int32_t>(*array);
            value.offset = static_cast<std::int64_t>(address - m_trace.arrays[*array].address);
        }
        m_pending[head.probe] = static_cast<std::int64_t>(index);
    }

    void fill(const RecordHead& head, std::uint64_t number, std::uint64_t data)
    {
        if (head.part == 0 && head.size > 0) {
            const std::int64_t pending = std::exchange(m_pending[head.probe], -1);
            m_filling = pending >= 0 ? static_cast<std::size_t>(pending) : addValue(head, number);
            makeRoom(m_trace, m_trace.values[*m_filling], head);
        }
        if (!m_filling || m_trace.values[*m_filling].probe != head.probe)
            return;
        if (const std::size_t at = m_trace.values[*m_filling].dataOffset + sizeof data * head.part;
            at < m_trace.data.size())
            std::memcpy(&m_trace.data[at], &data, sizeof data);
    }

    Trace& m_trace;
    std::vector<Frame> m_frames;
    std::vector<std::uint32_t> m_lastOfFrame;
    std::vector<std::int64_t> m_pending; ///< For each probe, the access whose value is still to come.
    std::optional<std::size_t> m_filling;
    bool m_isNewArray = false; ///< The latest declaration was its first.
    std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> m_arrays; ///< By probe and address.
    std::vector<std::size_t> m_live;                                       ///< The latest first.
};

} // namespace

void readRecords(Trace& trace, LogWords records, std::uint64_t count)
{
    RecordReader reader(trace);
    const std::uint64_t half = records.size() / 4;
    for (std::uint64_t number = 0; number < count && half > 0; ++number) {
        if (number == half && count > 2 * half) {
            number = count - half;
            reader.skip();
        }
        const std::uint64_t at = 2 * (number < half ? number : half + number % half);
        reader.read(number, records[at], records[at + 1]);
    }
}

std::optional<TraceValue> readCell(Trace& trace, LogWords cell)
{
    const RecordHead head(cell[1]);
    if (head.size == 0 || head.probe >= trace.probes.size())
        return std::nullopt;
    TraceValue value{.probe = head.probe};
    makeRoom(trace, value, head);
    std::memcpy(&trace.data[value.dataOffset], &cell[2], trace.data.size() - value.dataOffset);
    return value;
}

} // namespace ks
