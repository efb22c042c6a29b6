#include "engine/common/protocol/ChunkCache.h"

#include "engine/common/base/Hash.h"

#include <algorithm>
#include <cstring>

namespace ks {
namespace {

constexpr std::size_t smallestPiece = 256, largestPiece = 16 << 10;
constexpr std::size_t maxHeld = 128 << 20; ///< Past this, both ends forget all pieces.
constexpr std::size_t maxUnpacked = 16 << 20;
constexpr std::size_t pieceOverhead = 64;

/// Each piece begins with a word: twice its size if its bytes follow, else twice its number plus one.
using PieceWord = std::uint32_t;

/// The hash depends on the last 64 bytes alone, and calls for a cut about every KiB.
std::size_t firstCut(ByteSpan bytes)
{
    const std::size_t end = std::min(bytes.size(), largestPiece);
    const std::byte* const data = bytes.data();
    std::uint64_t hash = 0;
    for (std::size_t k = smallestPiece - 64; k < end; ++k) {
        const std::uint64_t mixed = (static_cast<std::uint64_t>(data[k]) + 1) * 0x9e3779b97f4a7c15;
        hash = (hash << 1) + (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
        if (hash >> 54 == 0 && k >= smallestPiece)
            return k;
    }
    return end;
}

} // namespace

Bytes PiecePacker::pack(ByteSpan& rest, std::size_t size)
{
    Bytes packed;
    for (std::size_t taken = 0; taken < size && !rest.empty();) {
        const ByteSpan piece = rest.first(firstCut(rest));
        rest = rest.subspan(piece.size());
        taken += piece.size();
        const auto [entry, isNew] =
            m_numbers.emplace(contentHash(asText(piece)), static_cast<PieceWord>(m_numbers.size()));
        const PieceWord word = isNew ? static_cast<PieceWord>(2 * piece.size()) : 2 * entry->second + 1;
        const ByteSpan head = std::as_bytes(std::span(&word, 1));
        packed.insert(packed.end(), head.begin(), head.end());
        if (!isNew)
            continue;
        packed.insert(packed.end(), piece.begin(), piece.end());
        if ((m_held += piece.size() + pieceOverhead) > maxHeld)
            *this = {};
    }
    return packed;
}

bool PieceUnpacker::unpack(ByteSpan packed, Bytes& payload)
{
    const std::size_t before = payload.size();
    for (PieceWord word = 0; packed.size() >= sizeof word;) {
        std::memcpy(&word, packed.data(), sizeof word);
        packed = packed.subspan(sizeof word);
        const std::size_t number = word / 2;
        const bool isNew = word % 2 == 0;
        if ((isNew ? number > packed.size() : number >= m_pieces.size()) ||
            payload.size() - before > maxUnpacked)
            return false;
        const ByteSpan piece = isNew ? packed.first(number) : ByteSpan(m_pieces[number]);
        payload.insert(payload.end(), piece.begin(), piece.end());
        if (!isNew)
            continue;
        packed = packed.subspan(piece.size());
        m_pieces.emplace_back(piece.begin(), piece.end());
        if ((m_held += piece.size() + pieceOverhead) > maxHeld)
            *this = {};
    }
    return packed.empty();
}

} // namespace ks
