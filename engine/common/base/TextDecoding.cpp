#include "engine/common/base/TextDecoding.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>
#include <optional>

namespace ks {
namespace {

using Encoding = TextFormat::Encoding;
using LineEnd = TextFormat::LineEnd;

constexpr std::string_view utf8Mark = "\xef\xbb\xbf";
constexpr char32_t replacement = 0xfffd;
/// What Windows puts at 0x80 to 0x9f.
constexpr std::u32string_view windowsBlock = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

char32_t byteAt(std::string_view bytes, std::size_t at)
{
    return static_cast<unsigned char>(bytes[at]);
}
bool isSurrogate(char32_t code)
{
    return code >= 0xd800 && code < 0xe000;
}

void appendUtf8(std::string& text, char32_t code)
{
    const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(tail == 0 ? code : (0xff80U >> tail) | code >> (6 * tail));
    for (unsigned k = tail; k-- > 0;)
        text += static_cast<char>(0x80 | (code >> (6 * k) & 0x3f));
}

/// Takes one character from the front; a byte that starts none gives nothing.
std::optional<char32_t> takeUtf8(std::string_view& text)
{
    char32_t code = byteAt(text, 0);
    text.remove_prefix(1);
    if (code < 0x80)
        return code;
    const std::size_t tail = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
    if (code < 0xc2 || code > 0xf4 || text.size() < tail)
        return std::nullopt;
    code &= 0x3fU >> tail;
    for (std::size_t k = 0; k < tail; ++k) {
        if ((byteAt(text, k) & 0xc0) != 0x80)
            return std::nullopt;
        code = code << 6 | (byteAt(text, k) & 0x3f);
    }
    constexpr std::array<char32_t, 4> least = {0, 0x80, 0x800, 0x10000};
    if (code < least[tail] || code > 0x10ffff || isSurrogate(code))
        return std::nullopt;
    text.remove_prefix(tail);
    return code;
}

bool isUtf8(std::string_view text)
{
    while (!text.empty()) {
        if (!takeUtf8(text))
            return false;
    }
    return true;
}

/// Without a mark, UTF-16 shows in the zero that goes with each ASCII character.
std::optional<Encoding> unmarkedUtf16(std::string_view bytes)
{
    const std::size_t pairs = std::min<std::size_t>(bytes.size() / 2, 512);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t at = 0; at < 2 * pairs; ++at)
        zeros[at % 2] += bytes[at] == 0;
    if (bytes.size() % 2 != 0 || std::max(zeros[0], zeros[1]) * 2 <= pairs ||
        std::min(zeros[0], zeros[1]) * 8 > pairs)
        return std::nullopt;
    return zeros[1] > zeros[0] ? Encoding::Utf16Little : Encoding::Utf16Big;
}

std::string fromUtf16(std::string_view bytes, bool big)
{
    const auto unit = [&](std::size_t at) { return byteAt(bytes, at + big) | byteAt(bytes, at + !big) << 8; };
    std::string text;
    for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t code = unit(at);
        if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
        }
        appendUtf8(text, isSurrogate(code) ? replacement : code);
    }
    return text;
}

std::string toUtf16(std::string_view text, bool big)
{
    std::string bytes;
    const auto put = [&](char32_t unit) {
        bytes += static_cast<char>(big ? unit >> 8 : unit);
        bytes += static_cast<char>(big ? unit : unit >> 8);
    };
    while (!text.empty()) {
        const char32_t code = takeUtf8(text).value_or(replacement);
        if (code >= 0x10000)
            put(0xd800 + ((code - 0x10000) >> 10));
        put(code >= 0x10000 ? 0xdc00 + (code & 0x3ff) : code);
    }
    return bytes;
}

std::string fromLatin1(std::string_view bytes)
{
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        const char32_t code = byteAt(bytes, at);
        appendUtf8(text, code >= 0x80 && code < 0xa0 ? windowsBlock[code - 0x80] : code);
    }
    return text;
}

std::optional<std::string> toLatin1(std::string_view text)
{
    std::string bytes;
    while (!text.empty()) {
        const char32_t code = takeUtf8(text).value_or(replacement);
        if (code < 0x80 || (code >= 0xa0 && code < 0x100))
            bytes += static_cast<char>(code);
        else if (const std::size_t at = windowsBlock.find(code); at != std::u32string_view::npos)
            bytes += static_cast<char>(0x80 + at);
        else
            return std::nullopt;
    }
    return bytes;
}

LineEnd unifyLineEnds(std::string& text)
{
    if (text.find('\r') == std::string::npos)
        return LineEnd::Lf;
    std::array<std::size_t, 3> counts{};
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '\r' || c == '\n') {
            const LineEnd end = c == '\n' ? LineEnd::Lf : text[at + 1] == '\n' ? LineEnd::CrLf : LineEnd::Cr;
            ++counts[static_cast<std::size_t>(end)];
            at += end == LineEnd::CrLf;
        }
        text[kept++] = c == '\r' ? '\n' : c;
    }
    text.resize(kept);
    return static_cast<LineEnd>(std::ranges::max_element(counts) - counts.begin());
}

} // namespace

DecodedText decodeText(std::string_view bytes)
{
    TextFormat format;
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
        format = {bytes[0] == '\xff' ? Encoding::Utf16Little : Encoding::Utf16Big, true};
        bytes.remove_prefix(2);
    } else if (const auto utf16 = unmarkedUtf16(bytes)) {
        format.encoding = *utf16;
    } else {
        format.byteOrderMark = bytes.starts_with(utf8Mark);
        bytes.remove_prefix(format.byteOrderMark ? utf8Mark.size() : 0);
        if (!isUtf8(bytes))
            format.encoding = Encoding::Latin1;
    }
    std::string text = format.encoding == Encoding::Utf8 ? std::string(bytes)
                       : format.encoding == Encoding::Latin1
                           ? fromLatin1(bytes)
                           : fromUtf16(bytes, format.encoding == Encoding::Utf16Big);
    format.lineEnd = unifyLineEnds(text);
    return {std::move(text), format};
}

std::string encodeText(std::string_view text, const TextFormat& format)
{
    std::string whole = concat(format.byteOrderMark ? utf8Mark : "", text);
    if (format.lineEnd != LineEnd::Lf)
        whole = replaced(whole, "\n", format.lineEnd == LineEnd::CrLf ? "\r\n" : "\r");
    if (format.encoding == Encoding::Utf8)
        return whole;
    if (format.encoding == Encoding::Latin1) {
        // It has a mark where Latin-1 was pasted into a file that had one.
        const std::size_t marked = format.byteOrderMark ? utf8Mark.size() : 0;
        const std::optional<std::string> bytes = toLatin1(std::string_view(whole).substr(marked));
        return bytes ? whole.substr(0, marked) + *bytes : whole;
    }
    return toUtf16(whole, format.encoding == Encoding::Utf16Big);
}

std::string describe(const TextFormat& format)
{
    const char* encoding = format.encoding == Encoding::Utf8
                               ? (format.byteOrderMark ? "UTF-8 with BOM" : "UTF-8")
                           : format.encoding == Encoding::Latin1 ? "Latin-1"
                                                                 : "UTF-16";
    return concat(encoding, ", ",
                  format.lineEnd == LineEnd::Lf     ? "LF"
                  : format.lineEnd == LineEnd::CrLf ? "CRLF"
                                                    : "CR");
}

} // namespace ks
