#include "engine/worker/HostFacts.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/system/Glob.h"
#include "engine/common/system/Paths.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include <grp.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace ks {
namespace {

namespace fs = std::filesystem;

constexpr const char* systemVendors = "/etc/OpenCL/vendors";

std::string variable(const char* name, const std::string& fallback = {})
{
    const char* value = std::getenv(name);
    return value && *value ? value : fallback;
}

std::string startOf(const fs::path& file)
{
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored))
        return {};
    std::string text(4096, '\0');
    std::ifstream stream(file);
    stream.read(text.data(), static_cast<std::streamsize>(text.size()));
    text.resize(static_cast<std::size_t>(stream.gcount()));
    return text;
}

std::string firstLine(const fs::path& file)
{
    const std::string text = replaced(startOf(file), "\xEF\xBB\xBF", "");
    return std::string(trimmed(text.substr(0, text.find_first_of(std::string_view("\n\0", 2)))));
}

/// From a file of "name = value" or "name : value" lines.
std::string field(const fs::path& file, std::string_view name, char separator)
{
    for (const std::string& line : split(startOf(file), '\n')) {
        const std::size_t at = line.find(separator);
        if (at != std::string::npos && trimmed(line.substr(0, at)) == name)
            return cleanText(trimmed(replaced(line.substr(at + 1), "\"", "")));
    }
    return {};
}

std::vector<IcdRegistration> icdsIn(const fs::path& folder)
{
    std::vector<IcdRegistration> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".icd")
            found.push_back({entry.path(), firstLine(entry.path())});
    }
    std::ranges::sort(found, {}, &IcdRegistration::origin);
    return found;
}

std::vector<std::string> installedIcds()
{
    std::vector<std::string> folders = split(variable("LD_LIBRARY_PATH"), ':');
    folders.insert(folders.end(),
                   {"/usr/lib/*-linux-gnu{,/intel-opencl,/nvidia/current}", "/usr/lib{64,}{,/intel-opencl}",
                    "/usr/local/lib{64,}{,/intel-opencl}", "/usr/local/nvidia/lib{64,}",
                    "/opt/rocm{,/opencl}/lib", "/opt/intel/oneapi/compiler/latest/lib"});
    std::vector<std::string> paths;
    std::set<fs::path> names;
    for (const std::string& folder : folders) {
        if (folder.empty())
            continue;
        for (const std::string& path :
             filesMatching(folder + "/lib{nvidia-opencl.so.1,amdocl64.so,igdrcl.so,intelocl.so,"
                                    "pocl.so.2,RusticlOpenCL.so.1,MesaOpenCL.so.1}")) {
            if (names.insert(fs::path(path).filename()).second)
                paths.push_back(path);
        }
    }
    return paths;
}

std::vector<DeviceNode> deviceNodes()
{
    std::vector<DeviceNode> nodes;
    for (const std::string& path :
         filesMatching("/dev/{nvidia[0-9]*,nvidiactl,nvidia-uvm,kfd,dri/renderD*,mali[0-9]*}")) {
        struct stat status{};
        group entry{}, *found = nullptr;
        std::vector<char> room(1 << 16);
        if (stat(path.c_str(), &status) == 0)
            getgrgid_r(status.st_gid, &entry, room.data(), room.size(), &found);
        nodes.push_back({path, found ? found->gr_name : "", access(path.c_str(), R_OK | W_OK) == 0});
    }
    return nodes;
}

std::vector<PciGpu> pciGpus()
{
    std::vector<PciGpu> gpus;
    for (const std::string& device : filesMatching("/sys/bus/pci/devices/*")) {
        const fs::path folder = device;
        if (!firstLine(folder / "class").starts_with("0x03"))
            continue;
        std::error_code ignored;
        gpus.push_back(
            {folder.filename(),
             static_cast<unsigned>(std::strtoul(firstLine(folder / "vendor").c_str(), nullptr, 16)),
             fs::read_symlink(folder / "driver", ignored).filename()});
    }
    return gpus;
}

std::string unwritablePoclCache()
{
    const fs::path cache = variable("POCL_CACHE_DIR", userCacheFolder() + "/pocl/kcache");
    std::error_code ignored;
    fs::path existing = fs::absolute(cache, ignored);
    while (existing.has_relative_path() && !fs::exists(existing, ignored))
        existing = existing.parent_path();
    return fs::is_directory(existing, ignored) && access(existing.c_str(), W_OK | X_OK) == 0 ? ""
                                                                                             : cache.string();
}

} // namespace

Json describeHost()
{
    utsname system{};
    uname(&system);
    const std::string os = field("/etc/os-release", "PRETTY_NAME", '=');
    const std::string cpu = field("/proc/cpuinfo", "model name", ':');
    return {{"host_name", cleanText(system.nodename)},
            {"os", os.empty() ? system.sysname : os},
            {"kernel", concat(system.sysname, ' ', system.release)},
            {"processor_architecture", system.machine},
            {"cpu", cpu.empty() ? system.machine : cpu},
            {"logical_cpus", sysconf(_SC_NPROCESSORS_ONLN)},
            {"memory_bytes", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)},
            {"pointer_bits", 8 * sizeof(void*)},
            {"byte_order", std::endian::native == std::endian::little ? "little-endian" : "big-endian"}};
}

std::vector<IcdRegistration> registeredIcds()
{
    const fs::path folder = variable("OPENCL_VENDOR_PATH", systemVendors);
    const fs::path chosen = variable("OCL_ICD_VENDORS");
    std::error_code ignored;
    std::vector<IcdRegistration> found;
    if (chosen.empty() || fs::is_directory(chosen, ignored)) {
        found = icdsIn(chosen.empty() ? folder : chosen);
    } else if (chosen.extension() == ".icd") {
        const fs::path file =
            !chosen.has_parent_path() && fs::exists(folder / chosen, ignored) ? folder / chosen : chosen;
        found.push_back({file, firstLine(file)});
    } else if (contains(chosen.filename().string(), ".so") || fs::exists(chosen, ignored)) {
        found.push_back({"OCL_ICD_VENDORS", chosen});
    }
    for (const std::string& library : split(variable("OCL_ICD_FILENAMES"), ':')) {
        if (!library.empty())
            found.push_back({"OCL_ICD_FILENAMES", library});
    }
    return found;
}

void addSystemFacts(MachineFacts& facts)
{
    facts.distribution =
        concat(field("/etc/os-release", "ID", '='), ' ', field("/etc/os-release", "ID_LIKE", '='), ' ',
               field("/etc/os-release", "VERSION_CODENAME", '='));
    facts.systemRegistrations = icdsIn(systemVendors);
    facts.installedIcds = installedIcds();
    for (const char* name : {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "CUDA_VISIBLE_DEVICES",
                             "NVIDIA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                             "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK", "POCL_DEVICES", "RUSTICL_ENABLE"}) {
        if (const char* value = std::getenv(name))
            facts.variables[name] = cleanText(value);
    }
    facts.nodes = deviceNodes();
    facts.gpus = pciGpus();
    facts.unwritableCache = unwritablePoclCache();
}

} // namespace ks
