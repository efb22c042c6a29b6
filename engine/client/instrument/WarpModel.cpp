#include "engine/client/instrument/WarpModel.h"

#include "engine/common/base/Text.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t wantedLogWords = 1 << 20, maxLogWords = 16 << 20;
/// Of the plain kernel's time; a longer launch is sampled.
constexpr double countedCpuNanoseconds = 20e6, countedGpuNanoseconds = 200e3;
constexpr std::uint64_t widestRequest = 16; ///< Bytes for each lane; a larger value takes several requests.

std::uint64_t distinctCount(std::vector<std::uint64_t>& values)
{
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
    return values.size();
}

/// A wavefront serves 128 bytes of requests, or twice that where lanes ask in pairs for one address.
std::size_t lanesInWavefront(const WarpAddresses& addresses, std::uint64_t size)
{
    const auto pairedAt = [&](std::size_t distance) {
        for (std::size_t lane = 0; lane < warpLanes; ++lane) {
            if (addresses[lane] && addresses[lane ^ distance] &&
                addresses[lane] != addresses[lane ^ distance])
                return false;
        }
        return true;
    };
    return size <= bankBytes
               ? warpLanes
               : sharedBanks * bankBytes / std::bit_ceil(size) * (pairedAt(1) || pairedAt(2) ? 2 : 1);
}

/// What the warps of the sample did at one probe, in one address space.
struct ProbeTally {
    AccessCounts counts;
    WarpAddresses example;
    double exampleExcess = -1;
};

class WarpReplay {
public:
    WarpReplay(const std::vector<Probe>& probes, std::uint64_t limit)
        : tallies(probes.size()), m_probes(probes), m_limit(limit)
    {
    }

    std::vector<std::array<ProbeTally, 2>> tallies; ///< For global memory or none, and for shared memory.
    bool extrapolates = false;

    /// The lanes that are furthest behind go next, which brings them together after a branch.
    void run(const std::vector<LogWords>& logs)
    {
        m_lanes.clear();
        for (const LogWords& log : logs) {
            const LogWords events = log.subspan(1 + m_probes.size());
            m_lanes.push_back({log.subspan(1, m_probes.size()),
                               events.first(std::min<std::uint64_t>(log[0], events.size())),
                               std::vector<std::uint32_t>(m_probes.size())});
        }
        m_warp.assign(m_probes.size(), {});
        for (;;) {
            std::optional<Position> first;
            for (const Lane& lane : m_lanes) {
                if (const auto position = positionOf(lane); position && (!first || position < first))
                    first = position;
            }
            if (!first)
                break;
            step(*first);
        }
        for (std::size_t probe = 0; probe < m_probes.size(); ++probe)
            finish(probe);
    }

private:
    using Position = std::tuple<int, std::uint64_t, std::size_t>; ///< Minus the depth of calls, order, probe.

    struct Lane {
        LogWords executions, events;
        std::vector<std::uint32_t> seen;
        int depth = 0;
    };

    /// Once a loop's own events have ended, those of its rarer branches no longer show which lanes ran
    /// together. They count only if there are no others.
    struct WarpTally {
        std::array<std::array<AccessCounts, 2>, 2> counts; ///< By whether they are sure, and by space.
        std::array<std::uint32_t, 2> longest{};            ///< The most events of one lane.
    };

    std::optional<Position> positionOf(const Lane& lane) const
    {
        const std::size_t probe = lane.events.empty() ? m_probes.size() : lane.events[0] >> eventProbeShift;
        return probe < m_probes.size() ? std::optional(Position{-lane.depth, m_probes[probe].order, probe})
                                       : std::nullopt;
    }

    void step(const Position& position)
    {
        const std::size_t number = std::get<2>(position);
        const Probe& probe = m_probes[number];
        std::array<WarpAddresses, 2> addresses;
        bool isSure = true;
        std::uint32_t longest = 0;
        for (std::size_t index = 0; index < m_lanes.size(); ++index) {
            Lane& lane = m_lanes[index];
            if (positionOf(lane) != position)
                continue;
            const std::uint64_t event = lane.events[0];
            const auto space = static_cast<std::size_t>(event >> eventSpaceShift & 7);
            if (space < addresses.size()) {
                addresses.at(space).resize(warpLanes);
                addresses.at(space)[index] = event & ((1ULL << eventSpaceShift) - 1);
            }
            lane.events = lane.events.subspan(1);
            lane.depth += probe.kind == Probe::Kind::Enter ? 1 : probe.kind == Probe::Kind::Leave ? -1 : 0;
            longest = std::max(longest, ++lane.seen[number]);
            for (int outer = probe.parent; outer >= 0;
                 outer = m_probes[static_cast<std::size_t>(outer)].parent) {
                const auto at = static_cast<std::size_t>(outer);
                isSure = isSure && (lane.seen[at] < m_limit || lane.executions[at] <= m_limit);
            }
        }
        m_warp[number].longest.at(isSure) = std::max(m_warp[number].longest.at(isSure), longest);
        for (std::size_t space = 0; space < addresses.size(); ++space) {
            if (addresses.at(space).empty())
                continue;
            const AccessCounts counts =
                countRequest(static_cast<AddressSpace>(space), addresses.at(space), probe.size);
            m_warp[number].counts.at(isSure).at(space).add(counts);
            if (ProbeTally& tally = tallies[number].at(space);
                probe.size > 0 && counts.transactions - counts.ideal > tally.exampleExcess) {
                tally.exampleExcess = counts.transactions - counts.ideal;
                tally.example = addresses.at(space);
            }
        }
    }

