// Fetches summaries, pictures and values of the shown run's buffers from their worker, and saves them.
#pragma once

#include "model/results/BufferTable.h"

namespace ks {

/// Each kind of request replaces an earlier one of its kind that still waits.
class BufferReader : public QObject {
    Q_OBJECT
public:
    enum class Part { Whole, Detail, Origin };

    explicit BufferReader(Engine& engine);

    void summarise(const BufferSource& source, const SummaryQuery& query);
    void draw(Part part, const BufferSource& source, const PictureQuery& query);
    void dropDetail() { m_detail.stop(); }
    /// Of one pixel of that picture.
    void readPixel(const BufferSource& source, const BufferPicture& picture, std::uint64_t x,
                   std::uint64_t y);
    void dropPixel() { m_pixel.stop(); }
    void save(const BufferSource& source, const RunResult& result, const QString& path);

signals:
    void summarised(const ks::BufferResult& buffer, const ks::BufferSummary& summary);
    void drawn(Part part, const std::shared_ptr<const ks::BufferPicture>& picture, std::uint64_t dataId);
    void pixelRead(const QString& values); ///< "x 3, y 7: 0.25"
    void saved(const QString& path);
    void readFailed(const ks::Error& error);
    void saveFailed(const ks::Error& error);

private:
    BackgroundJob m_summary, m_whole, m_detail, m_origin, m_pixel, m_saving;
};

} // namespace ks
