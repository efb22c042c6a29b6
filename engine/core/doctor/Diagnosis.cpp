#include "engine/core/doctor/Diagnosis.h"

#include "engine/core/Text.h"
#include "engine/core/device/DeviceFacts.h"
#include "engine/core/device/PropertyDecoding.h"
#include "engine/core/doctor/Remedies.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ks {
namespace {

constexpr auto error = Finding::Severity::Error;
constexpr auto warning = Finding::Severity::Warning;
constexpr auto info = Finding::Severity::Info;
constexpr unsigned nvidia = 0x10de, amd = 0x1002, intel = 0x8086;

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

class Examination {
public:
    explicit Examination(const MachineFacts& facts) : m_facts(facts), m_survey(facts.survey)
    {
        checkLoader();
        checkRegistrations();
        checkUnregistered();
        checkVariables();
        checkNodes();
        for (const PciGpu& gpu : facts.gpus)
            checkGpu(gpu);
        for (const Platform& platform : m_survey.platforms) {
            if (platform.backend == Backend::Cuda)
                checkCuda(platform);
            else
                checkOpenCl(platform);
            checkDevices(platform);
        }
        checkCudaLibraries();
    }

    std::vector<Finding> findings;

private:
    void add(Finding::Severity severity, const char* check, const std::string& message,
             const std::string& fix)
    {
        findings.push_back({severity, check, cleanText(message), cleanText(fix)});
    }
    std::string install(Software software) const { return installCommand(m_facts.distribution, software); }
    bool failedToLoad(const char* key) const { return numberIn(m_survey.host, key) == 0U; }
    std::string whyNotLoaded(const char* key) const
    {
        return m_survey.hostErrors.contains(key) ? m_survey.hostErrors.at(key) : "";
    }
    bool hasCard(unsigned vendor) const
    {
        return std::ranges::find(m_facts.gpus, vendor, &PciGpu::vendor) != m_facts.gpus.end() ||
               (vendor == nvidia &&
                std::ranges::any_of(m_facts.nodes, [](auto& node) { return contains(node.path, "nvidia"); }));
    }
    /// Whether another finding says why that vendor's cards are missing, so that installing would not help.
    bool isExplained(unsigned vendor) const
    {
        if (vendor == nvidia)
            return numberIn(m_survey.host, "cuda_loaded") == 1U;
        return std::ranges::any_of(findings, [](const Finding& finding) {
            return finding.check == "hiding-variable" || finding.check == "node-permission";
        });
    }
    static bool holds(const std::vector<IcdRegistration>& registrations, const std::string& library)
    {
        return std::ranges::any_of(registrations,
                                   [&](auto& entry) { return stem(entry.library) == stem(library); });
    }
    IcdRegistration registrationOf(const Platform& platform) const
    {
        const auto found =
            std::ranges::find(m_facts.registrations, platform.driver.library, &IcdRegistration::library);
        return found == m_facts.registrations.end() ? IcdRegistration{platform.driver.library} : *found;
    }
    std::string setAside(const Platform& platform) const
    {
        return platform.backend == Backend::Cuda
                   ? install(Software::NvidiaDriver)
                   : unregister(registrationOf(platform)) + "  # or update that driver";
    }

    void checkLoader();
    void checkRegistrations();
    void checkUnregistered();
    void checkVariables();
    void checkNodes();
    void checkGpu(const PciGpu& gpu);
    void checkOpenCl(const Platform& platform);
    void checkUnloadable(const Platform& platform, const std::string& reason);
    void checkCuda(const Platform& platform);
    void checkNvrtcFits(const Platform& platform);
    void checkCudaLibraries();
    void checkDevices(const Platform& platform);