    /// Scales what the events show to the executions that were counted.
    void finish(std::size_t probe)
    {
        const bool isSure = m_warp[probe].longest[1] > 0;
        const std::array<AccessCounts, 2>& seen = m_warp[probe].counts.at(isSure);
        double all = 0, longest = 0;
        for (const Lane& lane : m_lanes) {
            all += static_cast<double>(lane.executions[probe]);
            longest = std::max(longest, static_cast<double>(lane.executions[probe]));
        }
        const double lanes = seen[0].lanes + seen[1].lanes;
        // A generic pointer may also lead to private memory, which is not counted.
        const bool isWhole = longest <= m_warp[probe].longest.at(isSure);
        extrapolates = extrapolates || (!isWhole && lanes > 0);
        for (std::size_t space = 0; space < seen.size() && lanes > 0; ++space) {
            AccessCounts counts;
            counts.add(seen.at(space), isWhole ? 1 : all / lanes);
            counts.requests = std::max(seen.at(space).requests * longest / m_warp[probe].longest.at(isSure),
                                       counts.requests);
            tallies[probe].at(space).counts.add(counts);
        }
    }

    const std::vector<Probe>& m_probes;
    std::uint64_t m_limit;
    std::vector<Lane> m_lanes;
    std::vector<WarpTally> m_warp;
};

} // namespace

AccessCounts countRequest(AddressSpace space, const WarpAddresses& addresses, std::uint64_t size)
{
    AccessCounts counts{.requests = 1};
    counts.lanes =
        static_cast<double>(std::ranges::count_if(addresses, [](const auto& at) { return at.has_value(); }));
    if (size == 0)
        return counts;
    std::vector<std::uint64_t> units;
    units.reserve(4 * warpLanes);
    const auto collect = [&](std::size_t first, std::size_t count, std::uint64_t bytes, std::uint64_t unit) {
        units.clear();
        for (const std::optional<std::uint64_t>& at : std::span(addresses).subspan(first, count)) {
            for (std::uint64_t index = at ? *at / unit : 0; at && index <= (*at + bytes - 1) / unit; ++index)
                units.push_back(index);
        }
        return static_cast<double>(distinctCount(units));
    };
    counts.addresses = collect(0, warpLanes, 1, 1);
    if (space == AddressSpace::Global) {
        counts.transactions = collect(0, warpLanes, size, sectorBytes);
        counts.ideal =
            std::min(counts.transactions, std::ceil(counts.lanes * static_cast<double>(size) / sectorBytes));
        return counts;
    }
    const std::uint64_t bytes = std::min(size, widestRequest);
    const std::uint64_t requests = (size + bytes - 1) / bytes;
    for (std::size_t first = 0, lanes = lanesInWavefront(addresses, bytes); first < warpLanes;
         first += lanes) {
        if (collect(first, lanes, bytes, bankBytes) == 0)
            continue;
        std::array<std::uint64_t, sharedBanks> depths{};
        for (const std::uint64_t word : units)
            ++depths.at(word % sharedBanks);
        counts.transactions += static_cast<double>(std::ranges::max(depths) * requests);
        counts.ideal += static_cast<double>(requests);
    }
    return counts;
}

SourceCounters::SourceCounters(ProbedProgram probed, std::vector<std::string> files, bool onCpu)
    : m_probes(std::move(probed.probes)), m_files(std::move(files)), m_onCpu(onCpu)
{
    program = std::move(probed.program);
    method = "counted in the source, for a GPU with warps of 32, sectors of 32 bytes and 32 banks";
    std::map<std::size_t, std::vector<int>> skipped;
    for (const auto& [file, line] : probed.skipped)
        skipped[file].push_back(line);
    for (const auto& [file, lines] : skipped)
        notes.insert(concat("the counts leave out what could not be instrumented in ", m_files.at(file),
                            ", at ", lines.size() > 1 ? "lines " : "line ", join(lines, ", ")));
    if (!probed.opaqueCalls.empty())
        notes.insert("the counts leave out the memory that is reached through " +
                     join(probed.opaqueCalls, ", "));
}

