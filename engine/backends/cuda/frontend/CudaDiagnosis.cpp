#include "engine/backends/cuda/frontend/CudaDiagnosis.h"

namespace ks::backends::cuda {
namespace {

void checkNvrtcFits(Diagnoser& doctor, const Platform& platform)
{
    const Release driver = cudaRelease(numberIn(platform.properties, "CUDA_DRIVER_VERSION").value_or(0));
    const Release nvrtc = cudaRelease(numberIn(doctor.facts.survey.host, "NVRTC_VERSION").value_or(0));
    // Some versions that drivers report, such as 12.7, never had a toolkit; and CUDA 11 came as one package.
    const auto installNvrtc = [](Release newest) {
        const std::string bound = concat('<', newest.major, '.', newest.minor + 1);
        return newest.major < 12 ? concat("conda install -c conda-forge 'cudatoolkit", bound, "'")
                                 : concat("conda install -c conda-forge 'cuda-nvrtc", bound,
                                          "' 'cuda-cudart-dev", bound, "' 'cuda-cccl", bound, "'");
    };
    if (doctor.failedToLoad("nvrtc_loaded"))
        doctor.add(Finding::Severity::Warning, "no-nvrtc",
                   "CUDA devices are listed, but without NVRTC no .cu file can be compiled.",
                   installNvrtc(driver));
    else if (nvrtc > driver)
        doctor.add(nvrtc.major > driver.major ? Finding::Severity::Error : Finding::Severity::Warning,
                   "nvrtc-too-new",
                   concat("NVRTC ", releaseText(nvrtc), " is newer than the driver, which supports CUDA ",
                          releaseText(driver), ": ",
                          nvrtc.major > driver.major ? "its code will not load."
                                                     : "its machine code loads, but its PTX does not."),
                   installNvrtc(driver) + "  # or update the driver");

    const Json known = doctor.facts.survey.host.value("NVRTC_SUPPORTED_ARCHS", Json::array());
    for (const Device& device : platform.devices) {
        const Release capability = computeCapability(device);
        const Json architecture = 10 * capability.major + capability.minor;
        if (!known.is_array() || known.empty() ||
            std::find(known.begin(), known.end(), architecture) != known.end())
            continue;
        const bool tooOld = architecture < *std::min_element(known.begin(), known.end());
        doctor.add(
            tooOld ? Finding::Severity::Error : Finding::Severity::Warning, "nvrtc-architecture",
            concat("NVRTC ", releaseText(nvrtc), " cannot compile for ", device.name, " (compute capability ",
                   releaseText(capability), "), which is too ", tooOld ? "old" : "new", " for it."),
            installNvrtc(!tooOld
                             ? driver
                             : std::min(driver, capability.major >= 5 ? Release{12, 9} : Release{11, 8})));
    }
}

} // namespace

void diagnosePlatform(Diagnoser& doctor, const Platform& platform)
{
    const std::string problem = platform.error.value_or("");
    const auto hasCode = [&](int code) { return platform.failure.code == code; };
    if (problem.empty())
        checkNvrtcFits(doctor, platform);
    else if (hasCode(999))
        doctor.add(Finding::Severity::Error, "cuda-suspend",
                   "CUDA gives error 999, as it does after a suspend: " + problem,
                   "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm");
    else if (hasCode(803) || hasCode(804))
        doctor.add(
            Finding::Severity::Error, "cuda-mismatch",
            "The CUDA library and the loaded kernel driver are of different releases, as after an update: " +
                problem,
            "sudo reboot");
    else if (hasCode(802))
        doctor.add(Finding::Severity::Error, "cuda-fabric", "CUDA waits for the NVSwitch fabric: " + problem,
                   "sudo systemctl start nvidia-fabricmanager");
    else if (hasCode(34))
        doctor.add(Finding::Severity::Error, "cuda-stub",
                   "The libcuda that was found is the toolkit's stub for linking: " + problem,
                   "unset LD_LIBRARY_PATH  # or take the stubs folder out of it");
    else if (hasCode(100) && doctor.facts.variables.contains("CUDA_VISIBLE_DEVICES"))
        doctor.add(Finding::Severity::Warning, "cuda-no-device", "CUDA sees no device: " + problem,
                   "unset CUDA_VISIBLE_DEVICES");
    else if (hasCode(100))
        doctor.add(doctor.hasCard(nvidiaId) ? Finding::Severity::Error : Finding::Severity::Info,
                   "cuda-no-device", "CUDA sees no device: " + problem, "sudo modprobe nvidia && nvidia-smi");
    else if (platform.failure.kind == DriverFailure::Kind::Hung)
        doctor.add(
            Finding::Severity::Error, "driver-hung", "CUDA: " + problem,
            "export KERNELSCOPE_DRIVER_TIMEOUT=60  # nvidia-persistenced makes cold cards start sooner");
    else
        doctor.add(Finding::Severity::Error, "driver-failed", "CUDA: " + problem,
                   doctor.fixForDriver(platform));
}

std::string fixForBrokenDriver(const Diagnoser& doctor, const Platform&)
{
    return doctor.install(Software::NvidiaDriver);
}

} // namespace ks::backends::cuda
