// Asks machines what they have.
#pragma once

#include "engine/common/device/CardSample.h"
#include "engine/common/device/Survey.h"

#include <functional>
#include <memory>
#include <stop_token>

namespace ks {

class Machine;

struct SurveyOptions {
    /// Also what needs a context, a compiler, NVRTC or NVML. The ids are the same either way.
    bool complete = false;
    double driverTimeout = 0; ///< Seconds; 0 for the default.
};

/// `chosen` if it is above 0, else KERNELSCOPE_DRIVER_TIMEOUT, else 5.
double driverTimeout(double chosen = 0);

/// Names the survey after the machine, gives ids and derives values.
void finishSurvey(Survey& survey, const Machine& machine);

/// `onProgress` gets all that is known so far, whenever a driver has answered. A bad driver is part of the
/// result; this fails only if the machine cannot be reached.
Survey surveyMachine(Machine& machine, const SurveyOptions& options, const std::stop_token& stop,
                     const std::function<void(Survey)>& onProgress = {});

/// All at once, in the given order. One that cannot be reached has its `error` set, unless none can be.
std::vector<Survey> surveyMachines(const std::vector<std::shared_ptr<Machine>>& machines,
                                   const SurveyOptions& options, const std::stop_token& stop);

/// Whether NVML knows the device; only a complete survey tells.
bool canSample(const Device& device);
CardSample sampleCard(Machine& machine, const Device& device, const std::stop_token& stop);

} // namespace ks
