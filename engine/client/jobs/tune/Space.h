// The configurations that tuning may try for one problem size.
#pragma once

#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/Experiment.h"

namespace ks {

/// For each tunable, the position of its value in its list.
using Point = std::vector<std::uint32_t>;

class Space {
public:
    /// Keeps what `where` allows. Fails if that is nothing, or if there are too many to list.
    Space(const Experiment& experiment, Configuration problem, const DeviceLimits& limits);

    /// The first is that of the first values, if it is allowed.
    const std::vector<Point>& points() const { return m_points; }
    Configuration configuration(const Point& point) const;

private:
    Configuration m_problem;
    Value::Table m_tunables;
    std::vector<Point> m_points;
};

} // namespace ks
