#include "engine/recorder/Recorder.h"

#include "engine/common/base/Codec.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/Descriptor.h"
#include "engine/common/system/Stream.h"

#include <atomic>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

/// The C++ library that is linked in refers to this, which glibc has only from 2.36. It is not exported.
extern "C" std::uint32_t arc4random() noexcept
{
    std::uint32_t number = 0;
    return getrandom(&number, sizeof number, 0) > 0 ? number : 0;
}

namespace ks::capture {
namespace {

using Atomic = std::atomic_ref<std::uint64_t>;

template <class T>
std::string recordText(const T& record)
{
    Bytes none;
    return jsonText(encode(record, none), -1);
}

[[noreturn]] void failToWrite(int error)
{
    fail(Cause::Usage,
         error == ENOSPC || error == EDQUOT
             ? "the disk is full"
             : "its data could not be written: " + lowered(std::generic_category().message(error)));
}

} // namespace

Recorder* Recorder::instance()
{
    static Recorder* const one = []() -> Recorder* {
        try {
            const char* folder = std::getenv(spoolVariable);
            return folder ? new Recorder(folder) : nullptr;
        } catch (const std::exception&) {
            return nullptr; // the capture is over, and this process has outlived it
        }
    }();
    return one;
}

Recorder::Recorder(std::string folder) : m_folder(std::move(folder))
{
    std::ostringstream text;
    text << std::ifstream(m_folder + settingsFile).rdbuf();
    decode(parseJson(text.str(), settingsFile), {}, m_settings);
    const Descriptor file(open((m_folder + countersFile).c_str(), O_RDWR | O_CLOEXEC));
    void* address = mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
    if (address == MAP_FAILED)
        failToWrite(errno);
    m_counters = static_cast<Counters*>(address);
}

void Recorder::markAttached(Backend backend)
{
    Atomic(m_counters->attached) |= 1U << static_cast<unsigned>(backend);
}

void Recorder::note(const std::string& text) const
{
    const Descriptor file(
        open((m_folder + notesFile).c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (lseek(file.number(), 0, SEEK_END) < 1 << 16)
        stream::writeAll(file.number(), asBytes(replaced(text, "\n", " ") + '\n'));
}

RecordedKernel Recorder::kernel(Backend backend, const std::string& name, const std::string& variant)
{
    const std::uint64_t key = shortHash(concat(static_cast<int>(backend), name, '\n', variant)) | 1;
    for (std::size_t step = 0; step < Counters::maxKernels; ++step) {
        Counters::Kernel& slot = m_counters->kernels[(key / 2 + step) % Counters::maxKernels];
        std::uint64_t found = 0;
        if (Atomic(slot.key).compare_exchange_strong(found, key))
            quietly(
                [&] { write(concat(kernelPrefix, key), asBytes(recordText(KernelName{backend, name}))); });
        if (found == 0 || found == key)
            return {&slot, !m_settings.listOnly && matchesAny(name, m_settings.patterns)};
    }
    note(concat("only the first ", groupedText(Counters::maxKernels), " kernels are listed"));
    return {};
}

std::uint64_t Recorder::countLaunch(const RecordedKernel& kernel) const
{
    const std::uint64_t number = kernel.counters ? ++Atomic(kernel.counters->issued) : 0;
    return kernel.matches && number >= m_settings.launch && Atomic(kernel.counters->claimed) == 0 ? number
                                                                                                  : 0;
}

void Recorder::addSpan(const RecordedKernel& kernel, std::uint64_t start, std::uint64_t duration,
                       std::uint64_t queue)
{
    if (!kernel.counters)
        return;
    ++Atomic(kernel.counters->timed);
    Atomic(kernel.counters->total) += duration;
    if (const std::uint64_t index = Atomic(m_counters->spanCount)++; index < Counters::maxSpans)
        m_counters->spans[index] = {start, duration,
                                    static_cast<std::uint32_t>(kernel.counters - m_counters->kernels),
                                    static_cast<std::uint32_t>(queue * 0x9e3779b97f4a7c15 >> 32)};
}

bool Recorder::claim(const RecordedKernel& kernel)
{
    return Atomic(kernel.counters->claimed).exchange(1) == 0;
}

void Recorder::postpone(const RecordedKernel& kernel, const std::string& reason) const
{
    save(kernel, {reason});
    Atomic(kernel.counters->claimed) = 0;
}

void Recorder::save(const RecordedKernel& kernel, const Launch& launch) const
{
    quietly([&] { write(concat(launchPrefix, kernel.counters->key), asBytes(recordText(launch))); });
}

bool Recorder::attempt(const RecordedKernel& kernel, const std::function<void()>& step) const
{
    try {
        step();
        return true;
    } catch (const std::exception&) {
        save(kernel, {currentError().message});
        return false;
    }
}

void Recorder::requireRoom(std::uint64_t bytes) const
{
    if (bytes > m_settings.maxBytes)
        fail(Cause::Usage, concat("its memory has ", sizeText(bytes), ", more than the size limit of ",
                                  sizeText(m_settings.maxBytes), "; raise --max-size"));
}

std::string Recorder::store(ByteSpan content)
{
    std::string hash = contentHash(asText(content));
    if (access(concat(m_folder, blobsFolder, hash).c_str(), F_OK) == 0)
        return hash;
    const Atomic stored(m_counters->storedBytes);
    try {
        if ((stored += content.size()) > m_settings.maxBytes)
            fail(Cause::Usage, concat("the size limit of ", sizeText(m_settings.maxBytes),
                                      " was reached; raise --max-size, or choose kernels with --kernel"));
        write(blobsFolder + hash, content);
    } catch (const Failure&) {
        stored -= content.size();
        throw;
    }
    return hash;
}

std::string Recorder::store(std::uint64_t size, const std::function<void(std::byte*)>& read)
{
    const auto content = std::make_unique_for_overwrite<std::byte[]>(size);
    read(content.get());
    return store({content.get(), size});
}

void Recorder::write(const std::string& name, ByteSpan content) const
{
    // Passing this limit would end the program with a signal.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size() > limit.rlim_cur)
        failToWrite(EFBIG);
    const std::string part = concat(m_folder, "/part-", gettid());
    const Descriptor file(open(part.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file || !stream::writeAll(file.number(), content) ||
        rename(part.c_str(), (m_folder + name).c_str()) != 0) {
        const int error = errno;
        unlink(part.c_str());
        failToWrite(error);
    }
}

std::uint64_t wallClock()
{
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count());
}

} // namespace ks::capture
