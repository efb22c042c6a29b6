#include "engine/client/capture/CapturedCode.h"

#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"

#include <filesystem>

namespace ks {
namespace {

using Path = std::filesystem::path;

std::string quotedWord(const std::string& word)
{
    return isPlainWord(word) ? word : concat('\'', replaced(word, "'", "'\\''"), '\'');
}

bool liesIn(const Path& file, const Path& folder)
{
    const Path relative = file.lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

/// Where the files go within the copy: the sources' own folder is its top, and each include folder that lies
/// elsewhere gets a folder of its own.
class SourceTree {
public:
    SourceTree(const Experiment& experiment, const std::vector<std::string>& files)
        : m_includeDirs(experiment.includeDirs), m_root(Path(experiment.sources.at(0)).parent_path())
    {
        const Path own = m_root;
        for (const std::string& file : files) {
            while (!liesIn(file, own) && !includeDirOf(file) && !liesIn(file, m_root))
                m_root = m_root.parent_path();
        }
    }

    std::string placeOf(const Path& path) const
    {
        const auto folder = liesIn(path, m_root) ? std::nullopt : includeDirOf(path);
        return (folder
                    ? Path(concat("include-", *folder + 1)) / path.lexically_relative(m_includeDirs[*folder])
                    : path.lexically_relative(m_root))
            .lexically_normal();
    }

private:
    std::optional<std::size_t> includeDirOf(const Path& path) const
    {
        const auto found = std::ranges::find_if(
            m_includeDirs, [&](const std::string& folder) { return liesIn(path, folder); });
        return found == m_includeDirs.end() ? std::nullopt
                                            : std::optional<std::size_t>(found - m_includeDirs.begin());
    }

    const std::vector<std::string>& m_includeDirs;
    Path m_root;
};

} // namespace

Draft draftOfSource(const SourceCandidate& candidate, std::vector<std::string>& warnings)
{
    const capture::Source& source = candidate.source;
    Draft draft{{.folder = source.folder, .sources = source.others, .compiler = candidate.compiler},
                candidate.texts};
    Experiment& experiment = draft.experiment;
    experiment.sources.insert(experiment.sources.begin(), source.path);
    std::vector<std::string> kept;
    for (std::size_t k = 0; k < source.options.size(); ++k) {
        std::string option = quotedWord(source.options[k]);
        if (k + 1 < source.options.size() && !source.options[k + 1].starts_with('-'))
            option += ' ' + quotedWord(source.options[++k]);
        try {
            const CompilerOptions parsed = parseCompilerOptions(option, {});
            for (const std::string& folder : parsed.includeDirs)
                experiment.includeDirs.push_back(absolutePath(folder, source.folder));
            for (const std::string& header : parsed.forcedIncludes)
                experiment.sources.insert(experiment.sources.begin(), absolutePath(header, source.folder));
            // Whole numbers go under [defines], where a list makes them tunable.
            for (const auto& [name, value] : parsed.macros) {
                if (const auto number = parseInteger(value);
                    number && concat(*number) == value && isIdentifier(name))
                    putSetting(experiment.defines, name, {value});
                else
                    kept.push_back(quotedWord(concat("-D", name, '=', value)));
            }
            std::ranges::copy(parsed.others, std::back_inserter(kept));
        } catch (const Failure&) {
            warnings.push_back(
                concat("the compiler option ", option, " is left out, since an experiment may not pass it"));
        }
    }
    // Headers that a program hands over as text are found in angle brackets too.
    if (std::ranges::any_of(candidate.texts, [&](const auto& file) {
            return liesIn(file.first, source.folder) &&
                   std::ranges::count(experiment.sources, file.first) == 0;
        }))
        experiment.includeDirs.push_back(source.folder);
    experiment.options = join(kept, " ");
    return draft;
}

std::string copySource(const Draft& draft, const SourceFiles& files, const std::string& kernel,
                       CaptureFolder& folder)
{
    const Experiment& experiment = draft.experiment;
    Value::List sources;
    std::string options = experiment.options;
    if (files.files.size() == 1) {
        sources.push_back(
            {folder.addFile(kernel, extensionOf(files.files[0]), files.texts.at(files.files[0]))});
    } else {
        const SourceTree tree(experiment, files.files);
        std::map<std::string, std::string> texts;
        for (const std::string& file : files.files)
            texts[tree.placeOf(file)] = files.texts.at(file);
        const Path top = folder.addTree(kernel, texts);
        for (const std::string& source : experiment.sources)
            sources.push_back({(top / tree.placeOf(source)).string()});
        for (const std::string& include : experiment.includeDirs) {
            const std::string place = (top / tree.placeOf(include) / "").lexically_normal().parent_path();
            if (std::ranges::any_of(files.files,
                                    [&](const std::string& file) { return liesIn(file, include); }))
                options += ' ' + quotedWord("-I" + place);
        }
    }
    std::string toml = concat("source = ", tomlText(sources.size() == 1 ? sources[0] : Value{sources}), '\n');
    if (!trimmed(options).empty())
        toml += concat("options = ", tomlText({std::string(trimmed(options))}), '\n');
    if (!experiment.compiler.empty())
        toml += concat("compiler = ", tomlText({experiment.compiler}), '\n');
    toml += experiment.defines.empty() ? "" : "\n[defines]\n";
    for (const auto& [name, value] : experiment.defines)
        toml += concat(name, " = ", tomlText(value), '\n');
    return toml;
}

} // namespace ks
