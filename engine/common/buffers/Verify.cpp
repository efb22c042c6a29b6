#include "engine/common/buffers/Verify.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace ks {
namespace {

constexpr std::size_t block = 1024, maxListed = 10;

/// Small enough for a kernel that adds to it to change it, so that this can be told from not writing.
Number poisonOf(Scalar scalar)
{
    return isFloatingPoint(scalar) ? Number(-77.25) : Number(-77);
}

/// With two digits, and no less than the value.
std::string roundedUp(double value)
{
    const int exponent = static_cast<int>(std::floor(std::log10(value))) - 1;
    const auto digits = static_cast<int>(std::floor(value / std::pow(10.0, exponent))) + 1;
    return shortestText(parseDouble(concat(digits, 'e', exponent)).value_or(value));
}

/// Judges one column. Most values pass at a glance; the expression is computed again only for the others.
class ColumnComparer {
public:
    ColumnComparer(BufferView actual, const Expected& expected, const Tolerance& tolerance,
                   const Column& column)
        : m_actual(actual),
          m_expected(expected),
          m_column(column),
          m_scalar(column.scalar),
          m_isDefault(tolerance.isDefault()),
          m_bounds(boundsOf(tolerance, m_scalar))
    {
        storeNumber(m_scalar, poisonOf(m_scalar), m_poison.data());
    }

    /// Gets each wrong element, with what was expected if the stored value does not say it.
    std::function<void(std::uint64_t, std::optional<Number>)> onMismatch;
    double neededAbsolute = 0; ///< Beside the relative tolerance, for all values to pass.

    void compare(Comparison& result)
    {
        m_result = &result;
        const std::vector<std::uint64_t>& sample = m_expected.coverage.elements;
        for (const std::uint64_t element : sample)
            compareRun(element, 1);
        for (std::uint64_t first = 0; sample.empty() && first < m_actual.count; first += block)
            compareRun(first, std::min(m_actual.count - first, block));
        judgeDoubtful();
    }

    const Populations& populations()
    {
        return m_populations
                   ? *m_populations
                   : m_populations.emplace(octavesOf({m_actual.type, m_expected.values, m_actual.count},
                                                     m_column, m_expected.coverage));
    }

private:
    std::uint64_t offsetOf(std::uint64_t element) const
    {
        return element * m_actual.type->size + m_column.offset;
    }

    /// Notes the error too.
    bool isWithin(double error, double wanted)
    {
        Verdict& verdict = m_result->verdict;
        const bool finite = std::isfinite(error);
        const double steps = finite ? error / stepAt(m_scalar, wanted) : HUGE_VAL;
        verdict.worstAbsolute = std::max(verdict.worstAbsolute, finite ? error : HUGE_VAL);
        verdict.worstRelative = std::max(verdict.worstRelative, finite ? error / std::abs(wanted) : HUGE_VAL);
        verdict.worstUlp = std::max(verdict.worstUlp, steps);
        const double excess = finite ? error - m_bounds.relative * std::abs(wanted) : HUGE_VAL;
        neededAbsolute = std::max(neededAbsolute, excess);
        return excess <= m_bounds.absolute || steps <= m_bounds.ulp ||
               (m_isDefault && finite && isFloatingPoint(m_scalar) &&
                error <= populations().allowedAround(wanted, m_scalar));
    }

    void compareRun(std::uint64_t first, std::size_t count)
    {
        const std::size_t stride = m_actual.type->size, size = sizeOf(m_scalar);
        const std::byte *actual = m_actual.data + offsetOf(first),
                        *expected = m_expected.values + offsetOf(first);
        m_result->verdict.checked += count;
        if (m_expected.coverage.hasMisfits) {
            for (std::size_t k = 0; k < count; ++k)
                m_doubtful.push_back(first + k);
        } else if (std::memcmp(actual, expected, (count - 1) * stride + size) != 0) {
            std::array<double, block> got, wanted;
            loadDoubles(m_scalar, actual, stride, count, got.data());
            loadDoubles(m_scalar, expected, stride, count, wanted.data());
            for (std::size_t k = 0; k < count; ++k) {
                // Doubles do not hold all integers of 64 bits.
                if (isFloatingPoint(m_scalar)
                        ? got[k] != wanted[k] && !(std::isnan(got[k]) && std::isnan(wanted[k])) &&
                              !isWithin(std::abs(got[k] - wanted[k]), wanted[k])
                        : std::memcmp(actual + k * stride, expected + k * stride, size) != 0)
                    m_doubtful.push_back(first + k);
            }
        }
        if (m_doubtful.size() >= block)
            judgeDoubtful();
    }

