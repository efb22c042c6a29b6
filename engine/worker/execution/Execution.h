// One run in the worker, up to its verdict: it fills the buffers, executes once, and judges the outcome.
#pragma once

#include "engine/worker/execution/DeviceLease.h"
#include "engine/worker/execution/Judge.h"
#include "engine/worker/execution/SequenceBuilder.h"

namespace ks {

/// What a device's buffers hold of an animation, as long as nothing else runs there.
struct Animation {
    std::string identity;
    SequenceBuilder::Position position;
};

class Execution {
public:
    /// All references must outlive it.
    Execution(RunSpec spec, const Execute& request, DeviceLease& device, DataStores& stores,
              const DataFiles& files, Call& call);

    /// Runs an action; if that fails, the result says so and later actions are skipped.
    void attempt(const std::function<void()>& action);

    void prepare();
    void execute();
    /// In place of execute(): goes on from `last` if that is still on the device, and gives where it ends.
    Animation play(const Frame& frame, const Animation& last);
    /// Reads the start of each buffer, so that a table need not wait for the samples.
    void keepStarts() const;
    /// Judges what the last execution left on the device, if that differs from the first one's outputs.
    void judgeAgain();
    /// Executes and judges up to `times` more times, until that fails or the seconds are spent.
    void repeat(int times, double seconds);

    /// Whether it has had the device do anything.
    bool hasStarted() const { return m_hasStarted; }
    RunResult& result() { return m_result; }
    /// Empty until it is prepared.
    std::span<const RunData::Buffer> buffers()
    {
        return m_data ? std::span(m_data->buffers()) : std::span<RunData::Buffer>();
    }
    const Sequence& sequence() const { return m_sequence; }
    RunStore::Buffers contents() const { return m_contents; }

private:
    /// By the name of the buffer that holds them, whatever was swapped.
    using Outputs = std::map<std::string, ArrayPointer>;

    /// The builder has its first pass. Gives the time of each launch.
    std::vector<double> runLoop(SequenceBuilder& builder);
    Performed perform(Sequence steps, bool restore, const std::vector<RunData::Buffer*>& wanted,
                      Outputs& outputs);
    bool goesOn(const Value& condition, SequenceBuilder& builder);
    Outputs collectOutputs(bool forReference);
    bool staysOnDevice(const RunData::Buffer& buffer);
    BufferLayout layoutOf(const RunData::Buffer& buffer);
    void refuseDamage(const Performed& performed);
    void runReference();
    Judgement judge(const Outputs& outputs);
    void take(Judgement judgement);
    bool holdsFirstOutputs();
    void noteDifferences(const Outputs& again);

    RunSpec m_spec;
    const Execute& m_request;
    DeviceLease& m_device;
    DataStores& m_stores;
    const DataFiles& m_files;
    Call& m_call;
    WorkLimit m_limit;
    std::optional<RunData> m_data;
    std::optional<SequenceBuilder> m_builder;
    Outputs m_outputs;
    ReferenceOutputs m_referenceOutputs;
    Sequence m_sequence;
    RunStore::Buffers m_contents;
    RunResult m_result;
    bool m_hasStarted = false;
    std::set<std::string> m_unsteady; ///< Buffers that have had their warning of differing executions.
};

} // namespace ks
