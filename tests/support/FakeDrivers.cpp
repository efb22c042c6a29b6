#include "tests/support/FakeDrivers.h"

#include "engine/common/base/Text.h"

#include <filesystem>

namespace ks::test {

namespace fs = std::filesystem;

Environment withDrivers(const Sandbox& sandbox, const std::vector<std::string>& names)
{
    const fs::path vendors = sandbox.path("vendors"), system = "/etc/OpenCL/vendors";
    fs::remove_all(vendors);
    fs::create_directories(vendors);
    for (const std::string& name : names) {
        if (name == "system") {
            fs::copy(system, vendors);
        } else if (name == "pocl") {
            fs::copy(system / "pocl.icd", vendors);
        } else if (name == "oclgrind") {
            for (const fs::directory_entry& folder : fs::directory_iterator("/usr/lib")) {
                for (const char* below : {"liboclgrind-rt-icd.so", "oclgrind/liboclgrind-rt-icd.so"}) {
                    if (std::error_code ignored; fs::exists(folder.path() / below, ignored))
                        sandbox.write("vendors/oclgrind.icd", (folder.path() / below).string() + '\n');
                }
            }
        } else {
            const fs::path library = vendors / concat("lib", name, ".so");
            fs::copy_file(buildPath("tests/libfake_icd.so"), library);
            sandbox.write(concat("vendors/", name, ".icd"), library.string() + '\n');
        }
    }
    return {{"OCL_ICD_VENDORS", vendors},
            {"KERNELSCOPE_CUDA", sandbox.path("no-libcuda.so")},
            {"KERNELSCOPE_NVML", buildPath("tests/libfake_nvml.so")},
            {"KERNELSCOPE_DRIVER_TIMEOUT", "60"}};
}

} // namespace ks::test
