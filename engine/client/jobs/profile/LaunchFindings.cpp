#include "engine/client/jobs/profile/LaunchFindings.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks {
namespace {

/// A row that starts within a sector costs up to 1.5 times the ideal, and no fix helps much.
constexpr double minExcessRatio = 1.75;
constexpr double minContention = 4, divergentShare = 0.75, minDivergenceGain = 1.15;
constexpr double maxGain = 32;

std::string percentText(double share)
{
    return fixedText(100 * share, 0) + '%';
}

/// The distance between most neighbouring lanes, in bytes; nothing if there is no such pattern.
std::optional<std::uint64_t> strideOf(const WarpAddresses& addresses)
{
    std::map<std::uint64_t, int> distances;
    int pairs = 0;
    for (std::size_t lane = 1; lane < addresses.size(); ++lane) {
        if (const auto &a = addresses[lane - 1], &b = addresses[lane]; a && b)
            ++distances[std::max(*a, *b) - std::min(*a, *b)], ++pairs;
    }
    for (const auto& [distance, count] : distances) {
        if (2 * count > pairs)
            return distance;
    }
    return std::nullopt;
}

bool holdsDoubles(const Type& type)
{
    return (type.form <= Type::Form::Vector && type.scalar == Scalar::Double) ||
           std::ranges::any_of(type.fields, [](const Field& field) { return holdsDoubles(field.type); });
}

class FindingSearch : LaunchEvidence {
public:
    explicit FindingSearch(const LaunchEvidence& evidence)
        : LaunchEvidence(evidence),
          m_items(std::max<std::uint64_t>(product(launch.local), 1)),
          m_warps((m_items + warpLanes - 1) / warpLanes),
          m_thread(backend.countsBlocks ? "thread" : "work-item"),
          m_group(backend.countsBlocks ? "block" : "group")
    {
    }

    std::vector<ProfileFinding> all()
    {
        for (const AccessProfile& access : counted.accesses) {
            if (access.counts.transactions >= minExcessRatio * access.counts.ideal)
                access.space == AddressSpace::Global ? uncoalesced(access) : bankConflict(access);
            if (access.kind == AccessKind::Atomic &&
                access.counts.lanes >= minContention * access.counts.addresses)
                contention(access);
        }
        if (!counted.lines.empty()) {
            divergence();
            doubles();
            spills();
            if (!smallGrid())
                occupancy();
        }
        return std::move(m_findings);
    }

private:
    double gainFrom(double saved) const { return cycles / std::max(cycles - saved, cycles / maxGain); }

    /// The share of a full group's lanes that have a work-item.
    double groupFill() const
    {
        return static_cast<double>(m_items) / static_cast<double>(m_warps * warpLanes);
    }

    std::string subject(const AccessProfile& access) const
    {
        const bool loads = access.kind == AccessKind::Load, stores = access.kind == AccessKind::Store;
        return concat("the ",
                      loads    ? "load"
                      : stores ? "store"
                               : "atomic",
                      access.array.empty() ? ""
                                           : concat(loads    ? " from '"
                                                    : stores ? " to '"
                                                             : " on '",
                                                    access.array, '\''));
    }

    std::string distanceText(const AccessProfile& access, std::uint64_t stride) const
    {
        return concat(
            "neighbouring ", m_thread, "s are ", groupedText(stride), " bytes",
            stride % access.size == 0 ? concat(" (", groupedText(stride / access.size), " elements)") : "",
            " apart");
    }

