// Reads text in the encodings and line ends that editors save, and writes it back the same way.
#pragma once

#include "engine/common/base/Fields.h"

#include <string>
#include <string_view>

namespace ks {

struct TextFormat {
    enum class Encoding { Utf8, Utf16Little, Utf16Big, Latin1 }; ///< Latin1 is one character for each byte.
    enum class LineEnd { Lf, CrLf, Cr };

    Encoding encoding = Encoding::Utf8;
    bool byteOrderMark = false;
    LineEnd lineEnd = LineEnd::Lf; ///< The commonest, where they are mixed.

    bool operator==(const TextFormat&) const = default;
    KS_FIELDS(encoding, byteOrderMark, lineEnd)
};
KS_ENUM(TextFormat::Encoding, Utf8, Utf16Little, Utf16Big, Latin1)
KS_ENUM(TextFormat::LineEnd, Lf, CrLf, Cr)

struct DecodedText {
    std::string text; ///< UTF-8, with LF.
    TextFormat format;
};

/// Never fails. Only a byte-order mark makes it UTF-16, and bytes that are not UTF-8 are kept as they are.
DecodedText decodeText(std::string_view bytes);
/// Text that Latin-1 cannot hold is written as UTF-8, so that nothing is lost.
std::string encodeText(std::string_view text, const TextFormat& format);

std::string describe(const TextFormat& format); ///< "UTF-16, CRLF"

} // namespace ks
