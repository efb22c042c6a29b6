#include "engine/client/jobs/tune/Space.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/Names.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>

namespace ks {

Space::Space(const Experiment& experiment, Configuration problem, const DeviceLimits& limits)
    : m_problem(std::move(problem)), m_tunables(tunablesOf(experiment))
{
    std::vector<std::uint64_t> sizes;
    for (const Setting& tunable : m_tunables) {
        sizes.push_back(tunable.value.list()->size());
        if (product(sizes) > maxConfigurations)
            fail(Cause::Usage,
                 concat("the tunables may make at most ", groupedText(maxConfigurations), " configurations"),
                 tunable.value.place);
    }
    // `where` is evaluated again only for new values of the tunables that it depends on.
    const std::set<std::string> named =
        experiment.where ? expressionOf(*experiment.where).names() : std::set<std::string>();
    const bool direct = std::ranges::all_of(named, [&](const std::string& name) {
        return !findSetting(experiment.args, name) &&
               (findSetting(m_tunables, name) || !findSetting(experiment.defines, name));
    });
    std::map<Point, bool> allowed;
    for (std::uint64_t number = 0, total = product(sizes); number < total; ++number) {
        Point point, relevant;
        for (std::uint64_t rest = number; const std::uint64_t size : sizes) {
            point.push_back(static_cast<std::uint32_t>(rest % size));
            rest /= size;
            if (!direct || named.contains(m_tunables[point.size() - 1].name))
                relevant.push_back(point.back());
        }
        if (!allowed.contains(relevant))
            allowed[relevant] =
                !experiment.where ||
                toDouble(evaluate(*experiment.where,
                                  Names(experiment, configuration(point), limits).scope())) != 0;
        if (allowed[relevant])
            m_points.push_back(std::move(point));
    }
    if (m_points.empty())
        fail(Cause::Usage,
             concat("no configuration meets this condition",
                    m_problem.empty() ? "" : concat(" for ", tomlText({m_problem}))),
             experiment.where->place);
}

Configuration Space::configuration(const Point& point) const
{
    Configuration config = m_problem;
    for (std::size_t axis = 0; axis < point.size(); ++axis)
        config.push_back({m_tunables[axis].name, m_tunables[axis].value.list()->at(point[axis])});
    return config;
}

} // namespace ks
