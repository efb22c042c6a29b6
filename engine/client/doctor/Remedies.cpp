#include "engine/client/doctor/Remedies.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

struct Family {
    std::string_view id, install, provider;
    std::array<std::string_view, 8> packages; ///< In the order of Software.
};

constexpr Family families[] = {
    {"ubuntu",
     "sudo apt install",
     "apt-file search",
     {"ocl-icd-libopencl1", "pocl-opencl-icd", "mesa-opencl-icd", "intel-opencl-icd",
      "ubuntu-drivers-common && sudo ubuntu-drivers install",
      "ubuntu-drivers-common && sudo ubuntu-drivers install", "linux-firmware", "linux-firmware"}},
    {"fedora",
     "sudo dnf install",
     "dnf provides",
     {"ocl-icd", "pocl", "mesa-libOpenCL", "intel-opencl", "akmod-nvidia xorg-x11-drv-nvidia-cuda",
      "xorg-x11-drv-nvidia-cuda", "linux-firmware", "linux-firmware"}},
    {"arch",
     "sudo pacman -S",
     "pacman -F",
     {"ocl-icd", "pocl", "opencl-mesa", "intel-compute-runtime", "nvidia-open nvidia-utils", "opencl-nvidia",
      "linux-firmware", "linux-firmware"}},
    {"trixie",
     "sudo apt install",
     "apt-file search",
     {"ocl-icd-libopencl1", "pocl-opencl-icd", "mesa-opencl-icd",
      "mesa-opencl-icd && export RUSTICL_ENABLE=iris", "nvidia-driver libcuda1", "nvidia-opencl-icd",
      "firmware-amd-graphics", "firmware-intel-graphics"}},
    {"debian",
     "sudo apt install",
     "apt-file search",
     {"ocl-icd-libopencl1", "pocl-opencl-icd", "mesa-opencl-icd", "intel-opencl-icd",
      "nvidia-driver libcuda1", "nvidia-opencl-icd", "firmware-amd-graphics", "firmware-misc-nonfree"}},
};

/// An unknown distribution gets Debian's commands, as an example.
const Family& familyOf(std::string_view distribution)
{
    for (const Family& family : families) {
        if (contains(distribution, family.id))
            return family;
    }
    return families[std::size(families) - 1];
}

} // namespace

std::string installCommand(std::string_view distribution, Software software)
{
    const Family& family = familyOf(distribution);
    return concat(family.install, ' ', family.packages.at(static_cast<std::size_t>(software)),
                  contains(distribution, family.id) ? "" : "  # or your distribution's equivalent");
}

std::string providerCommand(std::string_view distribution, std::string_view library)
{
    return concat(familyOf(distribution).provider, ' ', shellWord(library),
                  "  # then install the package that it names");
}

std::string shellWord(std::string_view text)
{
    const auto isPlain = [](char c) {
        return std::isalnum(static_cast<unsigned char>(c)) || contains("/._-+:", {&c, 1});
    };
    if (!text.empty() && std::ranges::all_of(text, isPlain))
        return std::string(text);
    return concat('\'', replaced(std::string(text), "'", "'\\''"), '\'');
}

} // namespace ks
