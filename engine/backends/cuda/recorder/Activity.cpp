#include "engine/backends/cuda/recorder/Activity.h"

#include "engine/backends/cuda/recorder/Graphs.h"
#include "engine/backends/cuda/recorder/Modules.h"

#include <mutex>
#include <unordered_map>

#include <unistd.h>

namespace ks::capture::cuda {
namespace {

struct Expected {
    std::mutex mutex;
    std::unordered_map<std::uint32_t, RecordedKernel> byCorrelation;
    pid_t process = getpid();
};

Expected& expected()
{
    static auto* const state = new Expected;
    return *state;
}

void giveBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords)
{
    *size = 1 << 20;
    *buffer = static_cast<std::uint8_t*>(std::malloc(*size)); // NOLINT(cppcoreguidelines-no-malloc)
    *maxRecords = 0;
}

void takeRecord(const KernelRecord& record)
{
    if (record.kind != KernelActivity || record.start == 0 || record.end < record.start ||
        isOwnStream(record.stream))
        return;
    std::unique_lock lock(expected().mutex);
    const auto known = expected().byCorrelation.extract(record.correlation);
    lock.unlock();
    const auto lane = static_cast<std::uint64_t>(expected().process) << 32 | record.stream;
    Recorder::instance()->addSpan(known ? known.mapped()
                                        : kernelWithSymbol(record.symbol ? record.symbol : ""),
                                  record.start, record.end - record.start, lane);
}

void takeBuffer(Object, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used)
{
    for (KernelRecord* record = nullptr; api().nextRecord(buffer, used, &record) == 0;)
        quietly([&] { takeRecord(*record); });
    std::free(buffer); // NOLINT(cppcoreguidelines-no-malloc)
}

} // namespace

int startActivity()
{
    constexpr std::uint32_t flushMilliseconds = 200, forced = 1;
    expected();
    if (const int code = api().registerBuffers(giveBuffer, takeBuffer); code != 0)
        return code;
    api().flushPeriod(flushMilliseconds);
    static_cast<void>(std::atexit([] {
        if (getpid() == expected().process)
            api().flush(forced);
    }));
    return api().enableActivity(KernelActivity);
}

void expectActivity(std::uint32_t correlation, const RecordedKernel& kernel)
{
    const std::scoped_lock lock(expected().mutex);
    expected().byCorrelation[correlation] = kernel;
}

} // namespace ks::capture::cuda
