// What a run is busy with, for those who watch it.
#pragma once

namespace ks {

enum class Activity {
    Waiting,
    Compiling,
    Filling,
    Running,
    Verifying,
    Varying,
    Timing,
    Comparing,
    Searching,
    Confirming
};

} // namespace ks
