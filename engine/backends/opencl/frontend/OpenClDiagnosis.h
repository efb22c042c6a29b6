// The doctor's findings about an OpenCL platform.
#pragma once

#include "engine/client/doctor/Diagnoser.h"

namespace ks::backends::opencl {

void diagnosePlatform(Diagnoser& doctor, const Platform& platform);
std::string fixForBrokenDriver(const Diagnoser& doctor, const Platform& platform);

} // namespace ks::backends::opencl
