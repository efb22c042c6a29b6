// What can be told of the addresses in a function's registers without running it.
#pragma once

#include "engine/backends/cuda/frontend/ptx/PtxCode.h"

#include <map>

namespace ks {

class PtxRegisters {
public:
    explicit PtxRegisters(const PtxFunction& function);

    /// The symbol of the parameter or the variable that it points into; empty if that is not known.
    std::string_view originOf(std::string_view operand) const;
    /// A power of two, up to 16, that always divides it.
    std::uint64_t alignmentOf(std::string_view operand) const;

private:
    std::uint64_t alignmentAfter(const PtxInstruction& instruction) const;

    std::map<std::string_view, std::string_view> m_origins;
    std::map<std::string_view, std::uint64_t> m_alignments;
};

/// The assembler joins loads of neighbouring words of shared memory into one, and stores likewise. For each
/// instruction, this gives the bytes and the offset that are really accessed; 0 bytes if another took it in.
struct JoinedAccess {
    std::uint64_t bytes = 0;
    std::int64_t offset = 0;
};
std::map<const PtxInstruction*, JoinedAccess> joinSharedAccesses(const PtxFunction& function,
                                                                 const PtxRegisters& registers);

} // namespace ks
