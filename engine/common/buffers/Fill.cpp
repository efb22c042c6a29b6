#include "engine/common/buffers/Fill.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Parallel.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numeric>

namespace ks {
namespace {

/// In terms of sum() and its like, each a few nanoseconds. So many are computed however slow the host is.
constexpr double maxWorkInFull = 3e8, workOfSample = 6e7;

std::int64_t indexOf(const Stroke& stroke, std::uint64_t element)
{
    return static_cast<std::int64_t>(element * stroke.components + stroke.component);
}

/// The terms of sum() and its like that one element takes.
double workOf(const Stroke& stroke, const Scope& scope)
{
    if (stroke.count <= 16 || !stroke.value->text() ||
        !(contains(*stroke.value->text(), "sum") || contains(*stroke.value->text(), "_of")))
        return 0;
    Evaluator evaluator = evaluatorOf(stroke, scope);
    for (const std::uint64_t element : {stroke.count / 7, stroke.count / 2, stroke.count - 2})
        evaluator.at(indexOf(stroke, stroke.first + element));
    return static_cast<double>(evaluator.work()) / 3;
}

double workOfElement(const std::vector<Stroke>& strokes, std::uint64_t count, const Scope& scope)
{
    double work = 0;
    for (const Stroke& stroke : strokes)
        work += stroke.count == count ? workOf(stroke, scope) : 0;
    return work;
}

/// The first and last element, and one from each stretch between them.
std::vector<std::uint64_t> sampleOf(const std::vector<Stroke>& strokes, std::uint64_t count,
                                    const Scope& scope)
{
    const double workEach = workOfElement(strokes, count, scope), all = workEach * static_cast<double>(count);
    if (all <= maxWorkInFull)
        return {};
    const Stopwatch watch;
    double done = 0;
    while (watch.seconds() < 0.02)
        done += 3 * workOfElement(strokes, count, scope);
    const double affordable =
        done / watch.seconds() * static_cast<double>(threadsFor(all)) * scope.secondsToVerify;
    if (all <= affordable)
        return {};
    const auto size =
        static_cast<std::uint64_t>(std::max(std::max(workOfSample, affordable / 4) / workEach, 16.0));
    std::vector<std::uint64_t> elements;
    for (std::uint64_t k = 0; k < size; ++k)
        elements.push_back(k * (count / size) + std::min(k, count % size) +
                           shortHash(concat(k)) % (count / size));
    elements.front() = 0;
    elements.back() = count - 1;
    return elements;
}

/// Whether the values were stored with no more than rounding.
bool allFit(const Node& values, std::size_t count, Scalar scalar)
{
    if (scalar == Scalar::Double || (scalar == Scalar::Float && !values.isFloatingPoint()))
        return true;
    if (!values.isFloatingPoint()) {
        const auto [least, most] = std::ranges::minmax_element(std::span(values.integers).first(count));
        return fits(scalar, values.at(static_cast<std::size_t>(&*least - values.integers.data()))) &&
               fits(scalar, values.at(static_cast<std::size_t>(&*most - values.integers.data()))) &&
               (!values.isUnsigned || *least >= 0 || scalar == Scalar::UInt64);
    }
    double least = 0, most = 0;
    bool whole = true;
    for (const double value : std::span(values.doubles).first(count)) {
        least = value < least && (value > -HUGE_VAL || sizeOf(scalar) == 1) ? value : least;
        most = value > most && (value < HUGE_VAL || sizeOf(scalar) == 1) ? value : most;
    }
    for (std::size_t k = 0; k < count && !isFloatingPoint(scalar); ++k)
        whole =
            whole && std::isfinite(values.doubles[k]) && values.doubles[k] == std::floor(values.doubles[k]);
    return whole && fits(scalar, least) && fits(scalar, most);
}

/// One for each thread. Only a single one may call the scope's own checkpoint.
std::vector<Evaluator> evaluatorsOf(const Stroke& stroke, Scope scope, std::size_t threads,
                                    const std::stop_token& stop)
{
    threads = scope.checkpoint ? threads : 1;
    if (threads > 1)
        scope.checkpoint = [stop] {
            if (stop.stop_requested())
                fail(Cause::Cancelled, "stopped");
        };
    std::vector<Evaluator> evaluators;
    while (evaluators.size() < threads)
        evaluators.push_back(evaluatorOf(stroke, scope));
    return evaluators;
}

/// `coverage` is null for first contents. `progress` gets the share of the stroke that is done.
void paint(const Stroke& stroke, std::uint64_t stride, std::byte* data, const Scope& scope,
           Coverage* coverage, const std::function<void(double)>& progress)
{
    data += stroke.offset;
    const std::string* text = stroke.value->text();
    if (const auto integer =
            text && stroke.count == 1 && !text->starts_with('0') ? parseInteger(*text) : std::nullopt) {
        storeNumber(stroke.scalar, *integer, data + stroke.first * stride);
        if (coverage)
            coverage->hasMisfits |= !fits(stroke.scalar, *integer);
        return;
    }
    std::atomic<bool> hasMisfits = false;
    const bool isSampled = coverage && !coverage->elements.empty() && stroke.count > 1;
    const std::uint64_t count = isSampled ? coverage->elements.size() : stroke.count;
    const double workEach = workOf(stroke, scope) + 1;
    const std::uint64_t step = isSampled || workEach > 1e5 ? 1 : blockSize,
                        pieces = (count + step - 1) / step;
    const std::stop_source stop;
    std::vector<Evaluator> evaluators =
        evaluatorsOf(stroke, scope, threadsFor(workEach * static_cast<double>(count)), stop.get_token());
    const auto work = [&](std::size_t thread, std::uint64_t piece) {
        const std::uint64_t first = isSampled ? coverage->elements[piece] : stroke.first + piece * step;
        const std::size_t size = std::min(count - piece * step, step);
        std::array<std::int64_t, blockSize> indices;
        for (std::size_t k = 0; k < size; ++k)
            indices[k] = indexOf(stroke, first + k);
        const Node& values = evaluators[thread].compute({indices.data(), size});
        values.store(stroke.scalar, size, data + first * stride, stride);
        if (coverage && !hasMisfits && !allFit(values, size, stroke.scalar))
            hasMisfits = true;
    };
    forEachPiece(pieces, evaluators.size(), stop, work, [&](std::uint64_t begun) {
        progress(static_cast<double>(begun) / static_cast<double>(pieces));
        if (scope.checkpoint)
            scope.checkpoint();
    });
    if (!coverage)
        return;
    coverage->hasMisfits |= hasMisfits;
    for (const Evaluator& evaluator : evaluators) {
        if (const auto at = evaluator.overflowAt())
            coverage->overflowAt = std::min(coverage->overflowAt.value_or(*at), *at);
    }
}

/// A signed product or shift that has passed 2^63 is meant as a ulong.
bool fitsArgument(Scalar scalar, Number number, const std::string& text)
{
    const bool wrapped =
        scalar == Scalar::UInt64 && std::holds_alternative<std::int64_t>(number) && !contains(text, "-");
    return wrapped || fits(scalar, number);
}

} // namespace

Coverage fillBuffer(const Value& value, const Type& type, std::uint64_t count, std::byte* data,
                    const Scope& scope, bool isExpectation)
{
    const Strokes traced = strokesOf(value, type, count);
    if (!traced.pointers.empty())
        fail(
            Cause::Usage,
            "a pointer inside a buffer cannot be set; only a struct that is passed by value can name buffers",
            traced.pointers.begin()->second.place);
    Scope inner = withEnumerators(scope, type);
    inner.watchesOverflow = isExpectation;
    Coverage coverage;
    if (isExpectation)
        coverage.elements = sampleOf(traced.strokes, count, inner);
    std::set<std::uint64_t> offsets;
    for (double done = 0; const Stroke& stroke : traced.strokes) {
        paint(stroke, type.size, data, inner, isExpectation ? &coverage : nullptr, [&](double share) {
            if (scope.progress)
                scope.progress((done + share) / static_cast<double>(traced.strokes.size()));
        });
        ++done;
        offsets.insert(stroke.offset);
    }
    for (const Column& column : columnsOf(type))
        coverage.columns.push_back(offsets.contains(column.offset));
    return coverage;
}

double termsOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope)
{
    return workOfElement(strokesOf(value, type, count).strokes, count, withEnumerators(scope, type)) *
           static_cast<double>(count);
}

