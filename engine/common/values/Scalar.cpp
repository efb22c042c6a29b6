#include "engine/common/values/Scalar.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

namespace ks {
namespace {

/// A small binary floating-point number with `Fraction` bits after the point.
template <class Bits, int Fraction>
struct ShortFloat {
    static constexpr int sign = 1 << (8 * sizeof(Bits) - 1);
    static constexpr int topExponent = (sign >> Fraction) - 1, bias = topExponent / 2;
    /// e4m3 has no infinity, and only its last code is NaN.
    static constexpr bool hasInfinity = Fraction != 3;
    static constexpr int pastLargest = hasInfinity ? topExponent << Fraction : sign - 1;
    Bits bits = 0;

    ShortFloat() = default;
    explicit ShortFloat(double value)
    {
        const double size = std::abs(value);
        int magnitude = pastLargest;
        if (size < std::ldexp(4.0, bias)) {
            // Rounding up carries into the exponent by itself.
            const int exponent = std::max(size == 0 ? 1 - bias : std::ilogb(size), 1 - bias);
            const auto steps = static_cast<int>(std::nearbyint(std::ldexp(size, Fraction - exponent)));
            magnitude = ((exponent + bias - 1) << Fraction) + steps;
        }
        constexpr bool saturates = sizeof(Bits) == 1;
        magnitude = !std::isnan(value) ? std::min(magnitude, pastLargest - saturates)
                    : saturates        ? sign - 1
                                       : pastLargest | 1 << (Fraction - 1);
        bits = static_cast<Bits>(magnitude | (std::signbit(value) ? sign : 0));
    }

    explicit operator double() const
    {
        const int magnitude = bits & (sign - 1), exponent = magnitude >> Fraction;
        const int fraction = bits & ((1 << Fraction) - 1);
        const double size = magnitude >= pastLargest ? (fraction ? std::nan("") : HUGE_VAL)
                            : exponent == 0
                                ? std::ldexp(fraction, 1 - bias - Fraction)
                                : std::ldexp(fraction | 1 << Fraction, exponent - bias - Fraction);
        return bits & sign ? -size : size;
    }
};

/// Calls `action` with a value of the C++ type that stores `scalar`.
template <class Action>
decltype(auto) withType(Scalar scalar, Action action)
{
    switch (scalar) {
    case Scalar::Bool:
    case Scalar::UInt8: return action(std::uint8_t());
    case Scalar::Int8: return action(std::int8_t());
    case Scalar::Int16: return action(std::int16_t());
    case Scalar::UInt16: return action(std::uint16_t());
    case Scalar::Int32: return action(std::int32_t());
    case Scalar::UInt32: return action(std::uint32_t());
    case Scalar::Int64: return action(std::int64_t());
    case Scalar::UInt64: return action(std::uint64_t());
    case Scalar::Half: return action(ShortFloat<std::uint16_t, 10>());
    case Scalar::BFloat16: return action(ShortFloat<std::uint16_t, 7>());
    case Scalar::E4m3: return action(ShortFloat<std::uint8_t, 3>());
    case Scalar::E5m2: return action(ShortFloat<std::uint8_t, 2>());
    case Scalar::Float: return action(float());
    case Scalar::Double: return action(double());
    }
    fail(Cause::Driver, "malformed data: unknown scalar type");
}

std::int64_t truncated(double value)
{
    if (value >= 0x1p63)
        return value >= 0x1p64 ? -1 : static_cast<std::int64_t>(static_cast<std::uint64_t>(value));
    return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::max(value, -0x1p63));
}

template <class To, class From>
To convert(From value)
{
    if constexpr (std::is_integral_v<To> && !std::is_integral_v<From>)
        return static_cast<To>(truncated(static_cast<double>(value)));
    else if constexpr (std::is_class_v<To>)
        return To(static_cast<double>(value));
    else
        return static_cast<To>(value);
}

template <class Wide, class Address>
void load(Scalar scalar, std::size_t count, Wide* to, Address address)
{
    withType(scalar, [&](auto stored) {
        for (std::size_t k = 0; k < count; ++k) {
            std::memcpy(&stored, address(k), sizeof stored);
            to[k] = convert<Wide>(stored);
        }
    });
}

template <class Wide>
void store(Scalar scalar, const Wide* from, std::size_t count, std::byte* to, std::size_t stride)
{
    if (scalar == Scalar::Bool) {
        for (std::size_t k = 0; k < count; ++k)
            to[k * stride] = std::byte(from[k] != 0);
        return;
    }
    withType(scalar, [&](auto stored) {
        for (std::size_t k = 0; k < count; ++k) {
            stored = convert<decltype(stored)>(from[k]);
            std::memcpy(to + k * stride, &stored, sizeof stored);
        }
    });
}

} // namespace

