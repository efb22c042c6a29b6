#include "engine/client/compile/CompileCommands.h"

#include "engine/client/compile/Project.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Json.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"

#include <filesystem>

namespace ks {
namespace {

constexpr std::uint64_t maxDatabaseBytes = 256 << 20, maxResponseFileBytes = 1 << 20;

using Commands = std::map<std::string, CompilerOptions>;

std::vector<std::string> wordsOfEntry(const Json& entry)
{
    std::vector<std::string> words = splitWords(textIn(entry, "command"));
    for (const Json& argument : entry.value("arguments", Json::array())) {
        if (argument.is_string())
            words.push_back(argument);
    }
    return words;
}

CompilerOptions optionsOfEntry(std::vector<std::string> words, const std::string& folder)
{
    // CMake gives nvcc its include folders in a response file.
    for (std::size_t k = 0, count = words.size(); k + 1 < count; ++k) {
        const std::string path = absolutePath(words[k + 1], folder);
        if (std::error_code absent;
            words[k] == "--options-file" && std::filesystem::is_regular_file(path, absent))
            std::ranges::move(splitWords(readText(path, maxResponseFileBytes)), std::back_inserter(words));
    }
    CompilerOptions options = preprocessorOptions(words);
    for (std::string& include : options.includeDirs)
        include = absolutePath(include, folder);
    return options;
}

std::shared_ptr<const Commands> commandsIn(const std::string& path)
{
    static Memo<Commands> known(8);
    std::error_code absent;
    const auto changed = std::filesystem::last_write_time(path, absent);
    if (absent)
        return nullptr;
    const std::string stamp = concat(path, '\n', changed.time_since_epoch().count());
    if (auto found = known.find(stamp))
        return found;
    try {
        return known.put(stamp, readCompileCommands(readText(path, maxDatabaseBytes), path));
    } catch (const Failure&) {
        return nullptr; // The project's build may be writing it just now.
    }
}

} // namespace

Commands readCompileCommands(std::string_view text, const std::string& path)
{
    Commands commands;
    for (const Json& entry : parseJson(text, path)) {
        if (!entry.is_object())
            continue;
        const std::string folder =
            absolutePath(textIn(entry, "directory"), std::filesystem::path(path).parent_path());
        if (const std::string file = textIn(entry, "file"); !file.empty())
            commands.emplace(absolutePath(file, folder), optionsOfEntry(wordsOfEntry(entry), folder));
    }
    return commands;
}

std::optional<CompileCommand> compileCommandOf(const std::string& file)
{
    const std::filesystem::path root = projectRootOf(file);
    for (std::filesystem::path folder = file; folder != root && folder.has_relative_path();) {
        folder = folder.parent_path();
        for (const char* build : {"", "build", "build/Release", "build/Debug", "out", "cmake-build-release",
                                  "cmake-build-debug"}) {
            const std::string path = folder / build / "compile_commands.json";
            if (const auto commands = commandsIn(path); commands && commands->contains(file))
                return CompileCommand{path, commands->at(file)};
        }
    }
    return std::nullopt;
}

} // namespace ks
