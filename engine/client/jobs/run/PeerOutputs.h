// Makes the outputs of one run what another must give.
#pragma once

#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/machines/Target.h"

namespace ks {

class PeerOutputs {
public:
    /// Fetches a buffer of a run that its worker still keeps.
    void add(const Target& target, const RunResult& run, const BufferResult& buffer, Oracle oracle,
             const std::stop_token& stop);
    /// In addition to all that it expects already.
    void expectIn(Preparation& prepared) const;
    bool empty() const { return m_outputs.empty(); }

private:
    std::vector<std::pair<PeerOutput, std::shared_ptr<const Bytes>>> m_outputs;
};

} // namespace ks
