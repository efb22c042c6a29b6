#include "engine/client/files/ImageFile.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/formats/NpyFile.h"

#include <QBuffer>
#include <QImageReader>
#include <QImageWriter>

#include <algorithm>
#include <array>
#include <cstring>

namespace ks {
namespace {

std::uint8_t channelOf(const Picture& picture, std::uint64_t pixel, std::size_t component,
                       std::size_t components)
{
    const auto* at = reinterpret_cast<const std::uint8_t*>(picture.pixels.data()) + pixel * picture.channels;
    if (picture.channels == 1)
        return component == 3 || (components == 2 && component == 1) ? 255 : at[0];
    if (components > 2)
        return at[component];
    return component == 1 ? at[3]
                          : static_cast<std::uint8_t>((299 * at[0] + 587 * at[1] + 114 * at[2] + 500) /
                                                      1000); // Rec. 601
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
    QImage image = reader.read();
    if (image.isNull())
        fail(Cause::Usage, concat("cannot read the picture: ", lowered(reader.errorString().toStdString())),
             {path});

    const bool grey = !image.hasAlphaChannel() && image.isGrayscale() && image.depth() <= 16;
    image.convertTo(grey ? QImage::Format_Grayscale8 : QImage::Format_RGBA8888);
    Picture picture{static_cast<std::uint64_t>(image.width()), static_cast<std::uint64_t>(image.height()),
                    grey ? 1U : 4U};
    const std::size_t row = picture.width * picture.channels;
    picture.pixels.resize(row * picture.height);
    for (int y = 0; y < image.height(); ++y)
        std::memcpy(&picture.pixels[static_cast<std::size_t>(y) * row], image.constScanLine(y), row);
    return picture;
}

void writePicture(const Picture& picture, const std::string& path)
{
    const QImage image(reinterpret_cast<const uchar*>(picture.pixels.data()), static_cast<int>(picture.width),
                       static_cast<int>(picture.height),
                       static_cast<qsizetype>(picture.width * picture.channels),
                       picture.channels == 1 ? QImage::Format_Grayscale8 : QImage::Format_RGBA8888);
    QBuffer buffer;
    QImageWriter writer(&buffer, QByteArray::fromStdString(extensionOf(path)).mid(1));
    if (!writer.write(image))
        fail(Cause::Usage, concat("cannot write the picture: ", lowered(writer.errorString().toStdString())),
             {path});
    writeFile(path, {buffer.data().constData(), static_cast<std::size_t>(buffer.size())});
}

Bytes pictureAsNpy(const Picture& picture, const Type& element)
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
        std::array<std::array<std::byte, 8>, 256> levels{};
        for (std::size_t level = 0; level < levels.size(); ++level)
            storeNumber(scalar, static_cast<double>(level) / (isFloatingPoint(scalar) ? 255 : 1),
                        levels[level].data());
        for (std::uint64_t pixel = 0; pixel < count; ++pixel)
            std::memcpy(&bytes[pixel * element.size + columns[component].offset],
                        levels[channelOf(picture, pixel, component, components)].data(), size);
    }
    return encodeNpy({&element, bytes.data(), count}, {picture.height, picture.width});
}

} // namespace ks
