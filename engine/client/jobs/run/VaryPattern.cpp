#include "engine/client/jobs/run/VaryPattern.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ks {
namespace {

using Values = std::set<std::int64_t>;

struct Outcomes {
    Values right, wrong, refused;
    Values wrongSeeds;

    explicit Outcomes(const std::vector<Trial>& trials)
    {
        for (const Trial& trial : trials) {
            if (trial.seed == 0)
                (hasFailed(trial)                ? wrong
                 : trial.status == RunStatus::Ok ? right
                                                 : refused)
                    .insert(trial.value);
            else if (hasFailed(trial))
                wrongSeeds.insert(static_cast<std::int64_t>(trial.seed));
        }
    }
};

std::int64_t commonDivisor(const Values& values)
{
    return std::accumulate(values.begin(), values.end(), std::int64_t(0),
                           std::gcd<std::int64_t, std::int64_t>);
}

/// What all of `members` are, and none of `others` is; empty if no simple rule tells them apart.
std::string ruleFor(const Values& members, const Values& others)
{
    const std::int64_t divisor = commonDivisor(members);
    const auto separates = [&](const auto& holds) {
        return members.size() > 1 && std::ranges::all_of(members, holds) &&
               std::ranges::none_of(others, holds);
    };
    if (divisor > 1 && separates([&](std::int64_t value) { return value % divisor == 0; }))
        return divisor == 2 ? "even" : concat("a multiple of ", divisor);
    if (*members.rbegin() < *others.begin() && members.size() > 1)
        return *others.begin() == *members.rbegin() + 1
                   ? concat("at most ", *members.rbegin())
                   : concat("small: up to ", *members.rbegin(), ", and not from ", *others.begin());
    if (*members.begin() > *others.rbegin() && others.size() > 1 && members.size() > 1)
        return *members.begin() == *others.rbegin() + 1
                   ? concat("at least ", *members.begin())
                   : concat("large: from ", *members.begin(), ", and not up to ", *others.rbegin());
    if (separates([](std::int64_t value) { return std::has_single_bit(static_cast<std::uint64_t>(value)); }))
        return "a power of two";
    if (separates([](std::int64_t value) { return value % 2 == 1; }))
        return "odd";
    return {};
}

std::string listed(const Values& values)
{
    std::vector<std::int64_t> shown(values.begin(), values.end());
    shown.resize(std::min<std::size_t>(shown.size(), 6));
    return join(shown, ", ") +
           (values.size() > shown.size() ? concat(" and ", values.size() - shown.size(), " more") : "");
}

} // namespace

Values awkwardSizes(std::int64_t stated, const std::vector<LaunchResult>& launches)
{
    Values sizes = {1, 2, 3, 7, 13, stated - 1, stated, stated + 1};
    // A name far below the group size, such as an exponent or a radius, is not raised to it.
    std::int64_t most = stated + 1;
    for (const LaunchResult& launch : launches) {
        for (std::size_t axis = 0; axis < std::min(launch.local.size(), launch.global.size()); ++axis) {
            const auto group = static_cast<std::int64_t>(launch.local[axis]),
                       all = static_cast<std::int64_t>(launch.global[axis]);
            sizes.insert({group / 2, group - 1, group, group + 1, 2 * group - 1, 2 * group, 2 * group + 1,
                          3 * group, 3 * group + 5, all + 1});
            most = std::max(most, 4 * stated >= group ? 2 * group + 1 : 0);
        }
    }
    std::erase_if(sizes, [&](std::int64_t size) { return size < 1 || size > most; });
    return sizes;
}

Values confirmingSizes(const std::vector<Trial>& trials)
{
    const Outcomes outcomes(trials);
    const Values& others = outcomes.wrong.empty() ? outcomes.refused : outcomes.wrong;
    if (outcomes.right.empty() || others.empty())
        return {};
    Values sizes;
    if (const std::int64_t divisor = commonDivisor(outcomes.right); divisor > 1) {
        sizes = {divisor, 3 * divisor, 5 * divisor};
        for (const std::int64_t prime : {2, 3, 5, 7}) {
            if (divisor % prime == 0)
                sizes.insert({divisor / prime, (prime + 1) * divisor / prime});
        }
    } else {
        sizes = {4, 6, 12};
    }
    const std::int64_t most = std::max(*outcomes.right.rbegin(), *others.rbegin());
    std::erase_if(sizes, [&](std::int64_t size) {
        return size > most || std::ranges::count(trials, size, &Trial::value) > 0;
    });
    return sizes;
}

bool hasFailed(const Trial& trial)
{
    return trial.status == RunStatus::Mismatch || trial.status == RunStatus::Fault ||
           trial.status == RunStatus::Timeout;
}

std::string describePattern(const std::string& name, const std::vector<Trial>& trials, bool verified)
{
    const auto [right, wrong, refused, wrongSeeds] = Outcomes(trials);
    std::string text;
    if (wrong.empty() && !wrongSeeds.empty()) {
        text = concat("wrong with other random data, as with seed ", *wrongSeeds.begin());
    } else if (wrong.empty() && right.size() > 1) {
        text = concat(verified ? "right" : "no fault", " at ", right.size(), " values of ", name, " from ",
                      *right.begin(), " to ", *right.rbegin());
    } else if (wrong.empty()) {
        text = concat("no other value of ", name, " could be run");
    } else if (right.empty()) {
        text = concat("wrong at every value of ", name, " that was run");
    } else if (const std::string rule = ruleFor(right, wrong); !rule.empty()) {
        text = concat("right only when ", name, " is ", rule);
    } else if (const std::string fault = ruleFor(wrong, right); !fault.empty()) {
        text = concat("wrong when ", name, " is ", fault);
    } else {
        text = concat("wrong at ", name, " = ", listed(wrong), "; right at ", listed(right));
    }
    if (refused.empty())
        return text;
    Values ran = right;
    ran.insert(wrong.begin(), wrong.end());
    const std::string rule = ran.empty() ? "" : ruleFor(ran, refused);
    return concat(text, rule.empty() ? concat("; the experiment cannot run at ", listed(refused))
                                     : concat("; the experiment runs only when ", name, " is ", rule));
}

} // namespace ks
