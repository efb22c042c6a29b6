// The requests that ask what a machine, a driver or a card is.
#pragma once

#include "engine/common/device/CardSample.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/MachineFacts.h"
#include "engine/common/protocol/Message.h"
#include "engine/common/protocol/SharedCodecs.h"

namespace ks {

// From the app to a worker.

struct SurveyMachine {
    static constexpr auto name = "survey-machine";
    using Reply = Survey; ///< In the order of its drivers; the app numbers it.
    using Event = Survey;

    bool complete = false; ///< Also what needs a context, a compiler, NVRTC or NVML.
    bool stream = false;   ///< An event whenever a driver has answered.
    double limit = 5;      ///< Seconds that a driver may take.

    KS_FIELDS(complete, stream, limit)
};

struct ExamineMachine {
    static constexpr auto name = "examine-machine";
    using Reply = MachineFacts;

    double limit = 5;

    KS_FIELDS(limit)
};

/// The worker passes it on to NVML's process.
struct SampleCard {
    static constexpr auto name = "sample-card";
    using Reply = CardSample;

    std::string uuid; ///< As NVML spells it: "GPU-…".

    KS_FIELDS(uuid)
};

/// NVML's properties of each card, for a brief survey that turns out to need them.
struct DescribeCards {
    static constexpr auto name = "describe-cards";
    using Reply = std::vector<Json>;

    double limit = 10;

    KS_FIELDS(limit)
};

// From a worker to a driver's process.

struct DriverAnswer {
    std::vector<Platform> platforms;
    Json host = Json::object();
    std::map<std::string, std::string> hostErrors;
    std::vector<Json> cards; ///< NVML's properties for each.
    std::string path;        ///< Of an ICD's library.
    bool hung = false;       ///< An earlier attempt hung, so nothing more should be asked.

    KS_FIELDS(platforms, host, hostErrors, cards, path, hung)
};

/// Each OpenCL query is a phase of its own, so that one that proves fatal can be left out next time.
struct DescribeDriver {
    static constexpr auto name = "describe-driver";
    using Reply = DriverAnswer;

    /// The error to give instead, by the name of a phase or by a property's key.
    std::map<std::string, std::string> avoid;

    KS_FIELDS(avoid)
};

/// The properties that need a context or a compiler.
struct DescribeDetails {
    static constexpr auto name = "describe-details";
    using Reply = Device;

    DeviceAddress address;
    Release version;
    bool images = false;
    bool compiler = false;

    KS_FIELDS(address, version, images, compiler)
};

/// The property among the details that costs a compile.
inline constexpr const char* multipleKey = "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE";

/// Fails unless a trivial kernel builds, runs and gives the right answer. NVRTC's process only compiles.
struct TryDevice {
    static constexpr auto name = "try-device";
    using Reply = Nothing;

    DeviceAddress address;

    KS_FIELDS(address)
};

} // namespace ks
