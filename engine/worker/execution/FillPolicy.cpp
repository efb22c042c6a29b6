#include "engine/worker/execution/FillPolicy.h"

#include "engine/common/base/Parallel.h"

#include <cstdlib>

namespace ks {

FillChoice fillChoice()
{
    const char* named = std::getenv("KERNELSCOPE_FILL");
    const std::string_view name = named ? named : "";
    return name == "host" ? FillChoice::Host : name == "device" ? FillChoice::Device : FillChoice::Automatic;
}

bool paysToStay(const DeviceLimits& limits, std::uint64_t values, bool hasExpectation)
{
    // Expected values are computed again for each edit, and first contents only once.
    return fillChoice() == FillChoice::Device ||
           (!limits.sharesHostMemory && values >= (hasExpectation ? 1U << 18 : 1U << 24));
}

bool paysForKernels(std::uint64_t values)
{
    return fillChoice() == FillChoice::Device || values >= 1U << 16;
}

bool paysForTerms(const DeviceLimits& limits, double terms)
{
    return terms > (limits.isCpu ? 5e8 : 3e7) * static_cast<double>(threadsFor(terms));
}

} // namespace ks
