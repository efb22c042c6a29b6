#include "engine/common/expression/Node.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>

namespace ks {
namespace {

using Int = std::int64_t;
using Bits = std::uint64_t;

constexpr Bits maxUnwatchedWork = 20'000'000;

/// Roundings are taken to be independent, so they add up as squares.
struct ErrorOfSum {
    double squaredErrors = 0, squaredPartials = 0, largestPartial = 0, sizes = 0;

    void add(double term, double error, double partial)
    {
        squaredErrors += error * error;
        squaredPartials += partial * partial;
        largestPartial = std::max(largestPartial, std::abs(partial));
        sizes += std::abs(term);
    }

    double bound(const Rounding& rounding) const
    {
        const double inOrder =
            std::min(rounding.step * std::sqrt(squaredPartials), rounding.relative * largestPartial);
        // In another order, the terms of each sign may meet first.
        const double reordered = std::min(rounding.step / 4, double(FLT_EPSILON)) * sizes;
        return std::hypot(std::sqrt(squaredErrors), std::max(inOrder, reordered));
    }
};

class Histogram : public Node {
public:
    Histogram(NodePointer from, NodePointer to, NodePointer key, NodePointer weight, NodePointer bin,
              bool watchesOverflow)
        : Node(false),
          m_from(std::move(from)),
          m_to(std::move(to)),
          m_key(std::move(key)),
          m_weight(std::move(weight)),
          m_bin(std::move(bin)),
          m_watchesOverflow(watchesOverflow)
    {
        isUnsigned = m_weight->isUnsigned;
    }

    void compute(Evaluation& evaluation, std::size_t count, Mask mask) override
    {
        if (!m_totals)
            countAll(evaluation);
        m_bin->compute(evaluation, count, mask);
        m_bin->spread(count);
        for (std::size_t k = 0; k < count; ++k) {
            const auto found = m_totals->find(m_bin->integers[k]);
            integers[k] = found == m_totals->end() ? 0 : Int(found->second.bits);
            if (m_watchesOverflow && (!mask || mask[k]) && found != m_totals->end() &&
                (m_hasWrappedTerms || hasWrapped(found->second.exact, integerAsDouble(integers[k]))))
                evaluation.noteOverflow(k);
        }
    }
    CodeWriter::Term write(CodeWriter&) const override { throw NeedsInterpreter(); }

private:
    struct Total {
        Bits bits = 0;
        double exact = 0;
    };

    void countAll(Evaluation evaluation)
    {
        evaluation.overflowAt.reset();
        evaluation.variables[0].uniform = true;
        evaluation.indexed = false;
        m_totals.emplace();
        m_from->compute(evaluation, 1, nullptr);
        m_to->compute(evaluation, 1, nullptr);
        std::array<Int, blockSize> counter{};
        evaluation.variables.push_back({counter.data(), false});
        for (Int first = m_from->integers[0], end = m_to->integers[0]; first < end;) {
            const std::size_t count = std::min<Bits>(Bits(end) - Bits(first), blockSize);
            std::iota(counter.data(), counter.data() + count, first);
            evaluation.scope.checkpoint();
            for (Node* node : {m_key.get(), m_weight.get()}) {
                node->compute(evaluation, count, nullptr);
                node->spread(count);
            }
            for (std::size_t k = 0; k < count; ++k) {
                Total& total = (*m_totals)[m_key->integers[k]];
                total.bits += Bits(m_weight->integers[k]);
                total.exact += integerAsDouble(m_weight->integers[k]);
            }
            if (m_totals->size() > maxUnwatchedWork)
                fail(Cause::Usage, "the sum compares more than 20 million different values",
                     evaluation.place);
            first += Int(count);
        }
        m_hasWrappedTerms = evaluation.overflowAt.has_value();
    }

    NodePointer m_from, m_to, m_key, m_weight, m_bin;
    bool m_watchesOverflow, m_hasWrappedTerms = false;
    std::optional<std::unordered_map<Int, Total>> m_totals;
};

/// sum, max_of and min_of over values of type T.
template <class T>
class Reduction : public Node {
public:
    Reduction(const std::string& name, NodePointer from, NodePointer to, NodePointer term,
              bool watchesOverflow)
        : Node(term->isFloatingPoint()),
          m_sign(name == "max_of"   ? 1
                 : name == "min_of" ? -1
                                    : 0),
          m_watchesOverflow(watchesOverflow && m_sign == 0 && !isFloatingPoint()),
          m_from(std::move(from)),
          m_to(std::move(to)),
          m_term(std::move(term))
    {
        isUnsigned = m_term->isUnsigned;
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
        if (longest < std::min<Bits>(count, 64) && !evaluation.rounding)
            return reduceAcross(evaluation, count, lengths.data(), longest);
        for (std::size_t k = 0; k < count; ++k)
            reduceOne(evaluation, k, lengths[k]);
    }

