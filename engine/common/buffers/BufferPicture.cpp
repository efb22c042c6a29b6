#include "engine/common/buffers/BufferPicture.h"

#include "engine/common/base/Error.h"
#include "engine/common/buffers/HeatColour.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ks {
namespace {

using Style = PictureQuery::Style;
using Pixel = std::array<std::uint8_t, 4>;

constexpr Pixel notANumber = {255, 0, 255, 255};

Pixel pixelOf(std::uint32_t rgb)
{
    return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
            static_cast<std::uint8_t>(rgb), 255};
}

std::uint64_t divideUp(std::uint64_t a, std::uint64_t b)
{
    return (a + b - 1) / b;
}

class Painter {
public:
    Painter(const BufferContents& buffer, const PictureQuery& query, const std::stop_token& stop)
        : m_buffer(buffer),
          m_query(query),
          m_stop(stop),
          m_data(bytesAt(buffer, query.moment).data()),
          m_channels(columnsOf(buffer.type))
    {
        if (m_channels.empty() || buffer.count == 0)
            fail(Cause::Usage, "the buffer holds nothing to draw");
        layOut();
        m_picture.style = chooseStyle();
        const bool oneChannel = query.column >= 0 || m_picture.style == Style::Heat || m_channels.size() < 3;
        if (oneChannel && m_picture.style != Style::Errors)
            m_channels = {m_channels[std::min(static_cast<std::size_t>(std::max(query.column, 0)),
                                              m_channels.size() - 1)]};
    }

    BufferPicture paint()
    {
        m_picture.pixels.resize(4 * m_picture.width * m_picture.height);
        m_values.resize(std::max<std::uint64_t>(m_picture.width, 4096));
        if (m_picture.style == Style::Errors)
            paintErrors();
        else if (m_picture.style == Style::Packed)
            paintPacked();
        else
            paintValues();
        return std::move(m_picture);
    }

private:
    void layOut()
    {
        std::vector<std::uint64_t> shape = m_buffer.shape;
        if (m_channels.size() == 1 && shape.size() == 3 && (shape[2] == 3 || shape[2] == 4)) {
            m_picture.elementsPerPixel = shape[2];
            shape.pop_back();
            for (std::uint64_t k = 1; k < m_picture.elementsPerPixel; ++k)
                m_channels.push_back({"", m_channels[0].scalar, k * m_buffer.type.size});
        }
        m_stride = m_picture.elementsPerPixel * m_buffer.type.size;
        m_count = m_buffer.count / m_picture.elementsPerPixel;
        const auto side = static_cast<std::uint64_t>(std::ceil(std::sqrt(static_cast<double>(m_count))));
        BufferPicture& p = m_picture;
        p.fullWidth = std::max<std::uint64_t>(1, std::min(m_count, m_query.width > 0  ? m_query.width
                                                                   : shape.size() > 1 ? shape.back()
                                                                                      : side));
        p.fullHeight = divideUp(m_count, p.fullWidth);
        p.left = std::min(m_query.left, p.fullWidth);
        p.top = std::min(m_query.top, p.fullHeight);
        const std::uint64_t across = std::clamp(m_query.right, p.left, p.fullWidth) - p.left;
        const std::uint64_t down = std::clamp(m_query.bottom, p.top, p.fullHeight) - p.top;
        p.step = std::max<std::uint64_t>(
            1, divideUp(std::max(across, down), std::max<std::uint64_t>(m_query.maxSide, 1)));
        p.width = divideUp(across, p.step);
        p.height = divideUp(down, p.step);
    }

    Style chooseStyle() const
    {
        if (m_query.style != Style::Automatic)
            return m_query.style == Style::Packed && m_stride < 3 ? Style::Colour : m_query.style;
        const bool hasChannels = (m_channels.size() == 3 || m_channels.size() == 4) && m_query.column < 0;
        const bool isBytes = m_channels[0].scalar == Scalar::UInt8;
        return isBytes || (hasChannels && m_buffer.type.form != Type::Form::Struct) ? Style::Colour
                                                                                    : Style::Heat;
    }

