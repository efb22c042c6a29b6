// One frame of an experiment that is played: some passes of its loop, from where the last frame ended.
#pragma once

#include "engine/common/base/Fields.h"

#include <cstdint>

namespace ks {

/// What expressions know as `time`, `mouse_x`, `mouse_y` and `mouse_down`.
struct FrameInputs {
    double time = 0;                     ///< Seconds of playing.
    std::int64_t mouseX = 0, mouseY = 0; ///< The column and the row of the picture.
    bool mouseDown = false;

    KS_FIELDS(time, mouseX, mouseY, mouseDown)
};

struct Frame {
    std::uint64_t animation = 0; ///< Another number starts from the first contents.
    std::uint64_t passes = 1;
    FrameInputs inputs;

    KS_FIELDS(animation, passes, inputs)
};

} // namespace ks
