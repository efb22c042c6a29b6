// What the searches of one tuning share: its devices, its journal and its progress.
#pragma once

#include "engine/client/jobs/tune/Journal.h"
#include "engine/client/jobs/tune/Tune.h"
#include "engine/common/base/Clock.h"

#include <deque>
#include <shared_mutex>

namespace ks {

/// A device with the threads that feed it.
struct TuningDevice {
    Target target;
    int queues = 1;
    /// Compilers lock it shared and a run locks it exclusively, where they would otherwise compete for cores.
    std::shared_mutex cores;
    int strikes = 0; ///< Driver errors in a row.
    bool lost = false;
};

struct Tuning {
    const Draft& draft;
    const TuneOptions& options;
    const std::stop_token& stop;
    const TuneObserver& observer;
    std::deque<TuningDevice> devices;
    Journal* journal = nullptr;
    std::map<std::string, std::string> dataFiles; ///< As in RunSpec, when the journal was opened.
    TuneProgress progress;
    Stopwatch watch;
    std::uint64_t resumed = 0; ///< Results that came from the journal.
    ProblemSize size;          ///< Every configuration gets the sizes that were guessed for the first.

    /// Null once every device is lost.
    TuningDevice* firstLive();
    void lose(TuningDevice& tuningDevice, const std::string& why);
    void report(Activity phase);
};

/// Asks all machines at once. One that does not answer drops out, unless none does.
void openDevices(Tuning& tuning, const std::vector<Target>& targets);
void closeDevices(const Tuning& tuning);

} // namespace ks
