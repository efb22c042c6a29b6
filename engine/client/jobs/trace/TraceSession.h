// Executes a traced program with any settings, and translates between its log's numbers and the user's.
#pragma once

#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/instrument/Trace.h"
#include "engine/client/instrument/TraceLog.h"
#include "engine/client/jobs/profile/InstrumentedRun.h"
#include "engine/common/plan/BufferSpec.h"

namespace ks {

using TraceSettings = std::array<std::uint64_t, tracelog::SettingCount>;

class TraceSession {
public:
    TraceSession(const Target& target, const Draft& draft, const RunOptions& options, const RunResult& plain,
                 const std::stop_token& stop);

    /// `words` follow the log's fixed part.
    LoggedRun execute(TraceSettings settings, std::uint64_t words, bool comparesOutputs = false) const;
    /// Fails with the range if the launch has no such work-item.
    TraceSettings settingsFor(const WorkItem& item) const;
    /// Takes a writer's words.
    Writer writerAt(LogWords words) const;
    WorkItem itemAt(std::uint64_t launchNumber, std::uint64_t group, std::uint64_t local) const;
    /// With no steps yet, but with the buffers under the names that they have in the item's pass.
    Trace emptyTrace(const WorkItem& item, LogWords log) const;

    const std::vector<BufferSpec>& buffers() const { return m_buffers; }
    /// Which of them has the name in that pass, since a loop may swap them. Fails if there is none.
    std::size_t holderOf(const std::string& name, std::uint64_t iteration) const;
    /// Probes see a pixel's coordinates, but cannot tell images apart.
    bool isOnlyWrittenImage(const std::string& name) const { return m_writtenImages == std::vector{name}; }
    const RunResult& plain() const { return m_plain; }
    bool hasFaulted() const { return m_plain.status == RunStatus::Fault; }
    const ProbedProgram& probed() const { return *m_probed; }

private:
    ItemId offsetOf(std::size_t launch) const;

    const RunResult& m_plain;
    InstrumentedRun m_run;
    std::vector<BufferSpec> m_buffers;
    std::vector<std::string> m_writtenImages;
    std::shared_ptr<const ProbedProgram> m_probed;
};

} // namespace ks
