// The helpers with which an exported program's main() reads its data and compares its results.
#pragma once

#include <string_view>

namespace ks::exporting {

inline constexpr std::string_view pythonChecking =
    R"(DATA = os.path.join(os.path.dirname(os.path.abspath(__file__)), @data@)


def load(file):
    return np.fromfile(os.path.join(DATA, file), np.uint8)


def check(label, contents, file, dtype, rtol, atol, offset=0, stride=0, fraction_bits=0):
    """Compares the values that lie `stride` bytes apart. `fraction_bits` marks floats that NumPy lacks."""
    def values(data):
        step = stride or np.dtype(dtype).itemsize
        found = np.ndarray(data.size // step, dtype, data, offset, step)
        if not fraction_bits:
            return found
        top = 8 * found.itemsize - 1
        exponent, fraction = np.divmod(found.astype(int) % 2**top, 2**fraction_bits)
        size = np.ldexp(fraction / 2**fraction_bits + (exponent > 0), np.maximum(exponent, 1) + 1 - 2**(top - fraction_bits - 1))
        return np.where(found >> top, -size, size)
    actual, expected = values(contents), values(load(file))
    with np.errstate(all="ignore"):
        near = np.isclose(actual.astype(float), expected.astype(float), rtol, atol, equal_nan=True)
    wrong = np.flatnonzero(~near if rtol or atol or actual.dtype.kind == "f" else actual != expected)
    if wrong.size:
        print(f"mismatch: {wrong.size} of {label}; [{wrong[0]}] is {actual[wrong[0]]}, expected {expected[wrong[0]]}")
    return wrong.size == 0
)";

inline constexpr std::string_view cppChecking = R"(using Bytes = std::vector<char>;
std::filesystem::path data;

// The data folder is the first argument, or lies beside the program, in the current folder, or where it was written.
void findData(int argc, char** argv)
{
    data = argc > 1 ? argv[1] : std::filesystem::path(argv[0]).replace_filename(@data@);
    for (const char* other : {@data@, @absolute@})
        data = argc > 1 || std::filesystem::exists(data) ? data : other;
}

Bytes load(const char* file)
{
    Bytes bytes(std::filesystem::file_size(data / file));
    std::ifstream(data / file, std::ios::binary).read(bytes.data(), bytes.size());
    return bytes;
}

// Compares the values that lie `stride` bytes apart. `fractionBits` marks floats of 8 or 16 bits.
template <class T>
bool check(const char* label, const Bytes& contents, const char* file, double rtol, double atol, size_t offset = 0,
           size_t stride = sizeof(T), int fractionBits = 0)
{
    const auto value = [&](const Bytes& bytes, size_t at) -> long double {
        T found;
        std::memcpy(&found, &bytes.at(at), sizeof found);
        if (fractionBits == 0)
            return found;
        const int top = sizeof(T) == 1 ? 7 : 15, one = 1 << fractionBits, exponent = int(found) % (1 << top) / one;
        return std::ldexp(double(int(found) % one) / one + (exponent > 0), std::max(exponent, 1) + 1 - (1 << (top - fractionBits - 1))) *
               (int(found) >> top ? -1 : 1);
    };
    const Bytes wanted = load(file);
    size_t wrong = 0;
    for (size_t at = offset; at < wanted.size(); at += stride) {
        const long double actual = value(contents, at), expected = value(wanted, at);
        const bool near = std::isfinite(expected) && std::abs(actual - expected) <= atol + rtol * std::abs(expected);
        if (!near && actual != expected && !(std::isnan(actual) && std::isnan(expected)) && wrong++ == 0)
            std::printf("mismatch: %s[%zu] is %.9Lg, expected %.9Lg\n", label, at / stride, actual, expected);
    }
    return wrong == 0;
}
)";

inline constexpr std::string_view cppHeaders = R"(#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>
)";

} // namespace ks::exporting
