#include "engine/client/doctor/Diagnosis.h"

#include "engine/client/doctor/Diagnoser.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ks {
namespace {

std::string fileName(const std::string& path)
{
    return std::filesystem::path(path).filename();
}

/// "/usr/lib/libpocl.so.2.10.0" is "libpocl".
std::string stem(const std::string& library)
{
    return fileName(library).substr(0, fileName(library).find(".so"));
}

bool isByList(const IcdRegistration& registration)
{
    return registration.origin == "OCL_ICD_FILENAMES";
}

bool holds(const std::vector<IcdRegistration>& registrations, const std::string& library)
{
    return std::ranges::any_of(registrations,
                               [&](auto& entry) { return stem(entry.library) == stem(library); });
}

} // namespace

std::string unregister(const IcdRegistration& registration)
{
    if (isByList(registration))
        return concat("export OCL_ICD_FILENAMES=\"$(echo \"$OCL_ICD_FILENAMES\" | tr : '\\n' | grep -vxF ",
                      shellWord(registration.library), " | paste -sd:)\"");
    if (registration.origin == "OCL_ICD_VENDORS")
        return "unset OCL_ICD_VENDORS";
    return concat("sudo mv ", shellWord(registration.origin), ' ',
                  shellWord(registration.origin + ".disabled"));
}

Diagnoser::Diagnoser(const MachineFacts& machine) : facts(machine), m_survey(machine.survey)
{
    checkLoader();
    checkRegistrations();
    checkUnregistered();
    checkVariables();
    checkNodes();
    for (const PciGpu& gpu : facts.gpus)
        checkGpu(gpu);
    for (const Platform& platform : m_survey.platforms) {
        frontEndOf(platform.backend).diagnosePlatform(*this, platform);
        checkDevices(platform);
    }
    checkCudaLibraries();
}

void Diagnoser::checkLoader()
{
    // This is only a warning for someone who works with CUDA alone.
    const auto severity = devicesOf(m_survey).empty() ? Finding::Severity::Error : Finding::Severity::Warning;
    if (failedToLoad("opencl_loaded"))
        add(severity, "no-loader",
            concat("There is no OpenCL loader, so no OpenCL driver can be used (",
                   whyNotLoaded("opencl_loaded"), ")."),
            install(Software::Loader));
    if (facts.registrations.empty())
        add(severity, "no-icd",
            "No OpenCL driver is registered: the loader finds no .icd file. PoCL would add the CPU as a "
            "device.",
            install(Software::Pocl));
}

void Diagnoser::checkRegistrations()
{
    std::map<std::string, std::string> origins;
    for (const IcdRegistration& entry : facts.registrations) {
        if (entry.library.empty()) {
            add(Finding::Severity::Error, "icd-empty",
                entry.origin + " is empty, missing or unreadable, so it names no driver.", unregister(entry));
            continue;
        }
        // Debian's loader ignores that variable, and Khronos's loads no library twice.
        if (isByList(entry))
            continue;
        const auto [first, isNew] =
            origins.emplace(entry.path.empty() ? entry.library : entry.path, entry.origin);
        if (!isNew)
            add(Finding::Severity::Warning, "icd-duplicate",
                concat(entry.library, " is registered twice, by ", first->second, " and by ", entry.origin,
                       "; other programs may list its devices twice."),
                unregister(entry));
    }
}

void Diagnoser::checkUnregistered()
{
    std::vector<IcdRegistration> byFile = facts.registrations;
    std::erase_if(byFile, isByList);
    for (const std::string& path : facts.installedIcds) {
        if (holds(byFile, path) || holds(facts.systemRegistrations, path))
            continue;
        const std::string name = contains(path, "libnvidia") ? "nvidia" : stem(path).substr(3);
        const std::string library = name == "nvidia" ? fileName(path) : path;
        const char* effect = holds(facts.registrations, path)
                                 ? ". OCL_ICD_FILENAMES does, but programs that use the ocl-icd loader "
                                   "ignore that and miss its devices."
                                 : ", so its devices are not listed.";
        add(Finding::Severity::Warning, "icd-unregistered",
            concat("The OpenCL driver ", path, " is installed but not registered: no .icd file names it",
                   effect),
            concat("sudo mkdir -p /etc/OpenCL/vendors && echo ", shellWord(library), " | sudo tee ",
                   shellWord("/etc/OpenCL/vendors/" + name + ".icd")));
    }
}

void Diagnoser::checkVariables()
{
    std::vector<std::string> hidden;
    for (const IcdRegistration& entry : facts.systemRegistrations) {
        if (!holds(facts.registrations, entry.library))
            hidden.push_back(fileName(entry.origin));
    }
    for (const auto& [name, value] : facts.variables) {
        const std::string setting = concat(name, '=', shellWord(value));
        if (name == "OCL_ICD_VENDORS" || name == "OPENCL_VENDOR_PATH") {
            if (!hidden.empty() && !value.empty())
                add(Finding::Severity::Warning, "hiding-variable",
                    concat(setting, " hides the drivers of ", join(hidden, ", "), '.'), "unset " + name);
        } else if (name == "NVIDIA_VISIBLE_DEVICES") {
            // The container's runtime has read it already; it sets "void" itself once it has passed cards in.
            if ((value.empty() || value == "none" || value == "void") && !hasCard(nvidiaId))
                add(Finding::Severity::Warning, "hiding-variable",
                    setting + " keeps all NVIDIA GPUs out of this container.", "docker run --gpus all IMAGE");
        } else if (name != "RUSTICL_ENABLE") {
            const bool all = name.ends_with("VISIBLE_DEVICES") &&
                             (value.empty() || value.starts_with('-') || value == "NoDevFiles");
            add(Finding::Severity::Warning, "hiding-variable",
                setting +
                    (all ? " hides every GPU of that driver." : " hides the devices that it does not name."),
                "unset " + name);
        }
    }
}

