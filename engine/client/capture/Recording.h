// Runs a program with the recorder inside it, and reads what that has written.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/capture/CapturedLaunch.h"
#include "engine/common/capture/Spool.h"

#include <functional>
#include <stop_token>

namespace ks {

struct RecordingOptions {
    enum class Streams {
        Ours,           ///< It shares our terminal.
        OutputToErrors, ///< The same, but its standard output goes to our standard error.
        Recorded,       ///< It has no input, and what it prints goes to the observer.
    };

    std::vector<std::string> command;
    std::string workingFolder; ///< Empty for ours.
    std::string folder;        ///< For the captures; it is created.
    capture::Settings settings;
    Streams streams = Streams::Recorded;
};

/// One kernel of the program. Times are in nanoseconds.
struct ListedKernel {
    Backend backend = defaultBackend;
    std::string name;
    std::uint64_t key = 0;
    std::uint64_t launches = 0, timedLaunches = 0;
    double total = 0;
};

struct TimelineSpan {
    std::size_t kernel = 0, queue = 0; ///< Queues and streams count from 0.
    double start = 0, duration = 0;    ///< Since the program was started.
};

struct ProgramListing {
    int exitCode = 0;   ///< As a shell gives it: 128 more than a signal's number.
    std::string ending; ///< "exited with code 3"
    double seconds = 0;
    std::vector<ListedKernel> kernels; ///< The longest total first.
    std::vector<TimelineSpan> timeline;
    std::vector<std::string> notes;
};

/// Owns the spool, which lies in the captures' folder so that both are on one disk.
class Recording {
public:
    using Printed = std::function<void(const std::string&)>;

    /// Blocks until the program has ended; a stop ends it. Fails if it cannot be started.
    Recording(RecordingOptions options, const std::stop_token& stop, const Printed& printed = {});

    const RecordingOptions& options() const { return m_options; }
    const ProgramListing& listing() const { return m_listing; }
    const std::string& spool() const { return m_spool.path; }
    /// Nothing if no launch of that kernel was saved or refused.
    std::optional<capture::Launch> launchOf(const ListedKernel& kernel) const;
    Bytes blob(const std::string& name, std::uint64_t offset = 0,
               std::optional<std::uint64_t> size = {}) const;

private:
    struct Spool {
        explicit Spool(const std::string& folder);
        Spool(const Spool&) = delete;
        ~Spool();

        std::string path;
        bool madeFolder = false;
    };

    void run(const std::stop_token& stop, const Printed& printed);
    void read(std::uint64_t started);
    void explainSilence(std::uint64_t attached);

    RecordingOptions m_options;
    Spool m_spool;
    ProgramListing m_listing;
};

/// "capture-train" for `python train.py`.
std::string usualCaptureFolder(const std::vector<std::string>& command);

} // namespace ks
