#include "engine/common/system/ScratchFolder.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace ks {

ScratchFolder::ScratchFolder() : m_path(std::filesystem::temp_directory_path() / "kernelscope-XXXXXX")
{
    if (!mkdtemp(m_path.data()))
        fail(Cause::Driver, concat("cannot make a temporary folder like ", m_path));
}

ScratchFolder::~ScratchFolder()
{
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::string ScratchFolder::write(const std::string& name, std::string_view content) const
{
    if (!(std::ofstream(path(name), std::ios::binary) << content << std::flush))
        fail(Cause::Driver, concat("cannot write the temporary file ", path(name)));
    return path(name);
}

std::string ScratchFolder::read(const std::string& name) const
{
    std::ostringstream content;
    content << std::ifstream(path(name), std::ios::binary).rdbuf();
    return content.str();
}

} // namespace ks
