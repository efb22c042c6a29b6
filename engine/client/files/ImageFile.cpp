#include "engine/client/files/ImageFile.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/formats/NpyFile.h"

#include <QBuffer>
#include <QImageReader>
#include <QImageWriter>

#include <QRegularExpression>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace ks {
namespace {

std::size_t channelOf(const Picture& picture, std::uint64_t pixel, std::size_t component,
                      std::size_t components)
{
    const auto at = [&](std::size_t channel) {
        std::size_t level = 0;
        std::memcpy(&level, &picture.pixels[(pixel * picture.channels + channel) * picture.depth],
                    picture.depth);
        return level;
    };
    if (picture.channels == 1)
        return component == 3 || (components == 2 && component == 1) ? (1U << 8 * picture.depth) - 1 : at(0);
    if (components > 2)
        return at(component);
    return component == 1 ? at(3) : (299 * at(0) + 587 * at(1) + 114 * at(2) + 500) / 1000; // Rec. 601
}

QImage::Format formatOf(const Picture& picture)
{
    if (picture.depth == 2)
        return picture.channels == 1 ? QImage::Format_Grayscale16 : QImage::Format_RGBA64;
    return picture.channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGBA8888;
}

/// Qt cuts a .pgm or a .ppm down to 8 bits. Nothing if it has no more than those.
std::optional<Picture> readDeepNetpbm(const std::string& content, const std::string& path)
{
    static const QRegularExpression header(
        R"(\AP([2356])(?:\s|#.*+)++(\d{1,9})(?:\s|#.*+)++(\d{1,9})(?:\s|#.*+)++(\d{1,5})\s)");
    const QRegularExpressionMatch match = header.match(QString::fromLatin1(content.substr(0, 4096).c_str()));
    if (match.captured(4).toInt() < 256)
        return std::nullopt;
    const int kind = match.captured(1).toInt();
    const std::uint64_t stored = kind % 3 == 0 ? 3 : 1;
    Picture picture{
        match.captured(2).toULongLong(), match.captured(3).toULongLong(), stored == 3 ? 4U : 1U, {}, 2};
    const std::uint64_t values = picture.width * picture.height * stored;
    const std::string_view data =
        std::string_view(content).substr(static_cast<std::size_t>(match.capturedEnd()));
    if (kind < 5 || data.size() < 2 * values)
        fail(Cause::Usage,
             kind < 5 ? "a picture of 16 bits cannot be read from text; save it in binary form, or as .png"
                      : "cannot read the picture: it is cut short",
             {path});
    picture.pixels.assign(picture.width * picture.height * picture.channels * 2, std::byte(0xff));
    for (std::uint64_t k = 0; k < values; ++k)
        std::ranges::reverse_copy(asBytes(data.substr(2 * k, 2)),
                                  &picture.pixels[2 * (k / stored * picture.channels + k % stored)]);
    return picture;
}

} // namespace

bool isImageFile(const std::string& path)
{
    const std::string extension = extensionOf(path);
    return !extension.empty() &&
           contains(".png .jpg .jpeg .bmp .gif .ppm .pgm .pbm .tif .tiff .webp ", extension + ' ');
}

Picture readPicture(const std::string& path)
{
    const std::string content = readFile(path, 4 * maxPixels);
    QByteArray bytes = QByteArray::fromRawData(content.data(), static_cast<qsizetype>(content.size()));
    QBuffer buffer(&bytes);
    QImageReader reader(&buffer);
    QImageReader::setAllocationLimit(static_cast<int>(8 * maxPixels >> 20));
    reader.setAutoTransform(true);
    if (const QSize size = reader.size(); qint64(size.width()) * size.height() > qint64(maxPixels))
        fail(Cause::Usage,
             concat("a picture may have at most ", groupedText(maxPixels), " pixels, and this one is ",
                    size.width(), " × ", size.height()),
             {path});
    if (std::optional<Picture> deep = readDeepNetpbm(content, path))
        return std::move(*deep);
    QImage image = reader.read();
    if (image.isNull())
        fail(Cause::Usage, concat("cannot read the picture: ", lowered(reader.errorString().toStdString())),
             {path});

    const bool grey = !image.hasAlphaChannel() && image.isGrayscale() && image.depth() <= 16;
    Picture picture{static_cast<std::uint64_t>(image.width()), static_cast<std::uint64_t>(image.height()),
                    grey ? 1U : 4U};
    picture.depth = image.format() == QImage::Format_Grayscale16 || image.depth() >= 64 ? 2 : 1;
    image.convertTo(formatOf(picture));
    const std::size_t row = picture.width * picture.channels * picture.depth;
    picture.pixels.resize(row * picture.height);
    for (int y = 0; y < image.height(); ++y)
        std::memcpy(&picture.pixels[static_cast<std::size_t>(y) * row], image.constScanLine(y), row);
    return picture;
}

void writePicture(const Picture& picture, const std::string& path)
{
    const QImage image(reinterpret_cast<const uchar*>(picture.pixels.data()), static_cast<int>(picture.width),
                       static_cast<int>(picture.height),
                       static_cast<qsizetype>(picture.width * picture.channels * picture.depth),
                       formatOf(picture));
    QBuffer buffer;
    QImageWriter writer(&buffer, QByteArray::fromStdString(extensionOf(path)).mid(1));
    if (!writer.write(image))
        fail(Cause::Usage, concat("cannot write the picture: ", lowered(writer.errorString().toStdString())),
             {path});
    writeFile(path, {buffer.data().constData(), static_cast<std::size_t>(buffer.size())});
}

void checkPictureFormat(const std::string& path)
{
    if (!QImageWriter::supportedImageFormats().contains(QByteArray::fromStdString(extensionOf(path)).mid(1)))
        fail(Cause::Usage, "pictures cannot be written in this format; use .png", {path});
}

Bytes pictureAsNpy(const Picture& picture, const Type& element, const std::string& path)
{
    const std::vector<Column> columns = columnsOf(element);
    const std::size_t components = columns.size();
    if (components < 1 || components > 4)
        fail(Cause::Usage,
             concat("a picture has one to four channels, which do not fit '", element.name, "'"));
    const std::uint64_t count = picture.width * picture.height;
    Bytes bytes(count * element.size);
    for (std::size_t component = 0; component < components; ++component) {
        const Scalar scalar = columns[component].scalar;
        const std::size_t size = sizeOf(scalar);
        std::vector<std::array<std::byte, 8>> levels(1U << 8 * picture.depth);
        const auto white = static_cast<double>(levels.size() - 1);
        for (std::size_t level = 0; level < levels.size(); ++level) {
            const double share = static_cast<double>(level) / white;
            storeNumber(scalar,
                        isFloatingPoint(scalar) ? share : std::round(share * (size == 1 ? 255 : white)),
                        levels[level].data());
        }
        for (std::uint64_t pixel = 0; pixel < count; ++pixel) {
            const std::size_t level = channelOf(picture, pixel, component, components);
            if (scalar == Scalar::Int16 && level > INT16_MAX)
                fail(Cause::Usage, concat("pixel ", pixel, " is ", level, ", which does not fit 'short'"),
                     {path});
            std::memcpy(&bytes[pixel * element.size + columns[component].offset], levels[level].data(), size);
        }
    }
    return encodeNpy({&element, bytes.data(), count}, {picture.height, picture.width});
}

} // namespace ks
