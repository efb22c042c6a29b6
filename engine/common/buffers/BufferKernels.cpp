#include "engine/common/buffers/BufferKernels.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <cstring>

namespace ks {
namespace {

constexpr std::size_t maxColumns = 32;

StrokeCode codeOfStroke(const Stroke& stroke, Scope scope, bool isExpectation)
{
    scope.watchesOverflow = isExpectation;
    const Evaluator evaluator = evaluatorOf(stroke, scope);
    CodeWriter code;
    const CodeWriter::Term value = evaluator.root().write(code);
    const bool isUnsigned = evaluator.root().isUnsigned;
    if (!value.exact && !isFloatingPoint(stroke.scalar))
        throw NeedsInterpreter();

    std::string parameters;
    for (std::size_t k = 0; k < code.constants().size(); ++k)
        parameters += concat(", ulong c", k);
    parameters += ", __global uchar* to";
    for (std::size_t k = 0; k < code.inputs().size(); ++k)
        parameters += concat(", __global const uchar* b", k);
    const std::string operands = concat('(', formOf(stroke.scalar), ", ", value.name);
    // Processors differ in the sign and the payload that they give a NaN.
    const std::string fits = !isExpectation ? (value.real ? concat("!isnan(", value.name, ')') : "1")
                             : value.real   ? concat("realFits", operands, ", bits)")
                                          : concat("integerFits", operands, ", ", int(isUnsigned), ", bits)");
    StrokeCode result{
        concat(
            "__kernel void paint(RANGE, ulong stride, ulong offset, ulong components, ulong component",
            parameters,
            ")\n{\nint failed = 0;\nEACH(e) {\nconst long i = e * components + component;\nlong steps = 0;\n",
            code.body(), "const ulong bits = ",
            value.real   ? "bitsOfReal"
            : isUnsigned ? "bitsOfUnsigned"
                         : "bitsOfSigned",
            operands, ");\nfailed |= !", fits, ";\nstoreBits(", formOf(stroke.scalar),
            ", to + e * stride + offset, bits);\n}\nTALLY(0, failed, 0.0, 0.0, 0.0)\n}\n"),
        stroke.offset,
        {stroke.components, stroke.component},
        code.inputs(),
        code.hasLoops(),
        value.exact};
    result.numbers.insert(result.numbers.end(), code.constants().begin(), code.constants().end());
    return result;
}

} // namespace

bool suitsKernels(const Type& type)
{
    const std::vector<Column> columns = columnsOf(type);
    return columns.size() <= maxColumns && std::ranges::all_of(columns, [&](const Column& column) {
               return column.offset % sizeOf(column.scalar) == 0 && type.size % sizeOf(column.scalar) == 0;
           });
}

std::vector<StrokeCode> codeOf(const Value& value, const Type& type, std::uint64_t count, const Scope& scope,
                               bool isExpectation)
{
    const Strokes traced = strokesOf(value, type, count);
    if (!suitsKernels(type) || !traced.pointers.empty() || traced.strokes.size() > maxColumns ||
        std::ranges::any_of(traced.strokes, [&](const Stroke& stroke) { return stroke.count != count; }))
        return {};
    std::vector<StrokeCode> codes;
    try {
        for (const Stroke& stroke : traced.strokes)
            codes.push_back(codeOfStroke(stroke, withEnumerators(scope, type), isExpectation));
    } catch (const NeedsInterpreter&) {
        return {};
    }
    return codes;
}

std::uint64_t digestOf(ByteSpan bytes, std::uint64_t offset)
{
    std::uint64_t sum = 0;
    const auto add = [&](std::uint64_t word, std::uint64_t at) {
        std::uint64_t x = (word << 32 | word) + ((offset + at) / 4 + 1) * 0x9e3779b97f4a7c15;
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
        x = (x ^ x >> 27) * 0x94d049bb133111eb;
        sum += x ^ x >> 31;
    };
    std::size_t at = 0;
    for (std::uint32_t word = 0; at + 4 <= bytes.size(); at += 4) {
        std::memcpy(&word, &bytes[at], 4);
        add(word, at);
    }
    if (std::uint32_t rest = 0; at < bytes.size()) {
        std::memcpy(&rest, &bytes[at], bytes.size() - at);
        add(rest, at);
    }
    return sum;
}

std::string_view commonKernels()
{
    return R"(
// Over the words of 4 bytes, of which the last may be a part. The sum is the digest.
__kernel void digest(RANGE, ulong bytes, __global const uchar* from)
{
    ulong sum = 0;
    EACH(e) {
        ulong word = 0;
        if (4 * e + 4 <= bytes)
            word = ((__global const uint*)from)[e];
        else
            ROLLED for (ulong k = bytes; k > 4 * e; --k)
                word = word << 8 | from[k - 1];
        sum += mixed(word << 32 | word, e);
    }
    TALLY(sum, 0, 0.0, 0.0, 0.0)
}

// Over the units of a buffer, which gets the `length` units of the pattern again and again.
__kernel void repeat(RANGE, ulong unit, ulong length, __global uchar* to, __global const uchar* pattern)
{
    EACH(e) storeBits(unit, to + e * unit, loadBits(unit, pattern + (length == 1 ? 0 : e % length * unit)));
    TALLY(0, 0, 0.0, 0.0, 0.0)
}

// Over the elements of a sample, which lie `distance` apart in a circle of `count`.
__kernel void pick(RANGE, ulong size, ulong count, ulong distance, __global uchar* to, __global const uchar* from)
{
    EACH(e) {
        ROLLED for (ulong k = 0; k < size; ++k)
            to[e * size + k] = from[e * distance % count * size + k];
    }
    TALLY(0, 0, 0.0, 0.0, 0.0)
}

// The others go over the elements, in one column.
#define COLUMN ulong form, ulong stride, ulong offset
#define BITS(buffer) loadBits(form, buffer + e * stride + offset)

__kernel void countNans(RANGE, COLUMN, __global const uchar* from)
{
    ulong count = 0;
    EACH(e) count += isnan(realOf(form, BITS(from))) != 0;
    TALLY(0, count, 0.0, 0.0, 0.0)
}

// Adds the finite values that are not 0 to the counts of their exponents.
__kernel void countOctaves(RANGE, COLUMN, __global uint* counts, __global const uchar* from)
{
    __local uint own[2048];
    ROLLED for (uint k = get_local_id(0); k < 2048; k += GROUP)
        own[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(e) {
        const double value = realOf(form, BITS(from));
        if (value != 0 && isfinite(value))
            atomic_add(&own[exponentOf(value) + 1023], 1u);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (uint k = get_local_id(0); k < 2048; k += GROUP) {
        if (own[k] != 0)
            atomic_add(&counts[k], own[k]);
    }
    TALLY(0, 0, 0.0, 0.0, 0.0)
}

// Counts the values that are not within the tolerance, nor within what `allowed` has for their exponent.
__kernel void compare(RANGE, COLUMN, double relative, double absolute, double ulp, ulong hasAllowed,
                      __global const uchar* actual, __global const uchar* expected, __global const double* allowed)
{
    ulong count = 0;
    double worstAbsolute = 0, worstRelative = 0, worstUlp = 0;
    EACH(e) {
        const ulong a = BITS(actual), b = BITS(expected);
        if (a == b)
            continue;
        double error, wanted;
        if (FRACTION(form) != 0) {
            const double got = realOf(form, a);
            wanted = realOf(form, b);
            if (got == wanted || (isnan(got) && isnan(wanted)))
                continue;
            error = fabs(got - wanted);
        } else {
            const long x = integerOf(form, a), y = integerOf(form, b);
            wanted = IS_SIGNED(form) ? (double)y : (double)b;
            error = (double)((IS_SIGNED(form) ? x > y : a > b) ? (ulong)x - (ulong)y : (ulong)y - (ulong)x);
        }
        if (!isfinite(error)) {
            ++count;
            continue;
        }
        const double steps = FRACTION(form) != 0 ? error / stepAt(form, wanted) : error;
        worstAbsolute = GREATER(worstAbsolute, error);
        worstRelative = GREATER(worstRelative, error / fabs(wanted));
        worstUlp = GREATER(worstUlp, steps);
        count += !(error - relative * fabs(wanted) <= absolute || steps <= ulp ||
                   (hasAllowed && error <= allowed[exponentOf(wanted) + 1023]));
    }
    TALLY(0, count, worstAbsolute, worstRelative, worstUlp)
}
)";
}

} // namespace ks
