#include "engine/common/plan/Shape.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/expression/Evaluator.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

using Sizes = std::vector<std::uint64_t>;

constexpr std::uint64_t usualGroup = 256;

Sizes evaluateSizes(const Value::List& values, const Scope& scope, std::uint64_t least = 1)
{
    if (values.size() > 3)
        fail(Cause::Usage, "a launch has at most 3 dimensions", values[0].place);
    Sizes sizes;
    for (const Value& value : values)
        sizes.push_back(evaluateCount(value, scope, least));
    return sizes;
}

std::uint64_t limitAt(const Sizes& limits, std::size_t axis)
{
    return axis < limits.size() && limits[axis] > 0 ? limits[axis] : UINT64_MAX;
}

class Shaper {
public:
    Shaper(const LaunchSpec& spec, const KernelResources& kernel, const DeviceLimits& limits)
        : m_spec(spec),
          m_kernel(kernel),
          m_limits(limits),
          m_localWord(spec.block.empty() ? "local size" : "block size"),
          m_most(std::min(limitAt({kernel.maxGroupSize}, 0), limitAt({limits.maxGroupSize}, 0)))
    {
    }

    LaunchShape resolve(const Scope& scope) const
    {
        if ((!m_spec.global.empty() && !m_spec.grid.empty()) ||
            (!m_spec.local.empty() && !m_spec.block.empty()))
            refuse("give one of global and grid, and one of local and block", {});
        const bool byGrid = !m_spec.grid.empty();
        LaunchShape shape{evaluateSizes(outer(), scope), evaluateSizes(inner(), scope),
                          evaluateSizes(m_spec.offset, scope, 0), evaluateSizes(m_spec.cluster, scope)};
        if (shape.local.empty()) {
            shape.local = m_kernel.requiredGroup;
            while (shape.local.size() > 1 && shape.local.back() == 1)
                shape.local.pop_back();
        }
        const std::size_t dimensions = std::max({shape.global.size(), shape.local.size(), shape.offset.size(),
                                                 shape.cluster.size(), std::size_t(1)});
        shape.global.resize(dimensions, 1);
        if (shape.local.empty())
            shape.local = choose(byGrid ? Sizes(dimensions, 1 << 20) : shape.global);
        shape.local.resize(dimensions, 1);
        shape.offset.resize(shape.offset.empty() ? 0 : dimensions, 0);
        shape.cluster.resize(shape.cluster.empty() ? 0 : dimensions, 1);
        checkGroup(shape.local);
        for (std::size_t axis = 0; byGrid && axis < dimensions; ++axis)
            shape.global[axis] = product({shape.global[axis], shape.local[axis]});
        checkGrid(shape);
        return shape;
    }

private:
    const Value::List& outer() const { return m_spec.grid.empty() ? m_spec.global : m_spec.grid; }
    const Value::List& inner() const { return m_spec.block.empty() ? m_spec.local : m_spec.block; }

    [[noreturn]] void refuse(std::string message, const Value::List& setting) const
    {
        fail(Cause::Usage, std::move(message), setting.empty() ? m_spec.place : setting[0].place);
    }

    /// Whole warps matter most, then a size near the usual one, then a shape that is square or somewhat wide.
    Sizes choose(const Sizes& global) const
    {
        const std::uint64_t target =
            std::min({usualGroup, m_most, limitAt({m_kernel.suggestedGroupSize}, 0)});
        const auto divisors = [&](std::size_t axis) {
            Sizes sizes = {1};
            for (std::uint64_t size = 2;
                 axis < global.size() && size <= std::min(target, limitAt(m_limits.maxGroupExtent, axis));
                 ++size) {
                if (global[axis] % size == 0)
                    sizes.push_back(size);
            }
            return sizes;
        };
        const auto warp = static_cast<double>(std::max<std::uint64_t>(m_kernel.groupMultiple, 1));
        Sizes best;
        double bestScore = -1;
        const Sizes heights = divisors(1), depths = divisors(2);
        for (const std::uint64_t x : divisors(0)) {
            for (const std::uint64_t y : heights) {
                for (const std::uint64_t z : depths) {
                    const auto total = static_cast<double>(x * y * z);
                    const double skew =
                        global.size() == 1
                            ? 0
                            : std::abs(std::log2(double(x) / double(y)) - 0.5) + std::log2(double(z)) / 2;
                    const double score =
                        100 * total / (std::ceil(total / warp) * warp) + 10 * std::log2(total) - skew;
                    if (x * y * z <= target && score > bestScore) {
                        bestScore = score;
                        best = {x, y, z};
                    }
                }
            }
        }
        best.resize(global.size(), 1);
        return best;
    }

