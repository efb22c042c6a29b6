// The part of Execution that plays a frame.
#include "engine/common/base/Text.h"
#include "engine/common/timing/Statistics.h"
#include "engine/worker/execution/Execution.h"

#include <cmath>
#include <numeric>

namespace ks {

Animation Execution::play(const Frame& frame, const Animation& last)
{
    m_hasStarted = true;
    m_device.stage();
    // A buffer's key changes with its size and its fill, and then all start again.
    std::string identity = concat(frame.animation, ' ', m_device.process().generation());
    for (const RunData::Buffer& buffer : m_data->buffers())
        identity += buffer.spec.taken ? buffer.key : "";
    const bool loops = m_spec.experiment.loop.has_value(), goesOn = identity == last.identity;

    m_data->names().setInputs(frame.inputs);
    SequenceBuilder builder(m_spec, false, *m_data, m_device.site().limits, false);
    builder.resume(goesOn ? last.position : SequenceBuilder::Position());
    for (std::uint64_t pass = 0; pass < (loops ? frame.passes : 1); ++pass)
        builder.addPass();
    Outputs none;
    const Performed performed = perform(builder.sequence(), !goesOn || !loops, {}, none);
    const Outputs outputs = collectOutputs(false);

    for (const RunData::Buffer& buffer : m_data->buffers()) {
        const BufferSpec& spec = buffer.spec;
        if (spec.scratch)
            continue;
        const ArrayPointer& now = outputs.at(builder.holder(spec.name).spec.name);
        BufferResult result{spec.name,    spec.type,     buffer.count,
                            buffer.shape, spec.writable, now != buffer.before};
        m_result.buffers.push_back(std::move(result));
        m_contents[spec.name] = std::make_shared<const StoredBuffer>(
            StoredBuffer{{spec.type, buffer.count, buffer.shape}, buffer.before, now});
    }
    const double time = std::reduce(performed.times.begin(), performed.times.end());
    m_result.time =
        summarize(std::isnan(time) ? std::vector<double>() : std::vector{time}, Timing::Ending::Once);
    m_result.method = "one frame, with no warm-up";
    m_result.playedPasses = builder.passes();
    return {identity, builder.position()};
}

} // namespace ks
