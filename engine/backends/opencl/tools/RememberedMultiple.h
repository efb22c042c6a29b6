// Keeps a device's preferred work-group multiple, the one property that costs a compile to learn.
#pragma once

#include "engine/common/device/Device.h"

#include <filesystem>

namespace ks {

/// It lies in the user's cache folder, and holds for one device under one build of its driver.
class RememberedMultiple {
public:
    RememberedMultiple(const std::string& library, const Platform& platform, const Device& device);

    std::optional<std::uint64_t> read() const;
    /// A folder that cannot be written only costs the compile again.
    void write(std::uint64_t multiple) const;

private:
    std::filesystem::path m_file;
};

} // namespace ks
