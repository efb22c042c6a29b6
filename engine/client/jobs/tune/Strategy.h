// Chooses which configuration to try next, from the times of those that were tried.
//
// After a few at random, it predicts the logarithm of each candidate's time with a Gaussian process, in which
// configurations that share more values are more alike, and takes the one with the best chance.
#pragma once

#include "engine/client/jobs/tune/Space.h"

#include <random>

namespace ks {

class Strategy {
public:
    /// The points must outlive it. Without `guided` the order is random, which suits trying them all.
    Strategy(const std::vector<Point>& points, bool guided, std::uint64_t seed = 1);

    /// The first point comes first. Empty when all have been handed out.
    std::optional<std::size_t> next();
    /// No time means that it failed. A point that was never handed out is then not handed out.
    void report(std::size_t point, std::optional<double> time);
    /// For a point that was handed out and could not be tried.
    void giveBack(std::size_t point);

private:
    std::size_t maxPromising();

    const std::vector<Point>& m_points;
    bool m_guided;
    std::mt19937_64 m_random;
    std::vector<std::size_t> m_untried; ///< Shuffled; the last goes next.
    std::vector<std::pair<double, std::size_t>>
        m_tried; ///< The logarithm of the time, infinite for a failure.
};

} // namespace ks
