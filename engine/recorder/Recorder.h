// Writes the spool from inside a captured program. Any thread may use it, also after a fork.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/capture/CapturedLaunch.h"
#include "engine/common/capture/Spool.h"

#include <algorithm>
#include <functional>

namespace ks::capture {

struct RecordedKernel {
    Counters::Kernel* counters = nullptr; ///< Null if there are too many kernels.
    bool matches = false;
};

class Recorder {
public:
    /// Null if the process is not being captured. It is never destroyed, since drivers call until the end.
    static Recorder* instance();

    const Settings& settings() const { return m_settings; }
    void markAttached(Backend backend);
    /// A line for the user.
    void note(const std::string& text) const;

    /// `variant` tells apart kernels that have one name and different code.
    RecordedKernel kernel(Backend backend, const std::string& name, const std::string& variant);
    /// Gives the launch's number if it should be saved, or else 0.
    std::uint64_t countLaunch(const RecordedKernel& kernel) const;
    void addSpan(const RecordedKernel& kernel, std::uint64_t start, std::uint64_t duration,
                 std::uint64_t queue);

    /// True for the one caller that is to save the kernel.
    static bool claim(const RecordedKernel& kernel);
    /// Lets a later launch be saved. The reason stands if none is.
    void postpone(const RecordedKernel& kernel, const std::string& reason) const;
    void save(const RecordedKernel& kernel, const Launch& launch) const;
    /// Runs a step of saving. If that fails, the reason is saved in place of the launch.
    bool attempt(const RecordedKernel& kernel, const std::function<void()>& step) const;

    /// Fails if a launch with that much memory cannot fit the size limit.
    void requireRoom(std::uint64_t bytes) const;
    /// Gives the blob's name. Fails at the size limit, or if the disk is full.
    std::string store(ByteSpan content);
    /// The same for what `read` puts into memory of that size.
    std::string store(std::uint64_t size, const std::function<void(std::byte*)>& read);

private:
    explicit Recorder(std::string folder);
    void write(const std::string& name, ByteSpan content) const;

    std::string m_folder;
    Settings m_settings;
    Counters* m_counters = nullptr;
};

/// Nanoseconds since 1970.
std::uint64_t wallClock();

/// For the bodies of hooks: nothing that goes wrong in them may reach the program.
template <class Action>
void quietly(const Action& action) noexcept
{
    try {
        action();
    } catch (const std::exception& error) {
        Recorder::instance()->note(std::string("recording failed: ") + error.what());
    }
}

} // namespace ks::capture
