// A private temporary folder, for tools that only read and write files.
#pragma once

#include <string>

namespace ks {

/// It is removed with all that is in it.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::string path(const std::string& name) const { return m_path + '/' + name; }
    /// Gives the file's path.
    std::string write(const std::string& name, std::string_view content) const;
    /// Empty if there is no such file.
    std::string read(const std::string& name) const;

private:
    std::string m_path;
};

} // namespace ks
