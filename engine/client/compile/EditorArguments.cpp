#include "engine/client/compile/EditorArguments.h"

#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/client/syntax/Prelude.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/Names.h"

#include <filesystem>

namespace ks {
namespace {

std::string writeCxxHeader()
{
    const std::string text = syntax::editorPrelude();
    const std::string path = concat(cacheDir(), "/editor/", contentHash(text), "/builtins.h");
    if (std::error_code ignored;
        std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored) ||
        !std::filesystem::exists(path, ignored))
        writeFile(path, text);
    return path;
}

} // namespace

std::vector<std::string> editorArguments(const Experiment& experiment, const DeviceLimits& limits,
                                         const std::vector<std::string>& files,
                                         const Value::Table& guessedMacros)
{
    const bool isCxx = factsOf(backendOf(experiment)).isCxx;
    std::vector<std::string> arguments =
        splitWords(isCxx ? "clang -x c++ -std=c++20 -target nvptx64 -nogpulib -nostdinc -include"
                         : "clang -x cl -cl-std=CL2.0 -target spir64 -cl-no-stdinc -include opencl-c.h");
    if (isCxx)
        arguments.push_back(writeCxxHeader());
    const CompilerOptions options = parseCompilerOptions(experiment.options, {});
    Names names(experiment, {}, limits);
    for (const auto& macros : {options.macros, macrosOf(experiment, names)}) {
        for (const auto& [name, value] : macros)
            arguments.push_back(concat("-D", name, '=', value));
    }
    for (const auto& [name, value] : guessedMacros)
        arguments.push_back(concat("-D", name, '=', value.text() ? *value.text() : ""));
    for (const auto& folders : {experiment.includeDirs, options.includeDirs}) {
        for (const std::string& folder : folders)
            arguments.push_back("-I" + absolutePath(folder, experiment.folder));
    }
    // A build also finds headers elsewhere in the project.
    std::set<std::string> found;
    for (const std::filesystem::path file : files)
        found.insert({file.parent_path(), file.parent_path().parent_path()});
    for (const std::string& folder : found)
        arguments.push_back("-I" + folder);
    return arguments;
}

} // namespace ks