    void checkGroup(const Sizes& local) const
    {
        const std::string stated = concat(m_localWord, ' ', shapeText(local));
        Sizes full = local;
        full.resize(3, 1);
        if (!m_kernel.requiredGroup.empty() && full != m_kernel.requiredGroup)
            refuse(concat(stated, " is not the ", shapeText(m_kernel.requiredGroup),
                          " that the kernel requires"),
                   inner());
        if (product(local) > m_most) {
            const bool byKernel = m_most < limitAt({m_limits.maxGroupSize}, 0);
            refuse(concat(stated, " makes groups of ", product(local), ", but ",
                          byKernel ? "this kernel's registers or launch bounds allow " : "the device allows ",
                          "at most ", m_most),
                   inner());
        }
        for (std::size_t axis = 0; axis < local.size(); ++axis) {
            if (local[axis] > limitAt(m_limits.maxGroupExtent, axis))
                refuse(concat(stated, " passes the device's limit of ", m_limits.maxGroupExtent[axis], " in ",
                              "xyz"[axis]),
                       inner());
        }
    }

    /// The nearest sizes below and above that divide.
    std::string alternatives(std::uint64_t global, std::uint64_t local, std::uint64_t most) const
    {
        std::uint64_t below = std::min(local, global), above = local;
        while (global % below != 0)
            --below;
        while (above <= std::min<std::uint64_t>(most, 65536) && global % above != 0)
            ++above;
        return above <= most && global % above == 0 ? concat(below, " or ", above) : concat(below);
    }

    void checkGrid(const LaunchShape& shape) const
    {
        const BackendFacts& facts = factsOf(m_limits.backend);
        if (!facts.hasGlobalOffset &&
            std::ranges::any_of(shape.offset, [](std::uint64_t offset) { return offset != 0; }))
            refuse(concat(facts.title, " has no global offset; pass it as an argument"), m_spec.offset);
        if (!shape.cluster.empty() && (!facts.hasCooperativeLaunch || m_limits.computeCapability < 90))
            refuse("clusters need CUDA and compute capability 9.0", m_spec.cluster);
        if (m_spec.cooperative && !facts.hasCooperativeLaunch)
            refuse("only CUDA has cooperative launches", {});
        if (product(shape.global) > 1ULL << 48)
            refuse("a launch may have at most 2^48 work-items", outer());
        for (std::size_t axis = 0; axis < shape.global.size(); ++axis) {
            const std::uint64_t global = shape.global[axis], local = shape.local[axis],
                                groups = global / local;
            const std::string where = shape.global.size() > 1 ? concat(" in ", "xyz"[axis]) : "";
            if (global % local != 0) {
                const std::uint64_t most =
                    std::min(m_most / (product(shape.local) / local), limitAt(m_limits.maxGroupExtent, axis));
                refuse(concat(m_localWord, ' ', local, " does not divide global size ", global, where,
                              "; try ", alternatives(global, local, most), ", or a global size of ",
                              (groups + 1) * local, " if the kernel checks its bounds"),
                       inner());
            }
            if (groups > limitAt(m_limits.maxGrid, axis))
                refuse(concat("the grid has ", groups, " blocks", where, ", but the device allows at most ",
                              m_limits.maxGrid[axis]),
                       outer());
            if (!shape.cluster.empty() && groups % shape.cluster[axis] != 0)
                refuse(concat("cluster size ", shape.cluster[axis], " does not divide the grid's ", groups,
                              " blocks", where),
                       m_spec.cluster);
        }
    }

    const LaunchSpec& m_spec;
    const KernelResources& m_kernel;
    const DeviceLimits& m_limits;
    std::string_view m_localWord;
    std::uint64_t m_most;
};

} // namespace

LaunchShape resolveShape(const LaunchSpec& spec, const Scope& scope, const KernelResources& kernel,
                         const DeviceLimits& limits)
{
    return Shaper(spec, kernel, limits).resolve(scope);
}

std::uint64_t product(const Sizes& sizes)
{
    std::uint64_t total = 1;
    for (const std::uint64_t size : sizes) {
        if (__builtin_mul_overflow(total, size, &total))
            return UINT64_MAX;
    }
    return total;
}

std::string shapeText(const Sizes& sizes)
{
    return join(sizes, "×");
}

} // namespace ks
