// The types and macros that kernels take from the C library's headers, which NVRTC lacks.
#pragma once

#include <string_view>
#include <utility>

namespace ks {

// clang-format off
inline constexpr std::pair<std::string_view, std::string_view> usualTypes[] = {
    {"int8_t", "signed char"}, {"uint8_t", "unsigned char"}, {"int16_t", "short"}, {"uint16_t", "unsigned short"},
    {"int32_t", "int"}, {"uint32_t", "unsigned"}, {"int64_t", "long long"}, {"uint64_t", "unsigned long long"},
    {"int_fast32_t", "long"}, {"uint_fast32_t", "unsigned long"}, {"intptr_t", "long long"},
    {"uintptr_t", "unsigned long long"}, {"ssize_t", "long"}, {"uint", "unsigned"}, {"ushort", "unsigned short"},
    {"ulong", "unsigned long"}, {"u_char", "unsigned char"}, {"u_int", "unsigned"}};

inline constexpr std::pair<std::string_view, std::string_view> usualMacros[] = {
    {"NULL", "0"}, {"EXIT_SUCCESS", "0"}, {"EXIT_FAILURE", "1"}, {"RAND_MAX", "2147483647"}, {"CHAR_BIT", "8"},
    {"INFINITY", "__builtin_bit_cast(float, 0x7f800000)"}, {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
    {"HUGE_VALF", "__builtin_bit_cast(float, 0x7f800000)"}, {"HUGE_VAL", "__builtin_bit_cast(double, 0x7ffULL << 52)"},
    {"FLT_MAX", "0x1.fffffep127f"}, {"MAXFLOAT", "0x1.fffffep127f"}, {"FLT_MIN", "0x1p-126f"}, {"FLT_EPSILON", "0x1p-23f"},
    {"FLT_MANT_DIG", "24"}, {"FLT_DIG", "6"}, {"FLT_RADIX", "2"}, {"FLT_MAX_EXP", "128"}, {"FLT_MIN_EXP", "(-125)"},
    {"DBL_MAX", "0x1.fffffffffffffp1023"}, {"DBL_MIN", "0x1p-1022"}, {"DBL_EPSILON", "0x1p-52"}, {"DBL_MANT_DIG", "53"},
    {"CHAR_MAX", "127"}, {"CHAR_MIN", "(-128)"}, {"SCHAR_MAX", "127"}, {"SCHAR_MIN", "(-128)"}, {"UCHAR_MAX", "255"},
    {"SHRT_MAX", "32767"}, {"SHRT_MIN", "(-32768)"}, {"USHRT_MAX", "65535"},
    {"INT_MAX", "2147483647"}, {"INT_MIN", "(-2147483647 - 1)"}, {"UINT_MAX", "4294967295U"},
    {"LONG_MAX", "9223372036854775807L"}, {"LONG_MIN", "(-9223372036854775807L - 1)"}, {"ULONG_MAX", "(~0UL)"},
    {"LLONG_MAX", "9223372036854775807LL"}, {"LLONG_MIN", "(-9223372036854775807LL - 1)"}, {"ULLONG_MAX", "(~0ULL)"},
    {"INT8_MAX", "127"}, {"INT8_MIN", "(-128)"}, {"UINT8_MAX", "255"},
    {"INT16_MAX", "32767"}, {"INT16_MIN", "(-32768)"}, {"UINT16_MAX", "65535"},
    {"INT32_MAX", "2147483647"}, {"INT32_MIN", "(-2147483647 - 1)"}, {"UINT32_MAX", "4294967295U"},
    {"INT64_MAX", "9223372036854775807LL"}, {"INT64_MIN", "(-9223372036854775807LL - 1)"}, {"UINT64_MAX", "(~0ULL)"},
    {"SIZE_MAX", "(~0UL)"}, {"M_E", "2.718281828459045"}, {"M_LOG2E", "1.4426950408889634"}, {"M_LOG10E", "0.4342944819032518"},
    {"M_LN2", "0.6931471805599453"}, {"M_LN10", "2.302585092994046"}, {"M_PI", "3.141592653589793"},
    {"M_PI_2", "1.5707963267948966"}, {"M_PI_4", "0.7853981633974483"}, {"M_1_PI", "0.3183098861837907"},
    {"M_2_PI", "0.6366197723675814"}, {"M_2_SQRTPI", "1.1283791670955126"}, {"M_SQRT2", "1.4142135623730951"},
    {"M_SQRT1_2", "0.7071067811865476"}};
// clang-format on

} // namespace ks
