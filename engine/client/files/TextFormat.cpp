#include "engine/client/files/TextFormat.h"

#include "engine/common/base/Text.h"

#include <QStringDecoder>

#include <algorithm>

namespace ks {
namespace {

// Each in the order of its enum.
constexpr std::array qtEncodings = {QStringConverter::Utf8, QStringConverter::Utf16LE,
                                    QStringConverter::Utf16BE, QStringConverter::Latin1};
constexpr std::array lineEnds = {"\n", "\r\n", "\r"};

} // namespace

DecodedText decodeText(std::string_view bytes)
{
    const QByteArrayView data(bytes.data(), std::ssize(bytes));
    const auto marked = std::ranges::find(qtEncodings, QStringConverter::encodingForData(data));
    const bool hasMark = marked != qtEncodings.end();
    auto encoding = static_cast<TextFormat::Encoding>(hasMark ? marked - qtEncodings.begin() : 0);
    QByteArray text;
    if (encoding != TextFormat::Encoding::Utf8) {
        text = QString(QStringDecoder(*marked)(data)).toUtf8();
    } else if (text = data.sliced(hasMark ? 3 : 0).toByteArray(); !text.isValidUtf8()) {
        encoding = TextFormat::Encoding::Latin1;
        text = QString::fromLatin1(text).toUtf8();
    }
    const qsizetype pairs = text.count("\r\n");
    const std::array counts = {text.count('\n') - pairs, pairs, text.count('\r') - pairs};
    return {text.replace("\r\n", "\n").replace('\r', '\n').toStdString(),
            {encoding, hasMark,
             static_cast<TextFormat::LineEnd>(std::ranges::max_element(counts) - counts.begin())}};
}

std::string encodeText(std::string_view text, const TextFormat& format)
{
    const std::string whole =
        replaced(std::string(text), "\n", lineEnds.at(static_cast<std::size_t>(format.lineEnd)));
    const bool isWide = format.encoding == TextFormat::Encoding::Utf16Little ||
                        format.encoding == TextFormat::Encoding::Utf16Big;
    QStringEncoder encoder(qtEncodings.at(static_cast<std::size_t>(format.encoding)),
                           isWide ? QStringConverter::Flag::WriteBom : QStringConverter::Flag::Default);
    const QByteArray bytes = encoder(QString::fromStdString(whole));
    const bool staysUtf8 = format.encoding == TextFormat::Encoding::Utf8 || encoder.hasError();
    return (format.byteOrderMark && !isWide ? "\xef\xbb\xbf" : "") +
           (staysUtf8 ? whole : bytes.toStdString());
}

std::string describe(const TextFormat& format)
{
    const std::array encodings = {format.byteOrderMark ? "UTF-8 with BOM" : "UTF-8", "UTF-16", "UTF-16",
                                  "Latin-1"};
    return concat(encodings.at(static_cast<std::size_t>(format.encoding)), ", ",
                  std::array{"LF", "CRLF", "CR"}.at(static_cast<std::size_t>(format.lineEnd)));
}

} // namespace ks
