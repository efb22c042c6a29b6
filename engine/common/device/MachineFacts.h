// What a worker finds out about its machine for the doctor. Facts only: judging them is Diagnosis.h's job.
#pragma once

#include "engine/common/device/Survey.h"

namespace ks {

/// One entry that tells the OpenCL loader of a driver.
struct IcdRegistration {
    std::string origin;  ///< The .icd file, or the variable that names the library.
    std::string library; ///< Empty if the file is empty or unreadable.
    std::string path;    ///< The library's real path, once it has loaded.

    KS_FIELDS(origin, library, path)
};

struct DeviceNode {
    std::string path;
    std::string group;
    bool accessible = true;

    KS_FIELDS(path, group, accessible)
};

struct PciGpu {
    std::string address;
    unsigned vendor = 0;
    std::string kernelDriver; ///< Empty if none is bound.

    KS_FIELDS(address, vendor, kernelDriver)
};

/// A device that could not build and run a trivial kernel.
struct FailedTrial {
    DeviceAddress address;
    std::string error;

    KS_FIELDS(address, error)
};

struct MachineFacts {
    Survey survey;
    std::string distribution; ///< ID and ID_LIKE of os-release.
    std::vector<IcdRegistration> registrations;
    std::vector<IcdRegistration> systemRegistrations; ///< Those that hold when no variable is set.
    std::vector<std::string> installedIcds;           ///< Paths of vendors' OpenCL libraries.
    std::map<std::string, std::string> variables;     ///< Those that bear on which devices are seen.
    std::vector<DeviceNode> nodes;
    std::vector<PciGpu> gpus;
    std::vector<FailedTrial> failedTrials;
    std::string nvrtcFailure;    ///< Why an NVRTC that loads cannot compile.
    std::string unwritableCache; ///< PoCL's cache folder, if it cannot be made or written.

    KS_FIELDS(survey, distribution, registrations, systemRegistrations, installedIcds, variables, nodes, gpus,
              failedTrials, nvrtcFailure, unwritableCache)
};

} // namespace ks
