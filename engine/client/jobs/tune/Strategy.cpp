#include "engine/client/jobs/tune/Strategy.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ks {
namespace {

using Vector = std::vector<double>;

constexpr std::size_t randomStart = 6, maxModelled = 96, maxCandidates = 512;
constexpr double likenessKept = 0.75; ///< With each value that differs.
constexpr double noise = 0.02, optimism = 1.0;

int distance(const Point& a, const Point& b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(), std::not_equal_to());
}

double likeness(const Point& a, const Point& b)
{
    return std::pow(likenessKept, distance(a, b));
}
double dot(const Vector& a, const Vector& b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Solves L x = b for a lower triangle, given by rows.
Vector solved(const std::vector<Vector>& lower, const Vector& b)
{
    Vector x;
    for (std::size_t row = 0; row < lower.size(); ++row)
        x.push_back((b[row] - dot(x, lower[row])) / lower[row][row]);
    return x;
}

} // namespace

Strategy::Strategy(const std::vector<Point>& points, bool guided, std::uint64_t seed)
    : m_points(points), m_guided(guided), m_random(seed), m_untried(points.size())
{
    std::iota(m_untried.rbegin(), m_untried.rend(), 0);
    if (!m_untried.empty())
        std::shuffle(m_untried.begin(), m_untried.end() - 1, m_random);
}

std::optional<std::size_t> Strategy::next()
{
    if (m_untried.empty())
        return std::nullopt;
    if (m_guided && m_tried.size() >= randomStart)
        std::swap(m_untried[maxPromising()], m_untried.back());
    const std::size_t point = m_untried.back();
    m_untried.pop_back();
    return point;
}

void Strategy::report(std::size_t point, std::optional<double> time)
{
    std::erase(m_untried, point);
    m_tried.emplace_back(time > 0.0 ? std::log(*time) : HUGE_VAL, point);
}

void Strategy::giveBack(std::size_t point)
{
    m_untried.push_back(point);
}

/// Gives a position in m_untried.
std::size_t Strategy::maxPromising()
{
    std::ranges::sort(m_tried);
    // Differences among slow configurations say little, so times above the upper quartile, and failures, are
    // capped at it.
    const auto timed = static_cast<std::size_t>(
        std::ranges::count_if(m_tried, [](const auto& tried) { return std::isfinite(tried.first); }));
    const double ceiling = timed > 0 ? m_tried[(timed - 1) * 3 / 4].first + 0.01 : 0;
    std::vector<std::size_t> modelled;
    Vector values;
    for (std::size_t k = 0; k < m_tried.size();
         k += k < maxModelled / 2 ? 1 : 1 + 2 * m_tried.size() / maxModelled) {
        modelled.push_back(m_tried[k].second);
        values.push_back(std::min(m_tried[k].first, ceiling));
    }
    const auto count = static_cast<double>(values.size());
    const double mean = std::reduce(values.begin(), values.end()) / count;
    for (double& value : values)
        value -= mean;
    const double scale = std::sqrt(dot(values, values) / count) + 1e-9;

    const auto likenesses = [&](std::size_t point) {
        Vector row;
        for (const std::size_t other : modelled)
            row.push_back(likeness(m_points[point], m_points[other]));
        return row;
    };
    std::vector<Vector> lower; // Cholesky's factor of the likenesses
    for (const std::size_t point : modelled) {
        Vector row = solved(lower, likenesses(point));
        row.push_back(std::sqrt(std::max(1 + noise - dot(row, row), noise)));
        lower.push_back(std::move(row));
    }
    const Vector weights = solved(lower, values);

    std::pair<double, std::size_t> best = {HUGE_VAL, 0};
    for (std::size_t at = 0; at < m_untried.size(); ++at) {
        const bool sampled =
            m_untried.size() <= maxCandidates || m_random() % m_untried.size() < maxCandidates;
        if (!sampled && distance(m_points[m_untried[at]], m_points[modelled[0]]) > 1)
            continue;
        const Vector projected = solved(lower, likenesses(m_untried[at]));
        best = std::min(best, {dot(projected, weights) -
                                   optimism * scale * std::sqrt(std::max(1 - dot(projected, projected), 0.0)),
                               at});
    }
    return best.second;
}

} // namespace ks
