#include "engine/client/instrument/Profile.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace ks {

std::string roundedText(double ratio)
{
    return fixedText(ratio, ratio >= 10 || std::abs(ratio - std::round(ratio)) < 0.05 ? 0 : 1);
}

void AccessCounts::add(const AccessCounts& other, double scale)
{
    for (const auto count : {&AccessCounts::requests, &AccessCounts::lanes, &AccessCounts::transactions,
                             &AccessCounts::ideal, &AccessCounts::addresses})
        this->*count += other.*count * scale;
}

void LineProfile::add(const LineProfile& other)
{
    for (const auto count : {&LineProfile::executions, &LineProfile::instructions,
                             &LineProfile::laneInstructions, &LineProfile::flops, &LineProfile::doubleFlops,
                             &LineProfile::privateBytes, &LineProfile::costShare})
        this->*count += other.*count;
    global.add(other.global);
    shared.add(other.shared);
    atomics.add(other.atomics);
}

LineProfile& LaunchProfile::lineAt(const Place& place)
{
    const auto at =
        std::ranges::lower_bound(lines, std::tie(place.file, place.line), {},
                                 [](const auto& line) { return std::tie(line.place.file, line.place.line); });
    return at != lines.end() && at->place == place ? *at : *lines.insert(at, {place});
}

void LaunchProfile::add(const AccessProfile& access)
{
    if (access.counts.requests == 0)
        return;
    LineProfile& line = lineAt(access.place);
    (access.space == AddressSpace::Global ? line.global : line.shared).add(access.counts);
    if (access.kind == AccessKind::Atomic)
        line.atomics.add(access.counts);
    const auto identity = [](const AccessProfile& of) {
        return std::tie(of.place, of.space, of.kind, of.array, of.size);
    };
    const auto same = std::ranges::find(accesses, identity(access), identity);
    if (same == accesses.end()) {
        accesses.push_back(access);
        return;
    }
    if (access.counts.transactions * same->counts.ideal > same->counts.transactions * access.counts.ideal)
        same->example = access.example;
    same->counts.add(access.counts);
}

double LaunchProfile::bytes(AccessKind direction) const
{
    double sum = 0;
    for (const AccessProfile& access : accesses) {
        if (access.space == AddressSpace::Global &&
            (access.kind == direction || access.kind == AccessKind::Atomic))
            sum += std::round(access.counts.lanes) * static_cast<double>(access.size);
    }
    return sum;
}

double LaunchProfile::flops() const
{
    double sum = 0;
    for (const LineProfile& line : lines)
        sum += std::round(line.flops);
    return sum;
}

} // namespace ks
