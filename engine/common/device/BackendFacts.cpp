#include "engine/common/device/BackendFacts.h"

#include "engine/common/base/Text.h"

namespace ks {

const BackendFacts& factsOf(Backend backend)
{
#define KS_ROW(name, space) backends::space::facts,
    static constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    return rows.at(static_cast<std::size_t>(backend))();
}

const BackendFacts& factsOf(const Device& device)
{
    return factsOf(device.address.backend());
}

std::optional<Backend> backendWithKey(std::string_view key)
{
    for (const Backend backend : allBackends) {
        if (factsOf(backend).key == key)
            return backend;
    }
    return std::nullopt;
}

std::string_view nameOf(const DriverId& driver)
{
    return factsOf(driver.backend).driverNames.at(static_cast<std::size_t>(driver.role));
}

std::optional<DriverId> driverNamed(std::string_view name)
{
    using enum DriverId::Role;
    for (const DriverId::Role role : {Devices, Compiler, Monitor}) {
        for (const DriverId& driver : driversWith(role)) {
            if (nameOf(driver) == name)
                return driver;
        }
    }
    return std::nullopt;
}

std::vector<DriverId> driversWith(DriverId::Role role)
{
    std::vector<DriverId> drivers;
    for (const Backend backend : allBackends) {
        if (factsOf(backend).has(role))
            drivers.push_back({backend, {}, role});
    }
    return drivers;
}

std::optional<FileType> fileTypeOf(std::string_view path)
{
    for (const FileType& type : factsOf(backendOfFile(path).value_or(defaultBackend)).fileTypes) {
        if (lowered(path).ends_with(type.extension))
            return type;
    }
    return std::nullopt;
}

std::optional<Backend> backendOfFile(std::string_view path)
{
    const std::string name = lowered(path);
    for (const Backend backend : allBackends) {
        for (const FileType& type : factsOf(backend).fileTypes) {
            if (name.ends_with(type.extension))
                return backend;
        }
    }
    return std::nullopt;
}

bool isBinaryFile(std::string_view path)
{
    return fileTypeOf(path).value_or(FileType()).content == FileType::Content::Binary;
}

bool isPrecompiledFile(std::string_view path)
{
    return fileTypeOf(path).value_or(FileType()).isPrecompiled();
}

std::vector<std::string> kernelExtensions()
{
    std::vector<std::string> extensions;
    for (const Backend backend : allBackends) {
        for (const FileType& type : factsOf(backend).fileTypes)
            extensions.emplace_back(type.extension);
    }
    return extensions;
}

std::string driverVersion(const Device& device)
{
    return factsOf(device).driverVersion(device);
}

bool hasFeature(const Device& device, std::string_view feature)
{
    return factsOf(device).hasFeature(device, feature);
}

} // namespace ks