    void judgeDoubtful()
    {
        const bool wantsErrors = m_isDefault && isFloatingPoint(m_scalar);
        // Once the verdict is beyond doubt, errors far above any bound so far are not worth computing one
        // for.
        if (m_wrong >= block && !m_expected.coverage.hasMisfits) {
            for (const std::uint64_t element : std::exchange(m_doubtful, {})) {
                const double error = loadDouble(m_scalar, m_actual.data + offsetOf(element)) -
                                     loadDouble(m_scalar, m_expected.values + offsetOf(element));
                if (std::abs(error) <= 16 * m_largestBound)
                    m_doubtful.push_back(element);
                else
                    judge(element, nullptr);
            }
        }
        const bool computes =
            m_expected.exact && !m_doubtful.empty() && (wantsErrors || m_expected.coverage.hasMisfits);
        const std::vector<ExactValue> exact =
            computes ? m_expected.exact(m_column.offset, m_doubtful, roundingOf(m_scalar))
                     : std::vector<ExactValue>();
        for (std::size_t k = 0; k < m_doubtful.size(); ++k)
            judge(m_doubtful[k], computes ? &exact[k] : nullptr);
        m_doubtful.clear();
    }

    void judge(std::uint64_t element, const ExactValue* exact)
    {
        m_largestBound = exact ? std::fmax(m_largestBound, exact->error) : m_largestBound;
        const std::byte* actual = m_actual.data + offsetOf(element);
        const long double got = exactly(loadNumber(m_scalar, actual));
        const long double stored = exactly(loadNumber(m_scalar, m_expected.values + offsetOf(element)));
        const bool misfits = exact && m_expected.coverage.hasMisfits && !fits(m_scalar, exact->number);
        const long double wanted = misfits ? exactly(exact->number) : stored;
        if (got == wanted || (std::isnan(got) && std::isnan(wanted)))
            return;
        const auto error = static_cast<double>(std::abs(got - wanted));
        // An infinity where a finite value is expected is an overflow, which no cast hides by accident.
        if (misfits && got == stored && std::isfinite(got) && (m_isDefault || error >= 1)) {
            if (m_result->narrowed++ == 0)
                m_result->firstNarrowed = {element, m_column.name, scalarText(m_scalar, actual),
                                           numberText(exact->number)};
            return;
        }
        if (isWithin(error, static_cast<double>(wanted)))
            return;
        if (m_isDefault && isFloatingPoint(m_scalar) && std::isfinite(error) && exact &&
            error <= (m_expected.isExact ? 1 : 2) * exact->error && std::isfinite(exact->error))
            return;
        ++m_wrong;
        m_result->verdict.poisoned += std::memcmp(actual, m_poison.data(), sizeOf(m_scalar)) == 0;
        onMismatch(element, misfits ? std::optional(exact->number) : std::nullopt);
    }

