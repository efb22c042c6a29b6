#include "engine/common/expression/Node.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace ks {
namespace {

using Int = std::int64_t;
using Bits = std::uint64_t;

constexpr Bits maxUnwatchedWork = 20'000'000;

/// sum, max_of and min_of over values of type T.
template <class T>
class Reduction : public Node {
public:
    Reduction(const std::string& name, NodePointer from, NodePointer to, NodePointer term)
        : Node(term->isFloatingPoint()),
          m_sign(name == "max_of"   ? 1
                 : name == "min_of" ? -1
                                    : 0),
          m_from(std::move(from)),
          m_to(std::move(to)),
          m_term(std::move(term))
    {
    }

    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        m_from->compute(evaluation, count, mask);
        m_to->compute(evaluation, count, mask);
        m_from->spread(count);
        m_to->spread(count);
        std::array<Bits, blockSize> lengths{};
        for (std::size_t k = 0; k < count; ++k) {
            if ((!mask || mask[k]) && m_to->integers[k] > m_from->integers[k])
                lengths[k] = Bits(m_to->integers[k]) - Bits(m_from->integers[k]);
        }
        std::fill_n(valuesOf(*this), count, identity());
        // A block runs along whichever is longer: the positions, or one position's terms.
        const Bits longest = *std::ranges::max_element(lengths);
        if (longest < std::min<Bits>(count, 64))
            return reduceAcross(evaluation, count, lengths.data(), longest);
        for (std::size_t k = 0; k < count; ++k)
            reduceOne(evaluation, k, lengths[k]);
    }

private:
    static T* valuesOf(Node& node)
    {
        if constexpr (std::is_same_v<T, double>)
            return node.doubles.data();
        else
            return node.integers.data();
    }

    T identity() const
    {
        using Limits = std::numeric_limits<T>;
        const T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
        return m_sign == 0 ? 0 : m_sign < 0 ? highest : Limits::has_infinity ? -highest : Limits::lowest();
    }

    T combined(T total, T term) const
    {
        if constexpr (std::is_same_v<T, double>)
            return m_sign == 0 || std::isnan(term) ? total + term
                   : m_sign > 0                    ? std::max(total, term)
                                                   : std::min(total, term);
        else
            return m_sign == 0  ? Int(Bits(total) + Bits(term))
                   : m_sign > 0 ? std::max(total, term)
                                : std::min(total, term);
    }

    const T* computeTerms(Evaluation& evaluation, std::size_t count, Mask mask)
    {
        evaluation.work += count;
        if (evaluation.scope.checkpoint)
            evaluation.scope.checkpoint();
        else if (evaluation.work > maxUnwatchedWork)
            fail(Cause::Usage, "the expression has more than 20 million terms", evaluation.place);
        evaluation.variables.push_back({m_counter.data(), false});
        m_term->compute(evaluation, count, mask);
        evaluation.variables.pop_back();
        m_term->spread(count);
        return valuesOf(*m_term);
    }

    void reduceAcross(Evaluation& evaluation, std::size_t count, const Bits* lengths, Bits longest)
    {
        T* totals = valuesOf(*this);
        std::array<std::uint8_t, blockSize> active{};
        for (Bits step = 0; step < longest; ++step) {
            for (std::size_t k = 0; k < count; ++k) {
                m_counter[k] = Int(Bits(m_from->integers[k]) + step);
                active[k] = step < lengths[k];
            }
            const T* terms = computeTerms(evaluation, count, active.data());
            for (std::size_t k = 0; k < count; ++k)
                totals[k] = active[k] ? combined(totals[k], terms[k]) : totals[k];
        }
    }

    void reduceOne(Evaluation& evaluation, std::size_t position, Bits length)
    {
        const std::vector<Evaluation::Variable> outer = evaluation.variables;
        for (Evaluation::Variable& variable : evaluation.variables)
            variable = {variable.values + (variable.uniform ? 0 : position), true};
        T total = identity();
        for (Bits done = 0; done < length;) {
            const std::size_t count = std::min<Bits>(length - done, blockSize);
            std::iota(m_counter.data(), m_counter.data() + count,
                      Int(Bits(m_from->integers[position]) + done));
            const T* terms = computeTerms(evaluation, count, nullptr);
            for (std::size_t k = 0; k < count; ++k)
                total = combined(total, terms[k]);
            done += count;
        }
        valuesOf(*this)[position] = total;
        evaluation.variables = outer;
    }

    int m_sign; ///< 1 for a maximum, -1 for a minimum, 0 for a sum.
    NodePointer m_from, m_to, m_term;
    std::array<Int, blockSize> m_counter{};
};

} // namespace

NodePointer reductionNode(const std::string& name, NodePointer from, NodePointer to, NodePointer term)
{
    if (term->isFloatingPoint())
        return std::make_unique<Reduction<double>>(name, std::move(from), std::move(to), std::move(term));
    return std::make_unique<Reduction<Int>>(name, std::move(from), std::move(to), std::move(term));
}

} // namespace ks
