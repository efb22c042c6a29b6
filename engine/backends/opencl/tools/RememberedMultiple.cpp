#include "engine/backends/opencl/tools/RememberedMultiple.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/system/Paths.h"

#include <fstream>

namespace ks {

RememberedMultiple::RememberedMultiple(const std::string& library, const Platform& platform,
                                       const Device& device)
{
    std::error_code error;
    std::string identity =
        concat(library, std::filesystem::last_write_time(library, error).time_since_epoch().count(),
               jsonText(platform.properties, -1), device.name);
    for (const char* property : {"CL_DEVICE_VERSION", "CL_DRIVER_VERSION", "CL_DEVICE_MAX_WORK_GROUP_SIZE",
                                 "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"})
        identity += jsonText(device.properties.value(property, Json()), -1);
    if (!error)
        m_file = concat(userCacheFolder(), "/kernelscope/multiples/", contentHash(identity));
}

std::optional<std::uint64_t> RememberedMultiple::read() const
{
    // A final newline shows that the file was written completely.
    std::ifstream file(m_file);
    std::uint64_t multiple = 0;
    return file >> multiple && file.get() == '\n' ? std::optional(multiple) : std::nullopt;
}

void RememberedMultiple::write(std::uint64_t multiple) const
{
    std::error_code ignored;
    std::filesystem::create_directories(m_file.parent_path(), ignored);
    std::ofstream(m_file) << multiple << '\n';
}

} // namespace ks
