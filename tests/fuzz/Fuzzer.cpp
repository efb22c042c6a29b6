// libFuzzer's entry. FUZZ_TARGET names the target.
#include "tests/fuzz/Targets.h"

#include <cstdint>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    static const char* const name = std::getenv("FUZZ_TARGET");
    static const ks::fuzz::Target target = ks::fuzz::targets().at(name ? name : "");
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
