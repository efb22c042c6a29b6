// Draws a buffer as a picture, a heat map, or a map of its errors.
#pragma once

#include "engine/common/buffers/BufferSummary.h"

namespace ks {

struct PictureQuery {
    enum class Style {
        Automatic,
        Colour, ///< Three or four channels are red, green, blue and alpha; one is grey.
        Heat,
        Packed, ///< The first four bytes of each element are red, green and blue, and one that is ignored.
        Errors,
    };

    Moment moment = Moment::After;
    Style style = Style::Automatic;
    int column = -1;         ///< The one channel to draw; -1 for all, or the first in a heat map.
    std::uint64_t width = 0; ///< Of a row; 0 takes it from the shape, or makes the picture square.
    std::uint64_t left = 0, top = 0, right = ~0ULL >> 1, bottom = ~0ULL >> 1; ///< The part to draw.
    std::uint64_t maxSide = 2048; ///< A larger part is thinned out.

    KS_FIELDS(moment, style, column, width, left, top, right, bottom, maxSide)
};

struct BufferPicture {
    PictureQuery::Style style = PictureQuery::Style::Heat; ///< Never Automatic.
    std::uint64_t fullWidth = 0, fullHeight = 0;           ///< Of the whole buffer.
    std::uint64_t elementsPerPixel = 1;                    ///< 3 or 4 where the last axis holds the channels.
    std::uint64_t left = 0, top = 0, step = 1;             ///< Where the pixels below come from.
    std::uint64_t width = 0, height = 0;
    double low = 0, high = 0; ///< The values at the ends of the scale; in a map of errors, their sizes.
    Bytes pixels;             ///< Red, green, blue, alpha. NaN is magenta.

    KS_FIELDS(style, fullWidth, fullHeight, elementsPerPixel, left, top, step, width, height, low, high,
              pixels)
};

BufferPicture pictureOf(const BufferContents& buffer, const PictureQuery& query,
                        const std::stop_token& stop = {});

} // namespace ks