ExactValues exactValuesOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope)
{
    struct State {
        std::map<std::pair<std::uint64_t, std::uint64_t>, Stroke> strokes; ///< By offset and first element.
        const Stroke* current = nullptr;
        std::optional<Evaluator> evaluator;
    };
    return [&value, &type, count, inner = withEnumerators(scope, type), state = std::make_shared<State>()](
               std::uint64_t offset, std::span<const std::uint64_t> elements, const Rounding& rounding) {
        if (state->strokes.empty()) {
            for (const Stroke& stroke : strokesOf(value, type, count).strokes)
                state->strokes.insert_or_assign({stroke.offset, stroke.first}, stroke);
        }
        std::vector<ExactValue> exact;
        while (exact.size() < elements.size()) {
            const std::uint64_t next = elements[exact.size()];
            const auto above = state->strokes.upper_bound({offset, next});
            const Stroke* stroke = above == state->strokes.begin() ? nullptr : &std::prev(above)->second;
            if (!stroke || stroke->offset != offset || next >= stroke->first + stroke->count) {
                exact.emplace_back(); // a field that a list of tables leaves out
                continue;
            }
            if (std::exchange(state->current, stroke) != stroke)
                state->evaluator.emplace(evaluatorOf(*stroke, inner)).trackErrors(rounding);
            std::vector<std::int64_t> indices;
            for (std::size_t k = exact.size(); k < elements.size() && indices.size() < blockSize &&
                                               elements[k] < stroke->first + stroke->count;
                 ++k)
                indices.push_back(indexOf(*stroke, elements[k]));
            const Node& values = state->evaluator->compute(indices);
            for (std::size_t k = 0; k < indices.size(); ++k)
                exact.push_back({values.at(k), values.isFloatingPoint() ? values.errors[k] : 0});
        }
        return exact;
    };
}

PackedValue packValue(const Value& value, const Type& type, const Scope& scope)
{
    if (type.form == Type::Form::Struct && value.text() && *value.text() != "0")
        fail(Cause::Usage, concat("'", type.name, "' is a struct: give a table with a value for each field"),
             value.place);
    Strokes traced = strokesOf(value, type, 1);
    const Scope inner = withEnumerators(scope, type);
    PackedValue packed{Bytes(type.size), std::move(traced.pointers)};
    for (const Stroke& stroke : traced.strokes) {
        const Number number = stroke.components > 1 ? evaluatorOf(stroke, inner).at(indexOf(stroke, 0))
                                                    : evaluate(*stroke.value, inner);
        if (!fitsArgument(stroke.scalar, number, *stroke.value->text()))
            fail(Cause::Usage, concat(numberText(number), " does not fit the type ", nameOf(stroke.scalar)),
                 stroke.value->place);
        storeNumber(stroke.scalar, number, packed.bytes.data() + stroke.offset);
    }
    return packed;
}

} // namespace ks