double toDouble(Number number)
{
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

long double exactly(Number number)
{
    return std::visit([](auto value) { return static_cast<long double>(value); }, number);
}

std::string numberText(Number number)
{
    if (const auto* natural = std::get_if<std::uint64_t>(&number))
        return std::to_string(*natural);
    if (const auto* integer = std::get_if<std::int64_t>(&number))
        return std::to_string(*integer);
    const std::string text = shortestText(std::get<double>(number));
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::size_t sizeOf(Scalar scalar)
{
    return withType(scalar, [](auto stored) { return sizeof stored; });
}

bool isFloatingPoint(Scalar scalar)
{
    return scalar >= Scalar::Half;
}

bool isSigned(Scalar scalar)
{
    return withType(scalar, [](auto stored) { return !std::is_unsigned_v<decltype(stored)>; });
}

std::pair<int, int> precisionOf(Scalar scalar)
{
    switch (scalar) {
    case Scalar::E4m3: return {3, -6};
    case Scalar::E5m2: return {2, -14};
    case Scalar::Half: return {10, -14};
    case Scalar::BFloat16: return {7, -126};
    case Scalar::Float: return {23, -126};
    default: return {52, -1022};
    }
}

double stepAt(Scalar scalar, double value)
{
    if (!isFloatingPoint(scalar))
        return 1;
    const auto [fraction, least] = precisionOf(scalar);
    // Keeping only the exponent's bits gives the power of two below the value.
    const double power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & 0x7ffULL << 52);
    const auto twoTo = [](int exponent) {
        return std::bit_cast<double>(std::uint64_t(exponent + 1023) << 52);
    };
    return std::max(power, twoTo(least)) * twoTo(-fraction);
}

std::string_view nameOf(Scalar scalar)
{
    static constexpr std::array names = {"bool",     "char",  "uchar",  "short", "ushort",
                                         "int",      "uint",  "long",   "ulong", "half",
                                         "bfloat16", "float", "double", "e4m3",  "e5m2"};
    return names.at(static_cast<std::size_t>(scalar));
}

std::optional<Scalar> scalarNamed(std::string_view name)
{
    // NumPy's "int8" and "float16" are left out: in OpenCL C they are vectors.
    static const std::map<Scalar, std::string_view> spellings = {
        {Scalar::Bool, "bool"},
        {Scalar::Int8, "char,signed char,int8_t,i8"},
        {Scalar::UInt8, "uchar,unsigned char,uint8_t,u8"},
        {Scalar::Int16, "short,int16_t,i16"},
        {Scalar::UInt16, "ushort,unsigned short,uint16_t,u16"},
        {Scalar::Int32, "int,int32_t,int32,i32"},
        {Scalar::UInt32, "uint,unsigned,unsigned int,uint32_t,uint32,u32"},
        {Scalar::Int64, "long,long long,longlong,int64_t,int64,i64"},
        {Scalar::UInt64, "ulong,unsigned long,unsigned long long,ulonglong,uint64_t,uint64,u64"},
        {Scalar::Half, "half,__half,f16"},
        {Scalar::BFloat16, "bfloat16,__nv_bfloat16,nv_bfloat16,bf16"},
        {Scalar::E4m3, "e4m3,__nv_fp8_e4m3,float8_e4m3fn"},
        {Scalar::E5m2, "e5m2,__nv_fp8_e5m2,float8_e5m2"},
        {Scalar::Float, "float,float32,f32"},
        {Scalar::Double, "double,float64,f64"}};
    for (const auto& [scalar, list] : spellings) {
        if (!contains(name, ",") && contains(concat(',', list, ','), concat(',', name, ',')))
            return scalar;
    }
    return std::nullopt;
}

Number loadNumber(Scalar scalar, const std::byte* from)
{
    if (isFloatingPoint(scalar))
        return loadDouble(scalar, from);
    std::int64_t value = 0;
    loadIntegers(scalar, from, 0, 1, &value);
    return scalar == Scalar::UInt64 ? Number(static_cast<std::uint64_t>(value)) : Number(value);
}

double loadDouble(Scalar scalar, const std::byte* from)
{
    double value = 0;
    loadDoubles(scalar, from, 0, 1, &value);
    return value;
}

void storeNumber(Scalar scalar, Number number, std::byte* to)
{
    std::visit([&](auto value) { store(scalar, &value, 1, to, 0); }, number);
}

bool fits(Scalar scalar, Number number)
{
    std::array<std::byte, 8> stored{};
    storeNumber(scalar, number, stored.data());
    const double back = loadDouble(scalar, stored.data());
    if (isFloatingPoint(scalar) && !std::isfinite(toDouble(number)))
        return !std::isfinite(back);
    if (isFloatingPoint(scalar)) // a type that saturates gives a finite value, but a far one
        return std::isfinite(back) && std::abs(back - toDouble(number)) <= stepAt(scalar, back) / 2;
    return exactly(loadNumber(scalar, stored.data())) == exactly(number);
}

std::string scalarText(Scalar scalar, const std::byte* from)
{
    const Number number = loadNumber(scalar, from);

    if (!isFloatingPoint(scalar))
        return numberText(number);
    const double value = std::get<double>(number);
    if (scalar == Scalar::Double || !std::isfinite(value))
        return shortestText(value);
    std::array<char, 32> text{};
    char* end = std::to_chars(text.data(), text.data() + text.size(), static_cast<float>(value)).ptr;
    return {text.data(), end};
}

void loadDoubles(Scalar scalar, const std::byte* from, std::size_t stride, std::size_t count, double* to)
{
    load(scalar, count, to, [=](std::size_t k) { return from + k * stride; });
}

void loadIntegers(Scalar scalar, const std::byte* from, std::size_t stride, std::size_t count,
                  std::int64_t* to)
{
    load(scalar, count, to, [=](std::size_t k) { return from + k * stride; });
}

void storeDoubles(Scalar scalar, const double* from, std::size_t count, std::byte* to, std::size_t stride)
{
    store(scalar, from, count, to, stride);
}

void storeIntegers(Scalar scalar, const std::int64_t* from, std::size_t count, std::byte* to,
                   std::size_t stride)
{
    store(scalar, from, count, to, stride);
}

void storeUnsigned(Scalar scalar, const std::int64_t* bits, std::size_t count, std::byte* to,
                   std::size_t stride)
{
    store(scalar, reinterpret_cast<const std::uint64_t*>(bits), count, to, stride);
}

void gatherDoubles(Scalar scalar, const std::byte* base, std::size_t stride, const std::int64_t* indices,
                   std::size_t count, double* to)
{
    load(scalar, count, to,
         [=](std::size_t k) { return base + static_cast<std::size_t>(indices[k]) * stride; });
}

void gatherIntegers(Scalar scalar, const std::byte* base, std::size_t stride, const std::int64_t* indices,
                    std::size_t count, std::int64_t* to)
{
    load(scalar, count, to,
         [=](std::size_t k) { return base + static_cast<std::size_t>(indices[k]) * stride; });
}

} // namespace ks