    void uncoalesced(const AccessProfile& access)
    {
        const std::optional<std::uint64_t> stride = strideOf(access.example);
        std::string cause = concat("the addresses of a warp are scattered"),
                    fix = "Sort or group the indices so that neighbours reach neighbouring elements, or "
                          "stage the data in " +
                          concat(backend.sharedMemoryName, " memory.");
        if (stride > access.size) {
            cause = distanceText(access, *stride);
            fix =
                *stride <= 64
                    ? concat(
                          "Keep each field in an array of its own, move whole vectors, or let neighbouring ",
                          m_thread, "s take neighbouring elements.")
                : launch.local.size() > 1 ? concat("Swap the roles of x and y, or go through ",
                                                   backend.sharedMemoryName, " memory.")
                                          : concat("Let neighbouring ", m_thread,
                                                   "s take neighbouring elements and step by the number of ",
                                                   m_thread, "s, or transpose the data.");
        } else if (stride) {
            cause = "a warp spans several short or misaligned rows";
            fix = concat("Make the ", m_group, " wider in x, and start each row at a multiple of 32 bytes.");
        }
        // The fields of one array of structs have one cause and one fix.
        auto& [first, saved] =
            m_strided.try_emplace({access.array, stride.value_or(0)}, m_findings.size(), 0).first->second;
        saved += excessCycles(access);
        if (first < m_findings.size() && stride > access.size && *stride <= 64 && !access.array.empty()) {
            m_findings[first].gain = gainFrom(saved);
            return;
        }
        m_findings.push_back({"uncoalesced", access.place,
                              concat(subject(access), " touches ",
                                     roundedText(access.counts.transactions / access.counts.ideal),
                                     "× the sectors that it needs, because ", cause),
                              fix, gainFrom(excessCycles(access))});
    }

    void bankConflict(const AccessProfile& access)
    {
        const std::optional<std::uint64_t> stride = strideOf(access.example);
        m_findings.push_back(
            {"bank-conflict", access.place,
             concat(subject(access), " takes ", roundedText(access.counts.transactions / access.counts.ideal),
                    "× the wavefronts that it needs, because ",
                    stride > access.size
                        ? distanceText(access, *stride) + " and so meet in the same banks"
                        : concat("several ", m_thread, "s of a warp reach different words of one bank")),
             stride >= 32U ? "Pad each row of the array by one element, or swap its indices."
                           : concat("Let neighbouring ", m_thread,
                                    "s use neighbouring elements, or pad the array by one element in 32."),
             gainFrom(excessCycles(access))});
    }

    void contention(const AccessProfile& access)
    {
        m_findings.push_back(
            {"atomic-contention", access.place,
             concat(subject(access), " is serialised, because ",
                    roundedText(access.counts.lanes / access.counts.addresses), ' ', m_thread,
                    "s of a warp update the same address on average"),
             access.space == AddressSpace::Global
                 ? concat("Combine the values within each ", m_group, " first, in ", backend.sharedMemoryName,
                          " memory, and make one atomic for each ", m_group, '.')
                 : concat("Combine the values in registers or with a tree first, or spread them over several "
                          "copies."),
             gainFrom(contentionCycles(access))});
    }

    /// Points at the branch or the loop that the costliest run of divergent lines begins with.
    void divergence()
    {
        const std::vector<LineProfile>& lines = counted.lines;
        const auto diverges = [&](const LineProfile& line) {
            return line.activeShare() < divergentShare * groupFill();
        };
        const auto idle = [&](const LineProfile& line) {
            return diverges(line) ? issueCycles(line) * (1 - line.activeShare() / groupFill()) : 0;
        };
        double lost = 0;
        for (const LineProfile& line : lines)
            lost += idle(line);
        if (gainFrom(lost) < minDivergenceGain)
            return;
        const auto worst = std::ranges::max_element(lines, {}, idle);
        const Place branch = enclosingBranch(worst->place, [&](const Place& place) {
            const auto line = std::ranges::find(lines, place, &LineProfile::place);
            return line != lines.end() && !diverges(*line);
        });
        const std::string_view text = source.lineAt(branch);
        m_findings.push_back(
            {"divergence", branch,
             concat("the ", m_thread, "s of a warp ",
                    mentions(text, "for") || mentions(text, "while") ? "leave this loop at different times"
                                                                     : "take different paths here",
                    ", so only ", percentText(worst->activeShare()), " of the lanes are active",
                    branch == worst->place ? "" : concat(" at line ", worst->place.line)),
             concat("Arrange the work so that each 32 neighbouring ", m_thread,
                    "s take the same path, or compute both sides with the same instructions."),
             gainFrom(lost)});
    }

