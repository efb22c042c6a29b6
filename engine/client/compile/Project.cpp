#include "engine/client/compile/Project.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <filesystem>

namespace ks {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxProjectEntries = 50'000;
constexpr std::uint64_t maxSearchedFile = 1 << 20, maxSearchedBytes = 64 << 20;
constexpr double listingLifetime = 5;

bool holdsAny(const fs::path& folder, std::initializer_list<const char*> names)
{
    std::error_code unreadable;
    return std::ranges::any_of(names,
                               [&](const char* name) { return fs::exists(folder / name, unreadable); });
}

/// These hold many unrelated projects.
bool isSharedFolder(const fs::path& folder)
{
    std::error_code ignored;
    const char* home = std::getenv("HOME");
    return folder == folder.root_path() || fs::equivalent(folder, home ? home : "/", ignored) ||
           fs::equivalent(folder, fs::temp_directory_path(ignored), ignored);
}

bool isSearchable(const std::string& path)
{
    const std::string name = lowered(fs::path(path).filename().string());
    return (fileTypeOf(path) && !isPrecompiledFile(path)) || name.starts_with("makefile") ||
           name == "cmakelists.txt" ||
           contains(" .h .hh .hpp .hxx .inl .inc .c .cc .cpp .cxx .py .rs .java .cs .jl .go .sh .mk .cmake ",
                    concat(' ', extensionOf(path), ' '));
}

/// Orders paths by the steps up to a common folder, and then by the steps down from it.
auto distanceFrom(const std::string& from)
{
    return [folder = fs::path(from).parent_path()](const std::string& path) {
        const fs::path relative = fs::path(path).lexically_relative(folder);
        return std::tuple(std::count(relative.begin(), relative.end(), ".."),
                          std::distance(relative.begin(), relative.end()), path);
    };
}

} // namespace

std::string projectRootOf(const std::string& file)
{
    const fs::path own = fs::path(file).parent_path();
    fs::path root = own;
    int gap = 0; // folders since the last one with a build file
    for (fs::path folder = own; folder.has_relative_path() && !isSharedFolder(folder);
         folder = folder.parent_path()) {
        if (holdsAny(folder, {".git", ".hg", ".svn"}))
            return folder;
        if (gap++ < 4 && (holdsAny(folder, {"CMakeLists.txt", "Makefile", "meson.build", "setup.py",
                                            "pyproject.toml", "Cargo.toml", "compile_commands.json"}) ||
                          (folder == own.parent_path() && holdsAny(folder, {"include"})))) {
            root = folder;
            gap = 0;
        }
    }
    return root;
}

std::shared_ptr<const Project> Project::around(const std::string& file)
{
    struct Listed {
        std::shared_ptr<const Project> project;
        Clock::time_point expiry;
    };
    static Memo<Listed> known(4);
    const std::string root = projectRootOf(file);
    auto listed = known.find(root);
    if (!listed || Clock::now() > listed->expiry)
        listed = known.put(root, {std::make_shared<const Project>(root), timeIn(listingLifetime)});
    return listed->project;
}

Project::Project(const std::string& root)
{
    const bool descends = !isSharedFolder(root);
    std::size_t entries = 0;
    for (std::deque<fs::path> folders = {root}; !folders.empty(); folders.pop_front()) {
        std::error_code error;
        for (fs::directory_iterator entry(folders.front(), error);
             !error && entry != fs::directory_iterator() && ++entries < maxProjectEntries;
             entry.increment(error)) {
            const std::string name = entry->path().filename();
            std::error_code unreadable;
            if (name.starts_with('.') || name == "node_modules")
                continue;
            if (entry->is_regular_file(unreadable))
                m_paths.push_back(entry->path());
            else if (descends && !entry->is_symlink(unreadable) && entry->is_directory(unreadable) &&
                     !holdsAny(entry->path(), {"pyvenv.cfg", "conda-meta"}))
                folders.push_back(entry->path());
        }
    }
}

std::string Project::findHeader(const std::string& name, const std::string& from) const
{
    std::string tail = fs::path(name).lexically_normal();
    while (tail.starts_with("../"))
        tail.erase(0, 3);
    std::vector<std::string> found;
    std::ranges::copy_if(
        m_paths, std::back_inserter(found),
        [&, ending = '/' + tail](const std::string& path) { return path.ends_with(ending) && path != from; });
    return found.empty() ? "" : std::ranges::min(found, {}, distanceFrom(from));
}

std::vector<const Project::File*> Project::filesMentioning(std::string_view word,
                                                           const std::string& from) const
{
    std::call_once(m_read, [this] {
        std::uint64_t bytes = 0;
        for (const std::string& path : m_paths) {
            try {
                if (bytes < maxSearchedBytes && isSearchable(path))
                    bytes += m_files.emplace_back(File{path, readText(path, maxSearchedFile)}).text.size();
            } catch (const Failure&) {
                // A file that is too large or unreadable offers no hint.
            }
        }
    });
    std::vector<const File*> found;
    for (const File& file : m_files) {
        if (contains(file.text, word) &&
            (mentions(file.text, word) || mentions(file.text, concat('D', word))))
            found.push_back(&file);
    }
    std::ranges::sort(found, {},
                      [distance = distanceFrom(from)](const File* file) { return distance(file->path); });
    return found;
}

} // namespace ks
