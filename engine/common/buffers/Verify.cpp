#include "engine/common/buffers/Verify.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace ks {
namespace {

constexpr std::size_t block = 1024, maxListed = 10;

class Comparer {
public:
    Comparer(BufferView actual, const std::byte* expected, const Coverage& coverage,
             const Tolerance& tolerance)
        : m_actual(actual),
          m_expected(expected),
          m_coverage(coverage),
          m_tolerance(tolerance),
          m_columns(columnsOf(*actual.type))
    {
    }

    Comparison compare()
    {
        for (m_column = 0; m_column < m_columns.size(); ++m_column) {
            if (!m_coverage.columns.empty() && !m_coverage.columns[m_column])
                continue;
            chooseLimits();
            for (const std::uint64_t element : m_coverage.elements)
                compareRun(element, 1);
            for (std::uint64_t first = 0; m_coverage.elements.empty() && first < m_actual.count;
                 first += block)
                compareRun(first, std::min(m_actual.count - first, block));
        }
        m_result.verdict.sampled = !m_coverage.elements.empty();
        listFirst();
        return std::move(m_result);
    }

private:
    std::uint64_t offsetOf(std::uint64_t element) const
    {
        return element * m_actual.type->size + m_columns[m_column].offset;
    }

    void chooseLimits()
    {
        m_relative = m_tolerance.relative.value_or(0);
        m_absolute = m_tolerance.absolute.value_or(0);
        const Scalar scalar = m_columns[m_column].scalar;
        if (m_tolerance.relative || m_tolerance.absolute || m_tolerance.ulp || !isFloatingPoint(scalar))
            return;
        const std::vector<std::uint64_t>& sample = m_coverage.elements;
        const std::uint64_t count = sample.empty() ? m_actual.count : sample.size();
        std::vector<double> sizes;
        for (std::uint64_t k = 0; k < count; k += count / 1021 + 1) {
            const double size =
                std::abs(loadDouble(scalar, m_expected + offsetOf(sample.empty() ? k : sample[k])));
            if (size > 0 && std::isfinite(size))
                sizes.push_back(size);
        }
        std::ranges::sort(sizes);
        m_relative = defaultTolerance(scalar);
        m_absolute = sizes.empty() ? 0 : m_relative / 10 * sizes[(sizes.size() - 1) / 2];
    }

    void compareRun(std::uint64_t first, std::size_t count)
    {
        const Scalar scalar = m_columns[m_column].scalar;
        const std::size_t stride = m_actual.type->size, size = sizeOf(scalar);
        const std::byte *actual = m_actual.data + offsetOf(first), *expected = m_expected + offsetOf(first);
        m_result.verdict.checked += count;
        if (std::memcmp(actual, expected, (count - 1) * stride + size) == 0)
            return;
        std::array<double, block> got, wanted;
        loadDoubles(scalar, actual, stride, count, got.data());
        loadDoubles(scalar, expected, stride, count, wanted.data());
        const bool real = isFloatingPoint(scalar);
        for (std::size_t k = 0; k < count; ++k) {
            if (real && got[k] != wanted[k] && !(std::isnan(got[k]) && std::isnan(wanted[k])))
                judge(first + k, std::abs(got[k] - wanted[k]), wanted[k]);
            else if (!real &&
                     std::memcmp(actual + k * stride, expected + k * stride, size) != 0) // beyond 2^53 too
                judge(first + k, std::max(std::abs(got[k] - wanted[k]), 1.0), wanted[k]);
        }
    }

    void judge(std::uint64_t element, double error, double wanted)
    {
        Verdict& verdict = m_result.verdict;
        const bool finite = std::isfinite(error);
        const double steps = finite ? error / stepAt(m_columns[m_column].scalar, wanted) : HUGE_VAL;
        verdict.worstAbsolute = std::max(verdict.worstAbsolute, finite ? error : HUGE_VAL);
        verdict.worstRelative = std::max(verdict.worstRelative, finite ? error / std::abs(wanted) : HUGE_VAL);
        verdict.worstUlp = std::max(verdict.worstUlp, steps);
        if (finite &&
            (error <= m_absolute + m_relative * std::abs(wanted) || steps <= m_tolerance.ulp.value_or(0)))
            return;
        if (verdict.mismatches++ == 0)
            m_result.mismatched.resize((m_actual.count * m_columns.size() + 7) / 8);
        const std::uint64_t value = element * m_columns.size() + m_column;
        m_result.mismatched[value / 8] |= std::byte(1 << value % 8);
    }

    void listFirst()
    {
        const bool isStruct = m_actual.type->form == Type::Form::Struct;
        std::vector<Mismatch>& listed = m_result.verdict.first;
        for (std::uint64_t value = 0; value < 8 * m_result.mismatched.size() && listed.size() < maxListed;
             ++value) {
            if ((m_result.mismatched[value / 8] >> value % 8 & std::byte(1)) == std::byte(0))
                continue;
            const std::uint64_t element = value / m_columns.size();
            m_column = value % m_columns.size();
            const Column& column = m_columns[m_column];
            listed.push_back({isStruct ? element : value, isStruct ? column.name : "",
                              scalarText(column.scalar, m_actual.data + offsetOf(element)),
                              scalarText(column.scalar, m_expected + offsetOf(element))});
        }
    }

    BufferView m_actual;
    const std::byte* m_expected;
    const Coverage& m_coverage;
    const Tolerance& m_tolerance;
    std::vector<Column> m_columns;
    std::size_t m_column = 0;
    double m_relative = 0, m_absolute = 0;
    Comparison m_result;
};

} // namespace

double defaultTolerance(Scalar scalar)
{
    switch (scalar) {
    case Scalar::E4m3: return 0.125;
    case Scalar::E5m2: return 0.25;
    case Scalar::Half: return 1e-2;
    case Scalar::BFloat16: return 4e-2;
    case Scalar::Float: return 1e-4;
    case Scalar::Double: return 1e-10;
    default: return 0;
    }
}

Comparison compareBuffers(BufferView actual, const std::byte* expected, const Coverage& coverage,
                          const Tolerance& tolerance)
{
    return Comparer(actual, expected, coverage, tolerance).compare();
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