    void checkStop() const
    {
        if (m_stop.stop_requested())
            fail(Cause::Cancelled, "stopped");
    }

    /// Calls `visit(pixels, first, count)` for each row, with the index of its first pixel in the buffer.
    template <class Visit>
    void eachRow(Visit visit)
    {
        for (std::uint64_t y = 0; y < m_picture.height && m_picture.width > 0; ++y) {
            checkStop();
            const std::uint64_t first =
                (m_picture.top + y * m_picture.step) * m_picture.fullWidth + m_picture.left;
            if (first < m_count)
                visit(reinterpret_cast<std::uint8_t*>(&m_picture.pixels[4 * y * m_picture.width]), first,
                      std::min(m_picture.width, divideUp(m_count - first, m_picture.step)));
        }
    }

    /// Over the whole buffer, so that a part has the colours that it has in the whole.
    void measure(std::size_t channels)
    {
        double low = HUGE_VAL, high = -HUGE_VAL;
        for (std::uint64_t first = 0; first < m_count; first += m_values.size()) {
            checkStop();
            const std::uint64_t run = std::min<std::uint64_t>(m_values.size(), m_count - first);
            for (const Column& channel : std::span(m_channels).first(channels)) {
                loadDoubles(channel.scalar, m_data + first * m_stride + channel.offset, m_stride, run,
                            m_values.data());
                for (const double value : std::span(m_values).first(run)) {
                    low = value < low && value > -HUGE_VAL ? value : low;
                    high = value > high && value < HUGE_VAL ? value : high;
                }
            }
        }
        m_picture.low = low <= high ? low : 0;
        m_picture.high = low <= high ? high : 0;
    }

    /// Colours keep their usual scale where the values lie within it, or nearly so after rounding.
    void chooseScale()
    {
        const bool real = isFloatingPoint(m_channels[0].scalar);
        const bool isColour = m_picture.style == Style::Colour;
        if (!isColour || m_channels[0].scalar != Scalar::UInt8 || m_channels.size() == 1)
            measure(std::min<std::size_t>(m_channels.size(), 3));
        const double slack = !real ? 0 : m_channels.size() > 1 ? 0.25 : 1e-3;
        if (isColour && m_picture.low >= -slack && m_picture.high <= 255 + slack) {
            // So few levels are states or labels, not a dark photograph.
            const bool isLabels =
                !real && m_channels.size() == 1 && m_picture.high > 0 && m_picture.high < 32;
            m_picture.high = isLabels ? m_picture.high : real && m_picture.high <= 1 + slack ? 1 : 255;
            m_picture.low = 0;
        }
    }

    void paintValues()
    {
        chooseScale();
        const double low = m_picture.low;
        const double scale = m_picture.high > low ? 255 / (m_picture.high - low) : 0;
        const auto level = [=](double value) {
            const double scaled = (value - low) * scale + 0.5;
            return static_cast<std::uint8_t>(scaled > 0 ? std::min(scaled, 255.0) : 0);
        };
        std::array<Pixel, 256> palette{};
        for (std::uint32_t k = 0; k < palette.size(); ++k)
            palette[k] = pixelOf(m_picture.style == Style::Heat ? heatColour(k / 255.0) : k * 0x010101);
        bool anyAlpha = false;
        eachRow([&](std::uint8_t* row, std::uint64_t first, std::uint64_t count) {
            const std::size_t channels = std::min<std::size_t>(m_channels.size(), 4);
            const std::size_t stride = m_picture.step * m_stride;
            double* values = m_values.data();
            for (std::size_t c = 0; c < channels; ++c) {
                const std::byte* from = m_data + first * m_stride + m_channels[c].offset;
                if (channels > 1 && m_channels[c].scalar == Scalar::UInt8 && scale == 1) {
                    for (std::uint64_t x = 0; x < count; ++x)
                        row[4 * x + c] = std::to_integer<std::uint8_t>(from[x * stride]);
                    continue;
                }
                loadDoubles(m_channels[c].scalar, from, stride, count, values);
                for (std::uint64_t x = 0; x < count && channels == 1; ++x)
                    std::memcpy(row + 4 * x,
                                (std::isnan(values[x]) ? notANumber : palette[level(values[x])]).data(), 4);
                for (std::uint64_t x = 0; x < count && channels > 1; ++x)
                    row[4 * x + c] = std::isnan(values[x]) ? notANumber[c] : level(values[x]);
            }
            for (std::uint64_t x = 0; x < count && !anyAlpha; ++x)
                anyAlpha = row[4 * x + 3] != 0;
        });
        // A kernel that leaves every alpha at 0 did not mean its picture to be invisible.
        if (!anyAlpha || (m_channels.size() > 1 && m_picture.high != 1 && m_picture.high != 255))
            makeOpaque();
    }