    BufferView m_actual;
    const Expected& m_expected;
    const Column& m_column;
    Scalar m_scalar;
    bool m_isDefault;
    Bounds m_bounds;
    std::array<std::byte, 8> m_poison{};
    std::optional<Populations> m_populations;
    std::vector<std::uint64_t> m_doubtful;
    std::uint64_t m_wrong = 0;
    double m_largestBound = 0;
    Comparison* m_result = nullptr;
};

/// Of the columns that failed.
struct Shortfall {
    double relative = 0, neededAbsolute = 0;
    bool isNarrow = true;
};

/// Empty unless the errors are of a size that rounding could explain.
std::string passingTolerance(const Verdict& verdict, const Tolerance& tolerance, const Shortfall& shortfall)
{
    if (shortfall.relative > 0 && verdict.worstRelative <= std::min(100 * shortfall.relative, 0.1))
        return "rtol = " + roundedUp(verdict.worstRelative);
    if (!shortfall.isNarrow || !std::isfinite(shortfall.neededAbsolute))
        return {};
    return concat(!tolerance.isDefault() ? "" : concat("rtol = ", shortfall.relative, ", "),
                  "atol = ", roundedUp(shortfall.neededAbsolute));
}

} // namespace

Comparison compareBuffers(BufferView actual, const Expected& expected, const Tolerance& tolerance)
{
    const std::vector<Column> columns = columnsOf(*actual.type);
    const Coverage& coverage = expected.coverage;
    const bool isStruct = actual.type->form == Type::Form::Struct;
    Comparison result;
    Verdict& verdict = result.verdict;
    Shortfall shortfall;
    std::map<std::uint64_t, Mismatch> first;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        if (!coverage.columns.empty() && !coverage.columns[k])
            continue;
        const Column& column = columns[k];
        ColumnComparer comparer(actual, expected, tolerance, column);
        std::uint64_t wrong = 0;
        comparer.onMismatch = [&](std::uint64_t element, std::optional<Number> exact) {
            if (verdict.mismatches++ == 0)
                result.mismatched.resize((actual.count * columns.size() + 7) / 8);
            const std::uint64_t value = element * columns.size() + k,
                                offset = element * actual.type->size + column.offset;
            result.mismatched[value / 8] |= std::byte(1 << value % 8);
            if (wrong++ < maxListed)
                first[value] = {isStruct ? element : value, isStruct ? column.name : "",
                                scalarText(column.scalar, actual.data + offset),
                                exact ? numberText(*exact)
                                      : scalarText(column.scalar, expected.values + offset)};
        };
        comparer.compare(result);
        verdict.unchecked += coverage.elements.empty() ? 0 : actual.count - coverage.elements.size();
        const double usual = defaultTolerance(column.scalar);
        shortfall.neededAbsolute = std::max(shortfall.neededAbsolute, comparer.neededAbsolute);
        if (wrong > 0) {
            shortfall.relative = std::max(shortfall.relative, usual);
            shortfall.isNarrow =
                shortfall.isNarrow && usual > 0 &&
                comparer.neededAbsolute <= std::min(10 * usual, 0.02) * comparer.populations().largest();
        }
    }
    verdict.sampled = !coverage.elements.empty();
    for (auto entry = first.begin(); entry != first.end() && verdict.first.size() < maxListed; ++entry)
        verdict.first.push_back(entry->second);
    if (verdict.mismatches > 0)
        verdict.passingTolerance = passingTolerance(verdict, tolerance, shortfall);
    return result;
}

void poisonBuffer(const Type& type, std::uint64_t count, std::byte* data)
{
    for (const Column& column : columnsOf(type))
        storeNumber(column.scalar, poisonOf(column.scalar), data + column.offset);
    for (std::uint64_t k = 1; k < count; ++k)
        std::memcpy(data + k * type.size, data, type.size);
}

std::uint64_t countNans(BufferView buffer)
{
    std::uint64_t nans = 0;
    std::array<double, block> values;
    for (const Column& column : columnsOf(*buffer.type)) {
        for (std::uint64_t first = 0; isFloatingPoint(column.scalar) && first < buffer.count;
             first += block) {
            const std::size_t count = std::min(buffer.count - first, block);
            loadDoubles(column.scalar, buffer.data + first * buffer.type->size + column.offset,
                        buffer.type->size, count, values.data());
            for (std::size_t k = 0; k < count; ++k)
                nans += std::isnan(values[k]);
        }
    }
    return nans;
}

} // namespace ks
