// The kernels of tests/data/planted: their launches, and the causes that their comments name.
#pragma once

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "tests/support/Sandbox.h"

#include <regex>

namespace ks::test {

struct PlantedKernel {
    std::string name, kind;
    Place place;
};

inline std::string plantedSource(Backend backend)
{
    return sourcePath(concat("tests/data/planted/planted", factsOf(backend).fileTypes[0].extension));
}

inline std::vector<PlantedKernel> plantedKernels(Backend backend)
{
    const std::regex kernel(R"(^KERNEL\((\w+)\)|^__global__ .* (\w+)\(int n)"),
        cause(R"([;{)] // ([\w-]+)$)");
    std::vector<PlantedKernel> kernels;
    for (const std::string& path : {sourcePath("tests/data/planted/planted.h"), plantedSource(backend)}) {
        int number = 0;
        for (const std::string& line : split(readText(path, 1 << 20), '\n')) {
            ++number;
            if (std::smatch match; std::regex_search(line, match, kernel))
                kernels.push_back({match.str(1) + match.str(2)});
            if (std::smatch match; std::regex_search(line, match, cause))
                kernels.back() = {kernels.back().name, match.str(1), {path, number}};
        }
    }
    return kernels;
}

/// The problem has 4 to the power of `bits` elements.
inline Draft plantedDraft(Backend backend, const std::string& name, bool fixed, int bits)
{
    const std::map<std::string, const char*> launches = {
        {"transposed_store", "global = ['side', 'side']\nlocal = [32, 8]"},
        {"transposed_load", "global = ['side', 'side']\nlocal = [32, 8]"},
        {"unpadded_tile", "global = ['side', 'side']\nlocal = [32, 8]"},
        {"own_chunk", "global = 'n / 4'\nlocal = 256"},
        {"few_groups", "global = 'FIXED ? n / 4 : 512'\nlocal = 256"},
        {"one_group_sums", "global = 'FIXED ? n / 4 : 256'\nlocal = 256"},
        {"tiny_groups", "global = 'n'\nlocal = 'FIXED ? 256 : 8'"},
        {"large_scratch", "global = 'n'\nlocal = 128"}};
    return {parseExperiment(
        concat("source = '", plantedSource(backend), "'\n[defines]\nFIXED = ", int(fixed), "\nBITS = ", bits,
               "\n[args]\nside = '1 << BITS'\nn = 'side * side'\nin = { count = '4 * n', fill = 'i % 97 / "
               "128.0' }\n"
               "order = { count = 'n', fill = '(i * i * 7919 + i * 40503) % n' }\nout = { count = '4 * n' }\n"
               "[[launch]]\nkernel = '",
               name, "'\n", launches.contains(name) ? launches.at(name) : "global = 'n'\nlocal = 256"),
        "/planted.toml")};
}

} // namespace ks::test