    const MachineFacts& m_facts;
    const Survey& m_survey;
};

void Examination::checkLoader()
{
    // Someone who works with CUDA alone has nothing to mend.
    const auto severity = devicesOf(m_survey).empty() ? error : warning;
    if (failedToLoad("opencl_loaded"))
        add(severity, "no-loader",
            concat("There is no OpenCL loader, so no OpenCL driver can be used (",
                   whyNotLoaded("opencl_loaded"), ")."),
            install(Software::Loader));
    if (m_facts.registrations.empty())
        add(severity, "no-icd",
            "No OpenCL driver is registered: the loader finds no .icd file. PoCL would add the CPU as a "
            "device.",
            install(Software::Pocl));
}

void Examination::checkRegistrations()
{
    std::map<std::string, std::string> origins;
    for (const IcdRegistration& entry : m_facts.registrations) {
        if (entry.library.empty()) {
            add(error, "icd-empty", entry.origin + " is empty, missing or unreadable, so it names no driver.",
                unregister(entry));
            continue;
        }
        // Debian's loader ignores that variable, and Khronos's loads no library twice.
        if (isByList(entry))
            continue;
        const auto [first, isNew] =
            origins.emplace(entry.path.empty() ? entry.library : entry.path, entry.origin);
        if (!isNew)
            add(warning, "icd-duplicate",
                concat(entry.library, " is registered twice, by ", first->second, " and by ", entry.origin,
                       "; other programs may list its devices twice."),
                unregister(entry));
    }
}

void Examination::checkUnregistered()
{
    std::vector<IcdRegistration> byFile = m_facts.registrations;
    std::erase_if(byFile, isByList);
    for (const std::string& path : m_facts.installedIcds) {
        if (holds(byFile, path) || holds(m_facts.systemRegistrations, path))
            continue;
        const std::string name = contains(path, "libnvidia") ? "nvidia" : stem(path).substr(3);
        const std::string library = name == "nvidia" ? fileName(path) : path;
        const char* effect = holds(m_facts.registrations, path)
                                 ? ". OCL_ICD_FILENAMES does, but programs that use the ocl-icd loader "
                                   "ignore that and miss its devices."
                                 : ", so its devices are not listed.";
        add(warning, "icd-unregistered",
            concat("The OpenCL driver ", path, " is installed but not registered: no .icd file names it",
                   effect),
            concat("sudo mkdir -p /etc/OpenCL/vendors && echo ", shellWord(library), " | sudo tee ",
                   shellWord("/etc/OpenCL/vendors/" + name + ".icd")));
    }
}

void Examination::checkVariables()
{
    std::vector<std::string> hidden;
    for (const IcdRegistration& entry : m_facts.systemRegistrations) {
        if (!holds(m_facts.registrations, entry.library))
            hidden.push_back(fileName(entry.origin));
    }
    for (const auto& [name, value] : m_facts.variables) {
        const std::string setting = concat(name, '=', shellWord(value));
        if (name == "OCL_ICD_VENDORS" || name == "OPENCL_VENDOR_PATH") {
            if (!hidden.empty() && !value.empty())
                add(warning, "hiding-variable",
                    concat(setting, " hides the drivers of ", join(hidden, ", "), '.'), "unset " + name);
        } else if (name == "NVIDIA_VISIBLE_DEVICES") {
            // The container's runtime has read it already; it sets "void" itself once it has passed cards in.
            if ((value.empty() || value == "none" || value == "void") && !hasCard(nvidia))
                add(warning, "hiding-variable", setting + " keeps all NVIDIA GPUs out of this container.",
                    "docker run --gpus all IMAGE");
        } else if (name != "RUSTICL_ENABLE") {
            const bool all = name.ends_with("VISIBLE_DEVICES") &&
                             (value.empty() || value.starts_with('-') || value == "NoDevFiles");
            add(warning, "hiding-variable",
                setting +
                    (all ? " hides every GPU of that driver." : " hides the devices that it does not name."),
                "unset " + name);
        }
    }
}

void Examination::checkNodes()
{
    std::map<std::string, std::vector<std::string>> byGroup;
    for (const DeviceNode& node : m_facts.nodes) {
        if (!node.accessible)
            byGroup[node.group].push_back(node.path);
    }
    for (auto& [group, paths] : byGroup) {
        const std::string message =
            concat("You have no permission to read and write ", join(paths, ", "), '.');
        std::ranges::transform(paths, paths.begin(), shellWord);
        add(error, "node-permission", message,
            group.empty() || group == "root"
                ? "sudo setfacl -m \"u:$USER:rw\" " + join(paths, " ")
                : concat("sudo usermod -aG ", shellWord(group), " \"$USER\"  # then log in again"));
    }
}

void Examination::checkGpu(const PciGpu& gpu)
{
    if (gpu.vendor != nvidia && gpu.vendor != amd && gpu.vendor != intel)
        return; // a server's or a virtual machine's plain display adapter
    const bool listed = std::ranges::any_of(devicesOf(m_survey), [&](const Device* device) {
        const std::uint64_t vendor = device->address.backend() == Backend::Cuda
                                         ? nvidia
                                         : numberIn(device->properties, "CL_DEVICE_VENDOR_ID").value_or(0);
        return device->type == DeviceType::Gpu && vendor == gpu.vendor;
    });
    const std::string card = concat("The ",
                                    gpu.vendor == nvidia ? "NVIDIA"
                                    : gpu.vendor == amd  ? "AMD"
                                                         : "Intel",
                                    " GPU at ", gpu.address);
    const auto pick = [&](Software forAmd, Software forIntel) {
        return install(gpu.vendor == nvidia ? Software::NvidiaDriver : gpu.vendor == amd ? forAmd : forIntel);
    };
    if (gpu.kernelDriver.empty())
        add(listed ? warning : error, "gpu-no-driver", card + " has no kernel driver.",
            pick(Software::AmdFirmware, Software::IntelFirmware));
    else if (gpu.kernelDriver == "vfio-pci")
        add(warning, "gpu-passed-through", card + " is reserved for a virtual machine (vfio-pci).",
            "sudo driverctl unset-override " + shellWord(gpu.address));
    else if (!listed && !isExplained(gpu.vendor))
        add(warning, "gpu-no-runtime",
            concat(card, " has the kernel driver ", gpu.kernelDriver,
                   ", but no OpenCL or CUDA driver lists it."),
            pick(Software::Mesa, Software::IntelRuntime));
}

void Examination::checkUnloadable(const Platform& platform, const std::string& reason)
{
    const IcdRegistration entry = registrationOf(platform);
    const std::string culprit = reason.substr(0, reason.find(": "));
    if (!contains(reason, "cannot open shared object"))
        add(error, "icd-broken-library",
            concat(entry.origin, " names ", entry.library, ", which cannot be loaded: ", reason),
            setAside(platform));
    else if (culprit == entry.library)
        add(error, "icd-missing-library",
            concat(entry.origin, " names the library ", entry.library, ", which is missing."),
            contains(entry.library, "libnvidia") ? install(Software::NvidiaOpenCl)
                                                 : unregister(entry) + "  # or install that driver again");
    else
        add(error, "icd-missing-dependency",
            concat(entry.origin, " names ", entry.library, ", whose dependency ", culprit, " is missing."),
            providerCommand(m_facts.distribution, culprit));
}

void Examination::checkOpenCl(const Platform& platform)
{
    constexpr std::string_view unloadable = "the driver cannot be loaded: ";
    const std::string problem = platform.error.value_or("");
    const std::string origin = registrationOf(platform).origin;
    const bool isPocl = contains(platform.driver.library, "pocl");
    if (problem.starts_with(unloadable)) {
        checkUnloadable(platform, problem.substr(unloadable.size()));
    } else if (isPocl && platform.devices.empty() && !m_facts.unwritableCache.empty()) {
        add(error, "pocl-cache",
            concat("PoCL has no devices, because it cannot create its cache folder ", m_facts.unwritableCache,
                   '.'),
            "export POCL_CACHE_DIR=\"$(mktemp -d)\"");
    } else if (contains(problem, "offers no platform")) {
        add(warning, "no-platform",
            concat(origin, " names ", platform.name,
                   ", which loads but offers no platform: its hardware or kernel driver is absent, or it is "
                   "no OpenCL driver."),
            unregister(registrationOf(platform)));
    } else if (contains(problem, " hung")) {
        add(error, "driver-hung", concat(platform.name, " (", origin, "): ", problem, '.'),
            concat("export KERNELSCOPE_DRIVER_TIMEOUT=60  # if it is only slow; else: ",
                   unregister(registrationOf(platform))));
    } else if (!problem.empty()) {
        add(error, "driver-failed", concat(platform.name, " (", origin, "): ", problem, '.'),
            setAside(platform));
    } else if (platform.devices.empty() && lowered(platform.name) == "rusticl" &&
               !m_facts.variables.contains("RUSTICL_ENABLE")) {
        add(info, "rusticl-disabled", "Rusticl has no devices until RUSTICL_ENABLE names a Mesa driver.",
            concat("export RUSTICL_ENABLE=", hasCard(amd)     ? "radeonsi"
                                             : hasCard(intel) ? "iris"
                                                              : "llvmpipe"));
    } else if (platform.devices.empty()) {
        add(info, "no-devices",
            platform.name + " has no devices: it found no hardware that it supports. That does no harm.",
            unregister(registrationOf(platform)) + "  # only to hide it");
    }
    const Release loader = parseRelease(textIn(m_survey.host, "CL_ICDL_OCL_VERSION"));
    const Release version = parseRelease(textIn(platform.properties, "CL_PLATFORM_VERSION"));
    if (loader && loader < version)
        add(warning, "old-loader",
            concat(platform.name, " implements OpenCL ", releaseText(version), ", but the loader knows only ",
                   releaseText(loader), ", so newer calls cannot reach it."),
            install(Software::Loader));
}

void Examination::checkCuda(const Platform& platform)
{
    const std::string problem = platform.error.value_or("");
    const auto hasCode = [&](int code) { return contains(problem, concat("error ", code, ':')); };
    if (problem.empty())
        checkNvrtcFits(platform);
    else if (hasCode(999))
        add(error, "cuda-suspend", "CUDA gives error 999, as it does after a suspend: " + problem,
            "sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm");
    else if (hasCode(803) || hasCode(804))
        add(error, "cuda-mismatch",
            "The CUDA library and the loaded kernel driver are of different releases, as after an update: " +
                problem,
            "sudo reboot");
    else if (hasCode(802))
        add(error, "cuda-fabric", "CUDA waits for the NVSwitch fabric: " + problem,
            "sudo systemctl start nvidia-fabricmanager");
    else if (hasCode(34))
        add(error, "cuda-stub", "The libcuda that was found is the toolkit's stub for linking: " + problem,
            "unset LD_LIBRARY_PATH  # or take the stubs folder out of it");
    else if (hasCode(100) && m_facts.variables.contains("CUDA_VISIBLE_DEVICES"))
        add(warning, "cuda-no-device", "CUDA sees no device: " + problem, "unset CUDA_VISIBLE_DEVICES");
    else if (hasCode(100))
        add(hasCard(nvidia) ? error : info, "cuda-no-device", "CUDA sees no device: " + problem,
            "sudo modprobe nvidia && nvidia-smi");
    else if (contains(problem, " hung"))
        add(error, "driver-hung", "CUDA: " + problem,
            "export KERNELSCOPE_DRIVER_TIMEOUT=60  # nvidia-persistenced makes cold cards start sooner");
    else
        add(error, "driver-failed", "CUDA: " + problem, setAside(platform));
}

void Examination::checkNvrtcFits(const Platform& platform)
{
    const Release driver = cudaRelease(numberIn(platform.properties, "CUDA_DRIVER_VERSION").value_or(0));
    const Release nvrtc = cudaRelease(numberIn(m_survey.host, "NVRTC_VERSION").value_or(0));
    const auto installNvrtc = [](const std::string& version) {
        return concat("conda install -c conda-forge 'cuda-nvrtc=", version, "'");
    };
    if (failedToLoad("nvrtc_loaded"))
        add(warning, "no-nvrtc", "CUDA devices are listed, but without NVRTC no .cu file can be compiled.",
            installNvrtc(releaseText(driver)));
    else if (nvrtc > driver)
        add(nvrtc.major > driver.major ? error : warning, "nvrtc-too-new",
            concat("NVRTC ", releaseText(nvrtc), " is newer than the driver, which supports CUDA ",
                   releaseText(driver), ": ",
                   nvrtc.major > driver.major ? "its code will not load."
                                              : "its machine code loads, but its PTX does not."),
            installNvrtc(releaseText(driver)) + "  # or update the driver");

    const Json known = m_survey.host.value("NVRTC_SUPPORTED_ARCHS", Json::array());
    for (const Device& device : platform.devices) {
        const Release capability = computeCapability(device);
        const Json architecture = 10 * capability.major + capability.minor;
        if (!known.is_array() || known.empty() ||
            std::find(known.begin(), known.end(), architecture) != known.end())
            continue;
        const bool tooOld = architecture < *std::min_element(known.begin(), known.end());
        add(tooOld ? error : warning, "nvrtc-architecture",
            concat("NVRTC ", releaseText(nvrtc), " cannot compile for ", device.name, " (compute capability ",
                   releaseText(capability), "), which is too ", tooOld ? "old" : "new", " for it."),
            installNvrtc(!tooOld                 ? releaseText(driver)
                         : capability.major >= 5 ? "12"
                                                 : "11"));
    }
}

void Examination::checkCudaLibraries()
{
    if (failedToLoad("cuda_loaded"))
        add(hasCard(nvidia) ? error : info, "no-cuda",
            concat("There is no CUDA driver (", whyNotLoaded("cuda_loaded"), ")",
                   hasCard(nvidia) ? ", though there is an NVIDIA GPU."
                                   : "; it is needed only for an NVIDIA GPU."),
            install(Software::NvidiaDriver));
    else if (failedToLoad("nvml_loaded"))
        add(warning, "no-nvml",
            concat("Without NVML there is no live chart, PCIe link or power limit (",
                   whyNotLoaded("nvml_loaded"), ")."),
            install(Software::NvidiaDriver));
    if (!m_facts.nvrtcFailure.empty())
        add(error, "nvrtc-broken",
            concat("NVRTC loads but cannot compile",
                   contains(m_facts.nvrtcFailure, "builtins") ? ", because its builtins library is missing: "
                                                              : ": ",
                   m_facts.nvrtcFailure),
            "conda install -c conda-forge --force-reinstall cuda-nvrtc  # or put libnvrtc-builtins beside "
            "libnvrtc");
}

void Examination::checkDevices(const Platform& platform)
{
    std::set<std::string> faults;
    const auto noteFaults = [&](const std::map<std::string, std::string>& errors) {
        for (const auto& [key, message] : errors) {
            if (message.starts_with("the driver") && contains(message, " while reading "))
                faults.insert(message);
        }
    };
    noteFaults(platform.errors);
    std::vector<std::string> working;
    for (const Device& device : platform.devices) {
        noteFaults(device.errors);
        const auto failed = std::ranges::find(m_facts.failedTrials, device.address, &FailedTrial::address);
        if (failed != m_facts.failedTrials.end())
            add(error, "trivial-kernel",
                concat("Device ", device.id, " (", device.name,
                       ") is listed but cannot run a trivial kernel, which is the fault of its driver, ",
                       platform.name, ": ", failed->error),
                setAside(platform));
        else if (numberIn(device.properties, "CL_DEVICE_COMPILER_AVAILABLE") != 0U)
            working.push_back(concat(device.id, " (", device.name, ')'));
    }
    for (const std::string& fault : faults)
        add(error, "driver-failed", concat(platform.name, ": ", fault), setAside(platform));
    if (!working.empty())
        add(info, "works",
            concat(platform.name, ": a trivial kernel ran correctly on ", join(working, ", "), '.'), "");
}

} // namespace

std::vector<Finding> diagnose(const MachineFacts& facts)
{
    std::vector<Finding> findings = Examination(facts).findings;
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

} // namespace ks
