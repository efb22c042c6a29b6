#include "engine/backends/opencl/frontend/OpenClDiagnosis.h"

namespace ks::backends::opencl {
namespace {

void checkUnloadable(Diagnoser& doctor, const Platform& platform, const std::string& reason)
{
    const IcdRegistration entry = doctor.registrationOf(platform);
    const std::string culprit = reason.substr(0, reason.find(": "));
    if (!contains(reason, "cannot open shared object"))
        doctor.add(Finding::Severity::Error, "icd-broken-library",
                   concat(entry.origin, " names ", entry.library, ", which cannot be loaded: ", reason),
                   doctor.fixForDriver(platform));
    else if (culprit == entry.library)
        doctor.add(Finding::Severity::Error, "icd-missing-library",
                   concat(entry.origin, " names the library ", entry.library, ", which is missing."),
                   contains(entry.library, "libnvidia")
                       ? doctor.install(Software::NvidiaOpenCl)
                       : unregister(entry) + "  # or install that driver again");
    else
        doctor.add(
            Finding::Severity::Error, "icd-missing-dependency",
            concat(entry.origin, " names ", entry.library, ", whose dependency ", culprit, " is missing."),
            providerCommand(doctor.facts.distribution, culprit));
}

} // namespace

void diagnosePlatform(Diagnoser& doctor, const Platform& platform)
{
    using Kind = DriverFailure::Kind;
    const std::string problem = platform.error.value_or("");
    const std::string origin = doctor.registrationOf(platform).origin;
    const bool isPocl = contains(platform.driver.library, "pocl");
    if (platform.failure.kind == Kind::Unloadable) {
        checkUnloadable(doctor, platform, platform.failure.detail);
    } else if (isPocl && platform.devices.empty() && !doctor.facts.unwritableCache.empty()) {
        doctor.add(Finding::Severity::Error, "pocl-cache",
                   concat("PoCL has no devices, because it cannot create its cache folder ",
                          doctor.facts.unwritableCache, '.'),
                   "export POCL_CACHE_DIR=\"$(mktemp -d)\"");
    } else if (platform.failure.kind == Kind::NoPlatform) {
        doctor.add(
            Finding::Severity::Warning, "no-platform",
            concat(origin, " names ", platform.name,
                   ", which loads but offers no platform: its hardware or kernel driver is absent, or it is "
                   "no OpenCL driver."),
            unregister(doctor.registrationOf(platform)));
    } else if (platform.failure.kind == Kind::Hung) {
        doctor.add(Finding::Severity::Error, "driver-hung",
                   concat(platform.name, " (", origin, "): ", problem, '.'),
                   concat("export KERNELSCOPE_DRIVER_TIMEOUT=60  # if it is only slow; otherwise: ",
                          unregister(doctor.registrationOf(platform))));
    } else if (!problem.empty()) {
        doctor.add(Finding::Severity::Error, "driver-failed",
                   concat(platform.name, " (", origin, "): ", problem, '.'), doctor.fixForDriver(platform));
    } else if (platform.devices.empty() && lowered(platform.name) == "rusticl" &&
               !doctor.facts.variables.contains("RUSTICL_ENABLE")) {
        doctor.add(Finding::Severity::Info, "rusticl-disabled",
                   "Rusticl has no devices until RUSTICL_ENABLE names a Mesa driver.",
                   concat("export RUSTICL_ENABLE=", doctor.hasCard(amdId)     ? "radeonsi"
                                                    : doctor.hasCard(intelId) ? "iris"
                                                                              : "llvmpipe"));
    } else if (platform.devices.empty()) {
        doctor.add(Finding::Severity::Info, "no-devices",
                   platform.name +
                       " has no devices: it found no hardware that it supports. That does no harm.",
                   unregister(doctor.registrationOf(platform)) + "  # only to hide it");
    }
    const Release loader = parseRelease(textIn(doctor.facts.survey.host, "CL_ICDL_OCL_VERSION"));
    const Release version = parseRelease(textIn(platform.properties, "CL_PLATFORM_VERSION"));
    // No distribution has a loader that knows more than 3.0, so there would be nothing to install.
    if (loader && loader < std::min(version, Release{3, 0}))
        doctor.add(Finding::Severity::Warning, "old-loader",
                   concat(platform.name, " implements OpenCL ", releaseText(version),
                          ", but the loader knows only ", releaseText(loader),
                          ", so newer calls cannot reach it."),
                   doctor.install(Software::Loader));
}

std::string fixForBrokenDriver(const Diagnoser& doctor, const Platform& platform)
{
    return unregister(doctor.registrationOf(platform)) + "  # or update that driver";
}

} // namespace ks::backends::opencl