    /// By indentation, the innermost branch that whole warps reach, or else the outermost that they do not.
    Place enclosingBranch(const Place& start, const std::function<bool(const Place&)>& isConverged) const
    {
        const auto indentAt = [&](const Place& place) {
            return source.lineAt(place).find_first_not_of(" \t");
        };
        const auto has = [&](const Place& place, std::initializer_list<const char*> words) {
            return std::ranges::any_of(
                words, [&](const char* word) { return mentions(source.lineAt(place), word); });
        };
        Place branch = start;
        std::size_t indent = indentAt(start);
        for (Place place{start.file, start.line - 1}; place.line > 0 && indent > 0; --place.line) {
            if (indentAt(place) >= indent || has(place, {"else", "case", "default"}) ||
                !has(place, {"if", "for", "while", "switch"}))
                continue;
            indent = indentAt(place);
            if (!isConverged(place) || has(place, {"if", "switch"}))
                branch = place;
            if (isConverged(place))
                break;
        }
        return branch;
    }

    void doubles()
    {
        if (std::ranges::any_of(kernel.parameters, [](const Parameter& parameter) {
                return parameter.kind != Parameter::Kind::Scalar && holdsDoubles(parameter.type);
            }))
            return;
        double lost = 0;
        for (const LineProfile& line : counted.lines)
            lost += doubleCycles(line, gpu);
        const LineProfile& worst = *std::ranges::max_element(counted.lines, {}, &LineProfile::doubleFlops);
        if (lost > 0)
            m_findings.push_back(
                {"fp64", worst.place,
                 concat(percentText(worst.doubleFlops / worst.flops),
                        " of this line's arithmetic is in double precision, though no buffer holds doubles"),
                 concat("Write constants as 0.5f and not 0.5, and keep variables and functions in float",
                        backend.vocabulary.floatSuffix.empty() ? "." : ", as with sqrtf."),
                 gainFrom(lost)});
    }

    void spills()
    {
        const LineProfile& worst = *std::ranges::max_element(counted.lines, {}, &LineProfile::privateBytes);
        double bytes = 0;
        for (const LineProfile& line : counted.lines)
            bytes += line.privateBytes;
        const std::uint64_t spilled = launch.resources.spillBytes.value_or(0),
                            registers = launch.resources.registers.value_or(0);
        if (bytes > 0)
            m_findings.push_back(
                {"spills", worst.place,
                 concat(
                     "an array of each ", m_thread,
                     " lives in memory and not in registers, because its index is not known when compiling; ",
                     sizeText(static_cast<std::uint64_t>(bytes)), " are moved for it"),
                 concat("Unroll the loops that index it, make it smaller, or put it in ",
                        backend.sharedMemoryName, " memory."),
                 gainFrom(privateCycles(bytes))});
        // The assembler spills after the probes are in, so how often that code runs is not counted.
        if (spilled > 0)
            m_findings.push_back(
                {"spills", kernelPlace(),
                 concat("the kernel needs more than its ", registers, " registers, and has ",
                        groupedText(spilled), " bytes of spill loads and stores"),
                 concat("Allow more registers with looser launch bounds or a smaller ", m_group,
                        ", or keep fewer values alive at once."),
                 std::min(1 + static_cast<double>(spilled) /
                                  static_cast<double>(8 * std::max<std::uint64_t>(registers, 32)),
                          3.0)});
    }

