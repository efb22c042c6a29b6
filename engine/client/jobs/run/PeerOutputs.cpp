#include "engine/client/jobs/run/PeerOutputs.h"

#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Hash.h"
#include "engine/common/formats/NpyFile.h"

namespace ks {

void PeerOutputs::add(const Target& target, const RunResult& run, const BufferResult& buffer, Oracle oracle,
                      const std::stop_token& stop)
{
    // As .npy, since another device may lay a struct out differently.
    const Bytes values = readWholeBuffer(*target.machine, run, buffer.name, stop);
    const auto file =
        std::make_shared<const Bytes>(encodeNpy({&buffer.type, values.data(), buffer.count}, buffer.shape));
    m_outputs.emplace_back(PeerOutput{buffer.name, contentHash(asText(*file)), oracle}, file);
}

void PeerOutputs::expectIn(Preparation& prepared) const
{
    for (const auto& [output, file] : m_outputs) {
        prepared.spec.peerOutputs.push_back(output);
        prepared.files[output.file] = file;
    }
}

} // namespace ks