void Diagnoser::checkNodes()
{
    std::map<std::string, std::vector<std::string>> byGroup;
    for (const DeviceNode& node : facts.nodes) {
        if (!node.accessible)
            byGroup[node.group].push_back(node.path);
    }
    for (auto& [group, paths] : byGroup) {
        const std::string message =
            concat("You have no permission to read and write ", join(paths, ", "), '.');
        std::ranges::transform(paths, paths.begin(), shellWord);
        add(Finding::Severity::Error, "node-permission", message,
            group.empty() || group == "root"
                ? "sudo setfacl -m \"u:$USER:rw\" " + join(paths, " ")
                : concat("sudo usermod -aG ", shellWord(group), " \"$USER\"  # then log in again"));
    }
}

void Diagnoser::checkGpu(const PciGpu& gpu)
{
    if (gpu.vendor != nvidiaId && gpu.vendor != amdId && gpu.vendor != intelId)
        return; // a server's or a virtual machine's plain display adapter
    const bool listed = std::ranges::any_of(devicesOf(m_survey), [&](const Device* device) {
        const std::uint64_t vendor =
            numberIn(device->properties, "CL_DEVICE_VENDOR_ID").value_or(factsOf(*device).vendor);
        return device->type == DeviceType::Gpu && vendor == gpu.vendor;
    });
    const std::string card = concat("The ",
                                    gpu.vendor == nvidiaId ? "NVIDIA"
                                    : gpu.vendor == amdId  ? "AMD"
                                                           : "Intel",
                                    " GPU at ", gpu.address);
    const auto pick = [&](Software forAmd, Software forIntel) {
        return install(gpu.vendor == nvidiaId ? Software::NvidiaDriver
                       : gpu.vendor == amdId  ? forAmd
                                              : forIntel);
    };
    if (gpu.kernelDriver.empty())
        add(listed ? Finding::Severity::Warning : Finding::Severity::Error, "gpu-no-driver",
            card + " has no kernel driver.", pick(Software::AmdFirmware, Software::IntelFirmware));
    else if (gpu.kernelDriver == "vfio-pci")
        add(Finding::Severity::Warning, "gpu-passed-through",
            card + " is reserved for a virtual machine (vfio-pci).",
            "sudo driverctl unset-override " + shellWord(gpu.address));
    else if (!listed && !isExplained(gpu.vendor))
        add(Finding::Severity::Warning, "gpu-no-runtime",
            concat(card, " has the kernel driver ", gpu.kernelDriver,
                   ", but no OpenCL or CUDA driver lists it."),
            pick(Software::Mesa, Software::IntelRuntime));
}

void Diagnoser::checkCudaLibraries()
{
    if (failedToLoad("cuda_loaded"))
        add(hasCard(nvidiaId) ? Finding::Severity::Error : Finding::Severity::Info, "no-cuda",
            concat("There is no CUDA driver (", whyNotLoaded("cuda_loaded"), ")",
                   hasCard(nvidiaId) ? ", though there is an NVIDIA GPU."
                                     : "; it is needed only for an NVIDIA GPU."),
            install(Software::NvidiaDriver));
    else if (failedToLoad("nvml_loaded"))
        add(Finding::Severity::Warning, "no-nvml",
            concat("Without NVML there is no live chart, PCIe link or power limit (",
                   whyNotLoaded("nvml_loaded"), ")."),
            install(Software::NvidiaDriver));
    if (!facts.nvrtcFailure.empty())
        add(Finding::Severity::Error, "nvrtc-broken", "NVRTC loads but cannot compile: " + facts.nvrtcFailure,
            "conda install -c conda-forge --force-reinstall cuda-nvrtc  # or put libnvrtc-builtins beside "
            "libnvrtc");
}

void Diagnoser::checkDevices(const Platform& platform)
{
    std::set<std::string> faults(platform.fatalErrors.begin(), platform.fatalErrors.end());
    std::vector<std::string> working;
    for (const Device& device : platform.devices) {
        if (std::ranges::count(facts.failedTrials, device.address, &FailedTrial::address) == 0)
            faults.insert(device.fatalErrors.begin(), device.fatalErrors.end());
        const auto failed = std::ranges::find(facts.failedTrials, device.address, &FailedTrial::address);
        if (failed != facts.failedTrials.end())
            add(Finding::Severity::Error, "trivial-kernel",
                concat("Device ", device.id, " (", device.name,
                       ") is listed but cannot run a trivial kernel, which is the fault of its driver, ",
                       platform.name, ": ", failed->error),
                fixForDriver(platform));
        else if (numberIn(device.properties, "CL_DEVICE_COMPILER_AVAILABLE") != 0U)
            working.push_back(concat(device.id, " (", device.name, ')'));
    }
    for (const std::string& fault : faults)
        add(Finding::Severity::Error, "driver-failed", concat(platform.name, ": ", fault),
            fixForDriver(platform));
    if (!working.empty())
        add(Finding::Severity::Info, "works",
            concat(platform.name, ": a trivial kernel ran correctly on ", join(working, ", "), '.'), "");
}

std::vector<Finding> diagnose(const MachineFacts& facts)
{
    std::vector<Finding> findings = Diagnoser(facts).findings;
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

} // namespace ks
