#include "engine/common/buffers/DeviceFunctions.h"

namespace ks {

std::string_view deviceFunctions()
{
    return R"code(
#define ROLLED _Pragma("unroll 1") // unrolling would double the time of compiling
#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((a) < (b) ? (b) : (a))
#define SIZE(form) ((int)(form) & 255)
#define FRACTION(form) ((int)(form) >> 8 & 255)
#define IS_SIGNED(form) ((int)(form) >> 16 & 1)
#define IS_BOOL(form) ((int)(form) >> 17)

// Each kernel starts with these parameters, visits its share of a range, and ends by giving a Tally.
#define RANGE __global ulong* tallies, ulong first, ulong end, ulong lead, ulong pace, ulong each
#define EACH(e) \
    ROLLED for (ulong e = first + (get_group_id(0) * (ulong)GROUP + get_local_id(0)) * lead, left = each; \
         left > 0 && e < end; --left, e += pace)
#define TALLY(sum, count, absolute, relative, ulp) \
    __local ulong parts[5][GROUP]; \
    const uint item = get_local_id(0); \
    parts[0][item] = sum, parts[1][item] = count; \
    parts[2][item] = as_ulong(absolute), parts[3][item] = as_ulong(relative), parts[4][item] = as_ulong(ulp); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if (item < 5) { \
        ulong all = 0; \
        _Pragma("unroll 4") for (uint k = 0; k < GROUP; ++k) \
            all = item < 2 ? all + parts[item][k] : GREATER(all, parts[item][k]); \
        tallies[get_group_id(0) * 5 + item] = all; \
    }

static inline double twoTo(int exponent) { return as_double((ulong)(exponent + 1023) << 52); }
static inline int exponentOf(double value) { return (int)(as_ulong(value) >> 52 & 0x7ff) - 1023; }

static inline ulong loadBits(ulong form, __global const uchar* from)
{
    return SIZE(form) == 4   ? *(__global const uint*)from
           : SIZE(form) == 8 ? *(__global const ulong*)from
           : SIZE(form) == 2 ? *(__global const ushort*)from
                             : *from;
}

static inline void storeBits(ulong form, __global uchar* to, ulong bits)
{
    if (SIZE(form) == 4)
        *(__global uint*)to = (uint)bits;
    else if (SIZE(form) == 8)
        *(__global ulong*)to = bits;
    else if (SIZE(form) == 2)
        *(__global ushort*)to = (ushort)bits;
    else
        *to = (uchar)bits;
}

static inline long integerOf(ulong form, ulong bits)
{
    const int unused = 64 - 8 * SIZE(form);
    return IS_SIGNED(form) ? (long)(bits << unused) >> unused : (long)(bits << unused >> unused);
}

// Subnormal floats are converted by hand, since a device may flush them to zero.
static inline double realOf(ulong form, ulong bits)
{
    if (SIZE(form) == 8)
        return as_double(bits);
    if (SIZE(form) == 4 && (FLOATS_ARE_WHOLE || (bits & 0x7f800000) != 0))
        return (double)as_float((uint)bits);
    const int digits = FRACTION(form);
    const uint sign = 1u << (8 * SIZE(form) - 1), top = (sign >> digits) - 1, magnitude = (uint)bits & (sign - 1);
    const int exponent = (int)(magnitude >> digits), bias = (int)top / 2;
    const uint fraction = magnitude & ((1u << digits) - 1);
    const double size = magnitude >= (digits != 3 ? top << digits : sign - 1)
                            ? as_double((fraction ? 0xfffUL : 0xffeUL) << 51)
                        : exponent == 0 ? fraction * twoTo(1 - bias - digits)
                                        : (fraction | 1u << digits) * twoTo(exponent - bias - digits);
    return bits & sign ? -size : size;
}

static inline ulong bitsOfReal(ulong form, double value)
{
    if (IS_BOOL(form))
        return value != 0;
    if (FRACTION(form) == 0)
        return value >= twoTo(64) ? ~0UL
               : value >= twoTo(63) ? (ulong)value
               : isnan(value)       ? 0
                                    : (ulong)(long)GREATER(value, -twoTo(63));
    if (SIZE(form) == 8)
        return as_ulong(value);
    const double size = fabs(value);
    if (SIZE(form) == 4 && (FLOATS_ARE_WHOLE || !(size < twoTo(-126))))
        return as_uint((float)value);
    const int digits = FRACTION(form), saturates = SIZE(form) == 1;
    const uint sign = 1u << (8 * SIZE(form) - 1), top = (sign >> digits) - 1;
    const uint past = digits != 3 ? top << digits : sign - 1;
    const int bias = (int)top / 2, exponent = GREATER(exponentOf(size), 1 - bias);
    uint magnitude = past;
    if (size < twoTo(bias + 2))
        magnitude = ((uint)(exponent + bias - 1) << digits) + (uint)rint(size * twoTo(digits - exponent));
    magnitude = !isnan(value) ? LESSER(magnitude, past - saturates) : saturates ? sign - 1 : past | 1u << (digits - 1);
    return magnitude | (as_ulong(value) >> 63 ? sign : 0);
}

static inline ulong bitsOfSigned(ulong form, long value)
{
    return IS_BOOL(form)          ? value != 0
           : FRACTION(form) == 0  ? (ulong)value
           : FRACTION(form) == 23 ? as_uint((float)value)
                                  : bitsOfReal(form, (double)value);
}

static inline ulong bitsOfUnsigned(ulong form, ulong value)
{
    return FRACTION(form) == 0    ? bitsOfSigned(form, (long)value)
           : FRACTION(form) == 23 ? as_uint((float)value)
                                  : bitsOfReal(form, (double)value);
}

static inline double stepAt(ulong form, double value)
{
    const int least = 2 - (1 << (8 * SIZE(form) - 2 - FRACTION(form)));
    return twoTo(GREATER(exponentOf(value), least)) * twoTo(-FRACTION(form));
}

// Whether the value was stored in those bits with no more than rounding.
static inline int realFits(ulong form, double value, ulong bits)
{
    if (FRACTION(form) == 0)
        return fabs(value) < twoTo(63) && value == floor(value) && integerOf(form, bits) == (long)value &&
               (IS_SIGNED(form) || value >= 0);
    const double back = realOf(form, bits);
    return !isfinite(value) ? !isfinite(back)
                            : isfinite(back) && (SIZE(form) > 1 || fabs(back - value) <= stepAt(form, back) / 2);
}

static inline int integerFits(ulong form, long value, int isUnsigned, ulong bits)
{
    if (FRACTION(form) != 0)
        return realFits(form, isUnsigned ? (double)(ulong)value : (double)value, bits);
    return integerOf(form, bits) == value && (value >= 0 || isUnsigned != IS_SIGNED(form));
}

static inline int hasWrapped(double exact, double result) { return fabs(exact - result) > twoTo(62); }

static inline long quotientOf(long a, long b) { return b == 0 || b == -1 ? (long)(0 - (ulong)a) : a / b; }

static inline long ceilingOf(long a, long b)
{
    const long quotient = quotientOf(a, b), rest = (long)((ulong)a - (ulong)quotient * (ulong)b);
    return (long)((ulong)quotient + (rest != 0 && (rest < 0) == (b < 0)));
}

static inline ulong unsignedCeilingOf(ulong a, ulong b) { return b == 0 ? 0 : a / b + (a % b != 0); }

static inline ulong mixed(ulong seed, ulong index)
{
    ulong x = seed + (index + 1) * 0x9e3779b97f4a7c15UL;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ x >> 27) * 0x94d049bb133111ebUL;
    return x ^ x >> 31;
}

static inline double shareOf(ulong bits) { return LESSER((double)(long)(bits >> 11) * twoTo(-53), 1 - twoTo(-24)); }
)code";
}

} // namespace ks
