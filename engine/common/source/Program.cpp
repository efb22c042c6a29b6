#include "engine/common/source/Program.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/SourceFiles.h"
#include "engine/common/system/ScratchFolder.h"

#include <filesystem>

namespace ks {

bool needsHeaders(const Program& program)
{
    const auto isInclusive = [](std::string_view code) {
        return fileNumberIn(code) || contains(code, "pragma once");
    };
    return program.files.size() > 1 || !program.preamble.empty() ||
           (program.files.size() == 1 && isInclusive(asText(program.files[0])));
}

std::string mainText(const Program& program, const std::vector<std::size_t>& sources)
{
    std::string text = program.preamble;
    for (const std::size_t file : sources) {
        text += needsHeaders(program) ? concat("#include \"", compiledName(file), "\"\n")
                                      : concat("#line 1 \"", compiledName(file), "\"\n",
                                               asText(program.files.at(file)), "\n\n");
    }
    return text.append(asText(program.content));
}

std::map<std::string, std::string> headersOf(const Program& program)
{
    std::map<std::string, std::string> headers;
    if (!needsHeaders(program))
        return headers;
    for (const auto& [name, file] : program.aliases)
        headers[name] = concat("#include \"", compiledName(file), "\"\n");
    for (std::size_t file = 0; file < program.files.size(); ++file)
        headers[compiledName(file)] = concat(asText(program.files[file]), '\n');
    return headers;
}

std::string writeHeaders(const Program& program, const ScratchFolder& folder)
{
    namespace fs = std::filesystem;
    const fs::path inner = "a/b/c/d/e/f"; // leaves room for names that start with "../"
    fs::create_directories(folder.path(inner));
    for (const auto& [name, text] : headersOf(program)) {
        const fs::path path = (inner / name).lexically_normal();
        if (path.is_absolute() || *path.begin() == "..")
            continue;
        fs::create_directories(folder.path(path.parent_path()));
        folder.write(path, text);
    }
    return folder.path(inner);
}

std::string allCode(const Program& program)
{
    std::string code = program.preamble;
    for (const Bytes& file : program.files)
        code.append(asText(file)) += '\n';
    return code.append(asText(program.content));
}

} // namespace ks