    /// More groups help only if each has enough work to share out.
    bool smallGrid()
    {
        double instructions = 0;
        for (const LineProfile& line : counted.lines)
            instructions += line.instructions;
        const double eachWarp = instructions / static_cast<double>(counted.groups * m_warps * launch.passes);
        const double gain =
            std::min({static_cast<double>(gpu.multiprocessors) / static_cast<double>(counted.groups),
                      eachWarp / 200, maxGain});
        if (gain >= 1.3)
            m_findings.push_back({"small-grid", kernelPlace(),
                                  concat("the launch has ", ks::counted(counted.groups, m_group), " for ",
                                         gpu.multiprocessors, " multiprocessors, so ",
                                         percentText(1 - static_cast<double>(counted.groups) /
                                                             static_cast<double>(gpu.multiprocessors)),
                                         " of them stay idle"),
                                  concat("Launch at least ", 2 * gpu.multiprocessors, ' ', m_group,
                                         "s, each with less of the work."),
                                  gain});
        return gain >= 1.3;
    }

    void occupancy()
    {
        const KernelResources& resources = launch.resources;
        const std::uint64_t reported = resources.sharedBytes.value_or(0);
        const std::uint64_t shared =
            (reported > 0 ? reported : counted.declaredSharedBytes) + dynamicSharedBytes;
        const Residency resident =
            gpu.limits ? residencyOf(*gpu.limits, m_items, resources.registers.value_or(0), shared)
                       : Residency{.occupancy = 1};
        const double used = resident.occupancy * groupFill();
        const bool isSmall = resident.limit == "blocks" || groupFill() <= 0.5;
        if (used > (isSmall ? 0.5 : 0.25) || used == 0 ||
            counted.groups <= resident.blocks * gpu.multiprocessors)
            return;
        ProfileFinding finding{
            "occupancy", kernelPlace(),
            concat("only ", percentText(used), " of a multiprocessor's lanes are occupied, because "), "",
            std::sqrt(0.7 / resident.occupancy) / groupFill()};
        if (resident.limit == "shared memory") {
            finding.place = sharedPlace();
            finding.message += concat("each ", m_group, " of ", m_items, " takes ", sizeText(shared), " of ",
                                      backend.sharedMemoryName, " memory");
            finding.fix = concat("Use a smaller array, or share it among more ", m_thread, "s.");
        } else if (isSmall) {
            finding.message += concat("each ", m_group, " has only ", ks::counted(m_items, m_thread));
            finding.fix = concat("Use ", m_group, "s of 128 or 256 ", m_thread, "s.");
        } else {
            finding.message +=
                concat("each ", m_thread, " takes ", resources.registers.value_or(0), " registers");
            finding.fix = "Keep fewer values alive at once, unroll less, or set launch bounds.";
            finding.gain = std::sqrt(finding.gain); // such a kernel often hides latency within each thread
        }
        m_findings.push_back(std::move(finding));
    }

    /// Where its name stands before a body, which also finds a kernel that a macro declares.
    Place kernelPlace() const
    {
        const std::string qualified = kernel.name.substr(0, kernel.name.find('<'));
        const std::string name = qualified.substr(qualified.rfind(':') + 1);
        for (const auto& [path, text] : source.texts) {
            int line = 0;
            for (const Token& token : tokenize(text)) {
                line = token.text == name ? token.line : token.text == ";" ? 0 : line;
                if (line > 0 && token.text == "{")
                    return {path, line};
            }
        }
        return counted.lines[0].place;
    }

    /// The kernel's first line that names a shared array.
    Place sharedPlace() const
    {
        const auto access = std::ranges::find(counted.accesses, AddressSpace::Shared, &AccessProfile::space);
        for (Place place = kernelPlace();
             access != counted.accesses.end() && place.line <= access->place.line; ++place.line) {
            if (mentions(source.lineAt(place), access->array))
                return place;
        }
        return kernelPlace();
    }

    std::uint64_t m_items, m_warps; ///< Of one group.
    std::string m_thread, m_group;  ///< The back end's words.
    std::vector<ProfileFinding> m_findings;
    /// By array and stride: the first finding, and the cycles that all such accesses lose.
    std::map<std::pair<std::string, std::uint64_t>, std::pair<std::size_t, double>> m_strided;
};

} // namespace

std::vector<ProfileFinding> findingsOf(const LaunchEvidence& evidence)
{
    return FindingSearch(evidence).all();
}

} // namespace ks
