#include "model/results/BufferReader.h"

#include "model/QtText.h"

namespace ks {

BufferReader::BufferReader(Engine& engine)
    : m_summary(engine),
      m_whole(engine),
      m_detail(engine),
      m_origin(engine),
      m_pixel(engine),
      m_saving(engine)
{
    connect(&m_summary, &BackgroundJob::failed, this, &BufferReader::readFailed);
    connect(&m_whole, &BackgroundJob::failed, this, &BufferReader::readFailed);
    connect(&m_saving, &BackgroundJob::failed, this, &BufferReader::saveFailed);
}

void BufferReader::summarise(const BufferSource& source, const SummaryQuery& query)
{
    const auto work = [this, source, query](const std::stop_token& stop) {
        return [this, source, summary = summariseBuffer(*source.machine, {source.address(), query}, stop)] {
            emit summarised(source.buffer, summary);
        };
    };
    m_summary.start(work, source.buffer.count > 1 << 24 ? Engine::Running::Stop : Engine::Running::Finish);
}

void BufferReader::draw(Part part, const BufferSource& source, const PictureQuery& query)
{
    const auto work = [this, part, source, query](const std::stop_token& stop) {
        auto picture = std::make_shared<const BufferPicture>(
            drawBuffer(*source.machine, {source.address(), query}, stop));
        return [this, part, picture, dataId = source.dataId] { emit drawn(part, picture, dataId); };
    };
    (part == Part::Whole    ? m_whole
     : part == Part::Detail ? m_detail
                            : m_origin)
        .start(work, Engine::Running::Finish);
}

void BufferReader::readPixel(const BufferSource& source, const BufferPicture& picture, std::uint64_t x,
                             std::uint64_t y)
{
    const ReadSlice request{source.address(), source.moment,
                            (y * picture.fullWidth + x) * picture.elementsPerPixel, picture.elementsPerPixel};
    const auto work = [this, request, x, y, source](const std::stop_token& stop) {
        const BufferSlice slice = readSlice(*source.machine, request, stop);
        const Type& type = source.buffer.type;
        QStringList values;
        for (std::size_t first = 0; first + type.size <= slice.values.size(); first += type.size) {
            for (const Column& column : columnsOf(type))
                values << qt(scalarText(column.scalar, &slice.values[first + column.offset]));
        }
        return [this, text = tr("x %1, y %2:  %3").arg(x).arg(y).arg(values.mid(0, 16).join(", "))] {
            emit pixelRead(text);
        };
    };
    m_pixel.start(work, Engine::Running::Finish);
}

void BufferReader::save(const BufferSource& source, const RunResult& result, const QString& path)
{
    m_saving.insist([this, source, result, path](const std::stop_token& stop) {
        saveBuffer(*source.machine, result, source.buffer.name, path.toStdString(), stop, source.moment);
        return [this, path] { emit saved(path); };
    });
}

} // namespace ks
