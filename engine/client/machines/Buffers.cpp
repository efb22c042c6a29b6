#include "engine/client/machines/Buffers.h"

#include "engine/client/files/ArrayArchives.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/ImageFile.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/formats/DataFile.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t sliceBytes = 16 << 20;

using SliceHandler = std::function<void(const BufferSlice&)>;

void readInSlices(Machine& machine, const RunResult& run, const BufferResult& buffer, Moment moment,
                  const std::stop_token& stop, const SliceHandler& take)
{
    const std::uint64_t step =
        std::max<std::uint64_t>(1, sliceBytes / std::max<std::uint64_t>(1, buffer.type.size));
    for (std::uint64_t first = 0; first < buffer.count; first += step) {
        const BufferSlice slice = readSlice(machine, {{run.dataId, buffer.name}, moment, first, step}, stop);
        codec::expectShape(slice.values.size() == std::min(step, buffer.count - first) * buffer.type.size);
        take(slice);
    }
}

/// Nothing unless the buffer holds grey or colour of 16 bits, and needs more than 8 of them.
std::optional<Picture> deepPicture(Machine& machine, const RunResult& run, const BufferResult& buffer,
                                   Moment moment, const std::stop_token& stop)
{
    const std::uint64_t channels = columnsOf(buffer.type).size();
    const std::uint64_t width = buffer.shape.size() == 2 ? buffer.shape[1] : pictureWidth(run, buffer);
    if (buffer.type.scalar != Scalar::UInt16 || buffer.type.form > Type::Form::Vector ||
        (channels != 1 && channels != 4) || width == 0)
        return std::nullopt;
    Picture picture{width, buffer.count / width, channels, {}, 2};
    readInSlices(machine, run, buffer, moment, stop, [&](const BufferSlice& slice) {
        picture.pixels.insert(picture.pixels.end(), slice.values.begin(), slice.values.end());
    });
    for (std::size_t high = 1; high < picture.pixels.size(); high += 2) {
        if (picture.pixels[high] != std::byte(0))
            return picture;
    }
    return std::nullopt;
}

void savePicture(Machine& machine, const RunResult& run, const BufferResult& buffer, const std::string& path,
                 Moment moment, const std::stop_token& stop)
{
    if (buffer.count > maxPixels)
        fail(Cause::Usage,
             concat("a picture may have at most ", groupedText(maxPixels), " pixels; save '", buffer.name,
                    "' as .npy"),
             {path});
    if (const auto deep =
            extensionOf(path) == ".png" ? deepPicture(machine, run, buffer, moment, stop) : std::nullopt)
        return writePicture(*deep, path);
    PictureQuery query{moment, PictureQuery::Style::Colour, -1, pictureWidth(run, buffer)};
    query.maxSide = maxPixels;
    BufferPicture drawn = drawBuffer(machine, {{run.dataId, buffer.name}, query}, stop);
    Picture picture{drawn.width, drawn.height, 4, std::move(drawn.pixels)};
    if (columnsOf(buffer.type).size() * drawn.elementsPerPixel == 1 && buffer.nans == 0) {
        for (std::size_t pixel = 0; pixel < picture.width * picture.height; ++pixel)
            picture.pixels[pixel] = picture.pixels[4 * pixel];
        picture.channels = 1;
    }
    writePicture(picture, path);
}

} // namespace

BufferSlice readSlice(Machine& machine, const ReadSlice& request, const std::stop_token& stop)
{
    return machine.call(request, {stop});
}

BufferSummary summariseBuffer(Machine& machine, const SummariseBuffer& request, const std::stop_token& stop)
{
    BufferSummary summary = machine.call(request, {stop});
    codec::expectShape(summary.lows.size() == summary.highs.size());
    return summary;
}

BufferPicture drawBuffer(Machine& machine, const DrawBuffer& request, const std::stop_token& stop)
{
    BufferPicture picture = machine.call(request, {stop});
    codec::expectShape(picture.width <= maxPixels && picture.height <= maxPixels &&
                       picture.pixels.size() == 4 * picture.width * picture.height);
    return picture;
}

std::optional<std::uint64_t> findMismatch(Machine& machine, const FindMismatch& request,
                                          const std::stop_token& stop)
{
    return machine.call(request, {stop});
}

const BufferResult& bufferNamed(const RunResult& run, const std::string& name)
{
    std::vector<std::string> names;
    for (const BufferResult& buffer : run.buffers) {
        if (buffer.name == name)
            return buffer;
        names.push_back(buffer.name);
    }
    fail(Cause::Usage,
         concat("the run has no buffer '", name, "'", names.empty() ? "" : "; it has ", join(names, ", ")));
}

std::uint64_t pictureWidth(const RunResult& run, const BufferResult& buffer)
{
    if (buffer.shape.size() > 1)
        return 0;
    for (const LaunchResult& launch : run.launches) {
        if (launch.global.size() > 1 && launch.global[1] > 1 &&
            launch.global[0] * launch.global[1] == buffer.count)
            return launch.global[0];
    }
    return 0;
}

Bytes readWholeBuffer(Machine& machine, const RunResult& run, const std::string& name,
                      const std::stop_token& stop)
{
    const BufferResult& buffer = bufferNamed(run, name);
    Bytes bytes;
    bytes.reserve(std::min<std::uint64_t>(buffer.count * buffer.type.size, 1ULL << 32));
    readInSlices(machine, run, buffer, Moment::After, stop, [&](const BufferSlice& slice) {
        bytes.insert(bytes.end(), slice.values.begin(), slice.values.end());
    });
    return bytes;
}

void checkSaveFormat(const std::string& path)
{
    if (isImageFile(path))
        return checkPictureFormat(path);
    if (arrayAddressOf(path) || isOtherContainer(path))
        fail(Cause::Usage, "a buffer is saved as .npy, .csv, .png or raw bytes, and not in this format",
             {path});
}

void saveBuffer(Machine& machine, const RunResult& run, const std::string& name, const std::string& path,
                const std::stop_token& stop, Moment moment)
{
    const BufferResult& buffer = bufferNamed(run, name);
    checkSaveFormat(path);
    if (isImageFile(path))
        return savePicture(machine, run, buffer, path, moment, stop);
    writeFileInParts(path, [&](const PartWriter& write) {
        readInSlices(machine, run, buffer, moment, stop, [&](const BufferSlice& slice) {
            write(
                asText(encodeData({&buffer.type, slice.values.data(), slice.values.size() / buffer.type.size},
                                  buffer.shape, path, slice.first)));
        });
    });
}

} // namespace ks
