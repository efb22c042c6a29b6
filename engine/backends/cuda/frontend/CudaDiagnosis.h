// The doctor's findings about the CUDA platform.
#pragma once

#include "engine/client/doctor/Diagnoser.h"

namespace ks::backends::cuda {

void diagnosePlatform(Diagnoser& doctor, const Platform& platform);
std::string fixForBrokenDriver(const Diagnoser& doctor, const Platform& platform);

} // namespace ks::backends::cuda