    CodeWriter::Term write(CodeWriter& code) const override
    {
        const std::string type = !isFloatingPoint() && (isUnsigned || m_sign == 0) ? "(ulong)" : "";
        std::string sum = concat(type, "$0 + ", type, "$1");
        if (const char* real = isUnsigned ? "(double)(ulong)" : "(double)(long)"; m_watchesOverflow)
            sum = concat("(failed |= hasWrapped(", real, "$0 + ", real, "$1, ", real, '(', sum, ")), ", sum,
                         ')');
        const std::string extreme = concat(isFloatingPoint() ? "isnan($1) ? $0 + $1 : " : "",
                                           m_sign > 0 ? "GREATER(" : "LESSER(", type, "$0, ", type, "$1)");
        const CodeWriter::Term from = m_from->write(code), to = m_to->write(code);
        return code.reduce(from, to, code.constant(std::bit_cast<Bits>(identity()), isFloatingPoint()),
                           m_sign == 0 ? sum : extreme, [&] { return m_term->write(code); });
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
        if (isUnsigned)
            return m_sign < 0 ? -1 : 0;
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
                   : isUnsigned ? Int(m_sign > 0 ? std::max(Bits(total), Bits(term))
                                                 : std::min(Bits(total), Bits(term)))
                   : m_sign > 0 ? std::max(total, term)
                                : std::min(total, term);
    }

    bool wraps(T total, T term) const
    {
        return m_watchesOverflow && hasWrapped(integerAsDouble(Int(total)) + integerAsDouble(Int(term)),
                                               integerAsDouble(Int(combined(total, term))));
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
            for (std::size_t k = 0; m_watchesOverflow && k < count; ++k) {
                if (active[k] && wraps(totals[k], terms[k]))
                    evaluation.noteOverflow(k);
            }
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
        ErrorOfSum error;
        for (Bits done = 0; done < length;) {
            const std::size_t count = std::min<Bits>(length - done, blockSize);
            std::iota(m_counter.data(), m_counter.data() + count,
                      Int(Bits(m_from->integers[position]) + done));
            const T* terms = computeTerms(evaluation, count, nullptr);
            if (evaluation.rounding && isFloatingPoint()) {
                for (std::size_t k = 0; k < count; ++k) {
                    total = combined(total, terms[k]);
                    if (m_sign == 0)
                        error.add(double(terms[k]), m_term->errors[k], double(total));
                    else if (total == terms[k])
                        error = {m_term->errors[k] * m_term->errors[k]};
                }
            } else {
                for (std::size_t k = 0; k < count; ++k) {
                    if (wraps(total, terms[k]))
                        evaluation.noteOverflow(k);
                    total = combined(total, terms[k]);
                }
            }
            done += count;
        }
        if (evaluation.rounding && isFloatingPoint())
            errors[position] = error.bound(*evaluation.rounding);
        valuesOf(*this)[position] = total;
        evaluation.variables = outer;
    }

    int m_sign; ///< 1 for a maximum, -1 for a minimum, 0 for a sum.
    bool m_watchesOverflow;
    NodePointer m_from, m_to, m_term;
    std::array<Int, blockSize> m_counter{};
};

} // namespace

NodePointer histogramNode(NodePointer from, NodePointer to, NodePointer key, NodePointer weight,
                          NodePointer bin, bool watchesOverflow)
{
    return std::make_unique<Histogram>(std::move(from), std::move(to), std::move(key), std::move(weight),
                                       std::move(bin), watchesOverflow);
}

NodePointer reductionNode(const std::string& name, NodePointer from, NodePointer to, NodePointer term,
                          bool watchesOverflow)
{
    if (term->isFloatingPoint())
        return std::make_unique<Reduction<double>>(name, std::move(from), std::move(to), std::move(term),
                                                   false);
    return std::make_unique<Reduction<Int>>(name, std::move(from), std::move(to), std::move(term),
                                            watchesOverflow);
}

} // namespace ks
