#include "engine/common/expression/Operations.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

namespace ks {
namespace {

using Int = std::int64_t;
using Bits = std::uint64_t; // integers wrap, which only unsigned arithmetic may

template <class T, auto Function>
void loop(const T* const* operands, T* results, std::size_t count)
{
    const T *a = operands[0], *b = operands[1], *c = operands[2];
    for (std::size_t k = 0; k < count; ++k)
        results[k] = static_cast<T>(Function(a[k], b[k], c[k]));
}

/// A divisor of 0 is reported by the caller, and only for the values that count.
Int quotient(Int a, Int b)
{
    if (b == 0 || b == -1)
        return Int(0 - Bits(a));
    return (Bits(a) | Bits(b)) >> 32 ? a / b : Int(std::uint32_t(a) / std::uint32_t(b));
}

Int remainderOf(Int a, Int b)
{
    return Int(Bits(a) - Bits(quotient(a, b)) * Bits(b));
}

Int ceilingQuotient(Int a, Int b)
{
    const Int rest = remainderOf(a, b);
    return Int(Bits(quotient(a, b)) + (rest != 0 && (rest < 0) == (b < 0)));
}

Bits unsignedCeiling(Bits a, Bits b)
{
    return b == 0 ? 0 : a / b + (a % b != 0);
}

#define KS_LOOP(T, formula)                                                                                  \
    loop<T, ([](T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { return (formula); })>
#define KS_INT(formula) KS_LOOP(Int, formula)
#define KS_REAL(formula) KS_LOOP(double, formula)
#define KS_BOTH(formula) KS_INT(formula), KS_REAL(formula)
#define KS_MATH(name) {#name, 1, nullptr, KS_REAL(std::name(a))}
#define KS_MATH2(name) {#name, 2, nullptr, KS_REAL(std::name(a, b))}

const Operation operations[] = {
    {"+", 1, KS_BOTH(a)},
    {"-", 1, KS_INT(0 - Bits(a)), KS_REAL(-a)},
    {"!", 1, KS_BOTH(a == 0), true},
    {"~", 1, KS_INT(~a)},
    {"+", 2, KS_INT(Bits(a) + Bits(b)), KS_REAL(a + b)},
    {"-", 2, KS_INT(Bits(a) - Bits(b)), KS_REAL(a - b)},
    {"*", 2, KS_INT(Bits(a) * Bits(b)), KS_REAL((a)*b)},
    {"/", 2, KS_INT(quotient(a, b)), KS_REAL(a / b), false, true},
    {"%", 2, KS_INT(remainderOf(a, b)), KS_REAL(std::fmod(a, b)), false, true},
    {"<<", 2, KS_INT(Bits(b) > 63 ? 0 : Bits(a) << b)},
    {">>", 2, KS_INT(a >> std::min(Bits(b), Bits(63)))},
    {"&", 2, KS_INT((a)&b)},
    {"|", 2, KS_INT(a | b)},
    {"^", 2, KS_INT(a ^ b)},
    {"<", 2, KS_BOTH(a < b), true},
    {">", 2, KS_BOTH(a > b), true},
    {"<=", 2, KS_BOTH(a <= b), true},
    {">=", 2, KS_BOTH(a >= b), true},
    {"==", 2, KS_BOTH(a == b), true},
    {"!=", 2, KS_BOTH(a != b), true},
    {"bool", 1, KS_BOTH(a != 0), true},
    {"abs", 1, KS_INT(a < 0 ? 0 - Bits(a) : Bits(a)), KS_REAL(std::abs(a))},
    {"min", 2, KS_INT(std::min(a, b)), KS_REAL(std::fmin(a, b))},
    {"max", 2, KS_INT(std::max(a, b)), KS_REAL(std::fmax(a, b))},
    {"clamp", 3, KS_BOTH(std::min(std::max(a, b), c))},
    {"ceil_div", 2, KS_INT(ceilingQuotient(a, b)), KS_REAL(std::ceil(a / b)), false, true},
    {"round_up", 2, KS_INT(Bits(ceilingQuotient(a, b)) * Bits(b)), KS_REAL(std::ceil(a / b) * b), false,
     true},
    {"popcount", 1, KS_INT(std::popcount(Bits(a)))},
    {"isnan", 1, nullptr, KS_REAL(std::isnan(a)), true},
    {"isinf", 1, nullptr, KS_REAL(std::isinf(a)), true},
    {"isfinite", 1, nullptr, KS_REAL(std::isfinite(a)), true},
    {"rsqrt", 1, nullptr, KS_REAL(1 / std::sqrt(a))},
    {"exp10", 1, nullptr, KS_REAL(std::pow(10.0, a))},
    {"ldexp", 2, nullptr, KS_REAL((a)*std::exp2(std::trunc(b)))},
    {"fma", 3, nullptr, KS_REAL(std::fma(a, b, c))},
    KS_MATH(sqrt),
    KS_MATH(cbrt),
    KS_MATH(exp),
    KS_MATH(exp2),
    KS_MATH(expm1),
    KS_MATH(log),
    KS_MATH(log2),
    KS_MATH(log10),
    KS_MATH(log1p),
    KS_MATH(sin),
    KS_MATH(cos),
    KS_MATH(tan),
    KS_MATH(asin),
    KS_MATH(acos),
    KS_MATH(atan),
    KS_MATH(sinh),
    KS_MATH(cosh),
    KS_MATH(tanh),
    KS_MATH(asinh),
    KS_MATH(acosh),
    KS_MATH(atanh),
    KS_MATH(erf),
    KS_MATH(erfc),
    KS_MATH(tgamma),
    KS_MATH(lgamma),
    KS_MATH(fabs),
    KS_MATH(floor),
    KS_MATH(ceil),
    KS_MATH(round),
    KS_MATH(trunc),
    KS_MATH(rint),
    KS_MATH(nearbyint),
    KS_MATH2(pow),
    KS_MATH2(atan2),
    KS_MATH2(hypot),
    KS_MATH2(fmod),
    KS_MATH2(remainder),
    KS_MATH2(fmin),
    KS_MATH2(fmax),
    KS_MATH2(fdim),
    KS_MATH2(copysign),
};

} // namespace

Operation::Loop<Int> unsignedLoopOf(const Operation& operation)
{
    static const std::map<std::string_view, Operation::Loop<Int>> loops = {
        {"/", KS_INT(b == 0 ? 0 : Bits(a) / Bits(b))},
        {"%", KS_INT(b == 0 ? 0 : Bits(a) % Bits(b))},
        {">>", KS_INT(Bits(b) > 63 ? 0 : Bits(a) >> b)},
        {"<", KS_INT(Bits(a) < Bits(b))},
        {">", KS_INT(Bits(a) > Bits(b))},
        {"<=", KS_INT(Bits(a) <= Bits(b))},
        {">=", KS_INT(Bits(a) >= Bits(b))},
        {"abs", KS_INT(a)},
        {"min", KS_INT(std::min(Bits(a), Bits(b)))},
        {"max", KS_INT(std::max(Bits(a), Bits(b)))},
        {"clamp", KS_INT(std::min(std::max(Bits(a), Bits(b)), Bits(c)))},
        {"ceil_div", KS_INT(unsignedCeiling(Bits(a), Bits(b)))},
        {"round_up", KS_INT(unsignedCeiling(Bits(a), Bits(b)) * Bits(b))}};
    const auto found = loops.find(operation.name);
    return found == loops.end() ? operation.integers : found->second;
}

bool mayOverflow(const Operation& operation)
{
    static const std::set<std::string_view> names = {"+", "-", "*", "<<", "abs"};
    return names.contains(operation.name);
}

const Operation& unwrappedOf(const Operation& operation)
{
    return operation.name == "<<" ? *findOperation("ldexp", 2) : operation;
}

const Operation* findOperation(std::string_view name, std::size_t arity)
{
    for (const Operation& operation : operations) {
        if (operation.name == name && operation.arity == arity)
            return &operation;
    }
    return name.ends_with('f') ? findOperation(name.substr(0, name.size() - 1), arity) : nullptr;
}

std::vector<std::string> functionNames()
{
    std::vector<std::string> names = {"sum", "max_of", "min_of", "random", "randint", "after"};
    for (const Operation& operation : operations) {
        if (operation.name.size() > 2)
            names.emplace_back(operation.name);
    }
    return names;
}

std::optional<Number> builtinConstant(std::string_view name)
{
    using namespace std::numbers;
    static const std::map<std::string_view, Number> constants = {{"true", Int(1)},
                                                                 {"false", Int(0)},
                                                                 {"pi", pi},
                                                                 {"M_PI", pi},
                                                                 {"M_E", e},
                                                                 {"M_SQRT2", sqrt2},
                                                                 {"inf", HUGE_VAL},
                                                                 {"INFINITY", HUGE_VAL},
                                                                 {"nan", std::nan("")},
                                                                 {"NAN", std::nan("")},
                                                                 {"FLT_MAX", double(FLT_MAX)},
                                                                 {"FLT_MIN", double(FLT_MIN)},
                                                                 {"FLT_EPSILON", double(FLT_EPSILON)},
                                                                 {"DBL_MAX", DBL_MAX},
                                                                 {"DBL_EPSILON", DBL_EPSILON},
                                                                 {"INT_MAX", Int(INT_MAX)},
                                                                 {"INT_MIN", Int(INT_MIN)},
                                                                 {"UINT_MAX", Int(UINT_MAX)},
                                                                 {"LONG_MAX", INT64_MAX},
                                                                 {"LONG_MIN", INT64_MIN},
                                                                 {"ULONG_MAX", UINT64_MAX}};
    const auto found = constants.find(name);
    return found == constants.end() ? std::nullopt : std::optional(found->second);
}

} // namespace ks
