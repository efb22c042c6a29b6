// Sends what a payload shares with earlier ones only once: after an edit, just the piece around it travels.
//
// Payloads are cut where their content says, so an insertion moves no other cut. Both ends number the pieces
// in the order of the stream, so they agree on what is known without asking each other.
#pragma once

#include "engine/common/base/Bytes.h"

#include <cstdint>
#include <string>
#include <unordered_map>

namespace ks {

class PiecePacker {
public:
    /// Takes pieces from the front of `rest` until they hold about `size` bytes. What it gives must reach the
    /// unpacker, and in this order.
    Bytes pack(ByteSpan& rest, std::size_t size);

private:
    std::unordered_map<std::string, std::uint32_t> m_numbers; ///< By hash.
    std::size_t m_held = 0;
};

class PieceUnpacker {
public:
    /// Appends to `payload`. False if the bytes are not a packer's.
    bool unpack(ByteSpan packed, Bytes& payload);

private:
    std::vector<Bytes> m_pieces;
    std::size_t m_held = 0;
};

} // namespace ks