    void makeOpaque()
    {
        eachRow([](std::uint8_t* row, std::uint64_t, std::uint64_t count) {
            for (std::uint64_t x = 0; x < count; ++x)
                row[4 * x + 3] = 255;
        });
    }

    void paintPacked()
    {
        m_picture.high = 255;
        eachRow([&](std::uint8_t* row, std::uint64_t first, std::uint64_t count) {
            for (std::uint64_t x = 0; x < count; ++x)
                std::memcpy(row + 4 * x, m_data + (first + x * m_picture.step) * m_stride, 3);
        });
        makeOpaque();
    }

    /// Every wrong value shows, however much the picture is thinned out; the worst are the brightest.
    void paintErrors()
    {
        BufferPicture& p = m_picture;
        std::vector<double> worst(p.width * p.height, -1);
        const std::uint64_t values = m_buffer.mismatched.empty() ? 0 : m_count * m_channels.size();
        for (std::uint64_t value = 0; value < values; ++value) {
            if (!m_buffer.isMismatch(value))
                continue;
            checkStop();
            const std::uint64_t pixel = value / m_channels.size();
            const Column& channel = m_channels[value % m_channels.size()];
            const std::uint64_t at = pixel * m_stride + channel.offset;
            const double error = std::abs(loadDouble(channel.scalar, &m_buffer.after[at]) -
                                          loadDouble(channel.scalar, &m_buffer.expected[at]));
            p.high = std::isfinite(error) ? std::max(p.high, error) : p.high;
            const std::uint64_t x =
                (pixel % p.fullWidth - p.left) / p.step; // wraps to a huge number before the part
            const std::uint64_t y = (pixel / p.fullWidth - p.top) / p.step;
            if (x < p.width && y < p.height)
                worst[y * p.width + x] =
                    std::max(worst[y * p.width + x], std::isnan(error) ? HUGE_VAL : error);
        }
        for (std::size_t k = 0; k < worst.size(); ++k) {
            const double fraction = worst[k] < 0 ? 0 : 0.5 + 0.5 * (p.high > 0 ? worst[k] / p.high : 1);
            std::memcpy(&p.pixels[4 * k],
                        (worst[k] == HUGE_VAL ? notANumber : pixelOf(heatColour(fraction))).data(), 4);
        }
    }

    const BufferContents& m_buffer;
    const PictureQuery& m_query;
    const std::stop_token& m_stop;
    const std::byte* m_data;
    std::vector<Column> m_channels;
    std::uint64_t m_stride = 0, m_count = 0; ///< Bytes of one pixel; pixels in the buffer.
    std::vector<double> m_values;
    BufferPicture m_picture;
};

} // namespace

BufferPicture pictureOf(const BufferContents& buffer, const PictureQuery& query, const std::stop_token& stop)
{
    return Painter(buffer, query, stop).paint();
}

} // namespace ks
