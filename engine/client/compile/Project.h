// The project around a kernel's file, in which its headers and the values of its macros may be found.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace ks {

/// The checkout that holds the file, or else the topmost folder above it that has a build file. A file with
/// neither has its own folder.
std::string projectRootOf(const std::string& file);

class Project {
public:
    struct File {
        std::string path, text;
    };

    /// Lists a bounded number of files. A listing is reused for a few seconds, so that typing stays quick.
    static std::shared_ptr<const Project> around(const std::string& file);
    explicit Project(const std::string& root);

    /// The file nearest to `from` whose path ends in that name; empty if there is none.
    std::string findHeader(const std::string& name, const std::string& from) const;
    /// The source, script and build files that have that word, the nearest to `from` first.
    std::vector<const File*> filesMentioning(std::string_view word, const std::string& from) const;

private:
    std::vector<std::string> m_paths;
    mutable std::once_flag m_read;
    mutable std::vector<File> m_files;
};

} // namespace ks