CounterLayout SourceCounters::layoutFor(const LaunchResult& launch) const
{
    const std::uint64_t items = std::max<std::uint64_t>(product(launch.local), 1),
                        groups = groupCountOf(launch);
    CounterLayout layout{.executionLimit = 64};
    do {
        layout.executionLimit /= 2;
        layout.itemWords = 1 + m_probes.size();
        for (const Probe& probe : m_probes)
            layout.itemWords +=
                probe.repeats ? layout.executionLimit : std::min(launch.passes, layout.executionLimit);
    } while (layout.itemWords * items > maxLogWords && layout.executionLimit > 2);
    if (layout.itemWords * items > maxLogWords)
        fail(Cause::Usage, "the log of one group would be too large");
    const std::uint64_t wanted = std::max<std::uint64_t>(wantedLogWords / (layout.itemWords * items), 1);
    layout.stride = samplingStride(launch, m_onCpu ? countedCpuNanoseconds : countedGpuNanoseconds);
    layout.logStride = std::max<std::uint64_t>((groups + wanted - 1) / wanted, 1);
    layout.words = counterCopies * m_probes.size() +
                   sampledGroupCount(groups, layout.logStride) * items * layout.itemWords;
    return layout;
}

LaunchProfile SourceCounters::read(LogWords log, const CounterLayout& layout, const LaunchResult& launch,
                                   double scale)
{
    WarpReplay replay(m_probes, layout.executionLimit);
    const std::uint64_t items = product(launch.local);
    const LogWords totals = log.first(counterCopies * m_probes.size());
    log = log.subspan(totals.size());
    std::vector<LogWords> lanes;
    for (std::uint64_t item = 0; item < log.size() / layout.itemWords; ++item) {
        lanes.push_back(log.subspan(item * layout.itemWords, layout.itemWords));
        if (lanes.size() == warpLanes || (item + 1) % items == 0)
            replay.run(std::exchange(lanes, {}));
    }
    if (replay.extrapolates)
        notes.insert(concat("in long loops, the addresses are those of each work-item's first ",
                            layout.executionLimit, " passes"));
    if (const std::uint64_t groups = groupCountOf(launch); layout.logStride > 1)
        notes.insert(concat("in '", launch.kernel, "', addresses and active lanes are those of a sample of ",
                            counted(sampledGroupCount(groups, layout.logStride), "group")));
    LaunchProfile profile;
    for (std::size_t number = 0; number < m_probes.size(); ++number) {
        const Probe& probe = m_probes[number];
        const Place place{m_files.at(probe.file), probe.line};
        double executions = 0;
        for (std::uint64_t copy = 0; copy < counterCopies; ++copy)
            executions += static_cast<double>(totals[copy * m_probes.size() + number]) * scale;
        if (executions > 0 && probe.kind == Probe::Kind::Enter)
            profile.declaredSharedBytes += probe.size;
        if (executions == 0 || probe.kind == Probe::Kind::Enter || probe.kind == Probe::Kind::Leave)
            continue;
        std::array<ProbeTally, 2>& tallies = replay.tallies[number];
        if (tallies[0].counts.lanes + tallies[1].counts.lanes == 0) {
            // It ran only outside the sample, and is taken as ideal.
            WarpAddresses neighbours(warpLanes);
            for (std::size_t lane = 0; lane < warpLanes && static_cast<double>(lane) < executions; ++lane)
                neighbours[lane] = lane * probe.size;
            const bool isShared = probe.space == AddressSpace::Shared;
            tallies.at(isShared).counts =
                countRequest(static_cast<AddressSpace>(isShared), neighbours, probe.size);
        }
        for (std::size_t space = 0; space < tallies.size(); ++space) {
            AccessProfile access{
                place, static_cast<AddressSpace>(space), probe.access, probe.array, probe.size,
                {},    tallies.at(space).example};
            access.counts.add(tallies.at(space).counts,
                              executions / (tallies[0].counts.lanes + tallies[1].counts.lanes));
            LineProfile& line = profile.lineAt(place);
            line.executions = std::max(line.executions, executions);
            line.instructions += access.counts.requests * probe.operations;
            line.laneInstructions += access.counts.lanes * probe.operations;
            line.flops += access.counts.lanes * probe.flops;
            line.doubleFlops += access.counts.lanes * probe.doubleFlops;
            if (probe.access == AccessKind::Update) {
                access.kind = AccessKind::Load;
                profile.add(access);
                access.kind = AccessKind::Store;
            }
            if (probe.kind == Probe::Kind::Access)
                profile.add(access);
        }
    }
    return profile;
}

} // namespace ks
