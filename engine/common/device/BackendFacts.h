// What differs between back ends, as far as every process needs to know it.
#pragma once

#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/Property.h"

#include <array>

namespace ks {

struct DeviceLimits;

struct FileType {
    enum class Content { Source, Header, Assembly, Binary };

    std::string_view extension; ///< In lower case, with its dot.
    Content content = Content::Source;

    bool isPrecompiled() const { return content == Content::Assembly || content == Content::Binary; }
};

/// The words that an editor highlights and completes besides those of C, separated by spaces.
struct Vocabulary {
    std::string_view keywords, types, functions;
    std::string_view
        floatSuffix; ///< Of the single-precision maths functions, if they have names of their own.
};

struct BackendFacts {
    Backend backend;
    std::string_view key, title;                 ///< "opencl" and "OpenCL"
    std::array<std::string_view, 3> driverNames; ///< By DriverId::Role; empty where it has no such driver.
    std::vector<FileType> fileTypes;             ///< The first is that of a new kernel.
    std::string_view experimentSuffix;           ///< Tells its experiment from another of the same name.
    std::string_view kernelQualifier;
    std::string_view sharedMemoryName;
    Vocabulary vocabulary;
    std::vector<PropertyTable> properties;
    /// The PCI id of the one vendor whose cards it serves, or 0. A vendor's own back end is preferred.
    unsigned vendor = 0;

    bool isCxx = false;        ///< Its kernels are C++.
    bool countsBlocks = false; ///< Launches are usually stated as a grid of blocks.
    bool hasGlobalOffset = false;
    bool hasCooperativeLaunch = false;
    bool hasDynamicSharedMemory = false;
    bool hasTensorCores = false;
    bool hasPeerCopies = false;
    bool padsVectorsOfThree = false;

    Release (*apiVersion)(const Json& properties); ///< Of a platform or a device.
    std::string (*driverVersion)(const Device&);
    /// Takes "fp64", "fp16", "images", "svm", "subgroups" or the name of an extension.
    bool (*hasFeature)(const Device&, std::string_view feature);
    /// Why a device without that feature lacks it, for a message.
    std::string (*whyLacking)(std::string_view feature);
    /// Sets the limits that each API reports in its own way.
    void (*addLimits)(const Device&, DeviceLimits&);

    bool has(DriverId::Role role) const { return !driverNames.at(static_cast<std::size_t>(role)).empty(); }
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    const BackendFacts& facts();                                                                             \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

const BackendFacts& factsOf(Backend backend);
const BackendFacts& factsOf(const Device& device);
std::optional<Backend> backendWithKey(std::string_view key);

std::string_view nameOf(const DriverId& driver); ///< "opencl", "nvrtc"
std::optional<DriverId> driverNamed(std::string_view name);
/// Every driver of that role, but with no library.
std::vector<DriverId> driversWith(DriverId::Role role);

/// By the path's extension; nothing if no back end has that.
std::optional<FileType> fileTypeOf(std::string_view path);
std::optional<Backend> backendOfFile(std::string_view path);
bool isBinaryFile(std::string_view path);
bool isPrecompiledFile(std::string_view path);
std::vector<std::string> kernelExtensions(); ///< Of all back ends.

std::string driverVersion(const Device& device);
bool hasFeature(const Device& device, std::string_view feature);

} // namespace ks
