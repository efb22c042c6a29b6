#include "engine/client/compile/SourceGathering.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/EmbeddedSource.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace ks {
namespace {

constexpr std::size_t maxSourceFiles = 10'000, maxInclusions = 100'000;
constexpr int compilersNestingLimit = 200;

std::string folderOf(const std::string& path)
{
    return std::filesystem::path(path).parent_path();
}

/// The name between the quotes or angle brackets at the start of the text.
std::optional<ForeignInclude> headerNameAt(std::string_view text)
{
    const bool quoted = text.starts_with('"');
    const std::size_t end = text.find(quoted ? '"' : '>', 1);
    if ((!quoted && !text.starts_with('<')) || end == std::string_view::npos || end == 1)
        return std::nullopt;
    return ForeignInclude{std::string(text.substr(1, end - 1)), quoted};
}

class Gatherer {
public:
    Gatherer(const SourceLookup& lookup, Program& program) : m_lookup(lookup), m_program(program) {}

    std::size_t addSource(const std::string& path)
    {
        const std::optional<std::size_t> file = add(path);
        if (!file)
            fail(Cause::Usage, "there is no such source file", {path});
        m_sourceFolders.push_back(folderOf(path));
        return *file;
    }

    SourceFiles finish()
    {
        for (const Token& token : tokenize(m_program.preamble))
            noteMacro(directiveOf(token));
        scanNewFiles();
        // A header that a macro names may define the macro that names the next.
        for (std::size_t known = 0; !m_computedAt.empty() && known < m_result.files.size();) {
            known = m_result.files.size();
            std::set<std::string> names = m_quotedValues;
            if (m_lookup.expandIncludes)
                std::ranges::copy(m_lookup.expandIncludes(m_program), std::inserter(names, names.end()));
            for (const Place& place : m_computedAt) {
                for (const std::string& name : names)
                    addAlias({name, true, place}, !m_quotedValues.contains(name) || contains(name, "."));
            }
            scanNewFiles();
        }
        limitInclusions();
        m_result.text = allCode(m_program);
        return std::move(m_result);
    }

private:
    std::optional<std::size_t> add(const std::string& path)
    {
        if (const auto known = m_numbers.find(path); known != m_numbers.end())
            return known->second;
        std::optional<std::string> text = m_lookup.read(path);
        if (!text)
            return m_numbers[path] = std::nullopt;
        if ((m_bytes += text->size()) > maxSourceBytes || m_result.files.size() == maxSourceFiles)
            fail(Cause::Usage, "with its includes, the source exceeds the limit of 64 MiB or 10,000 files",
                 {m_result.files.empty() ? path : m_result.files[0]});
        m_result.files.push_back(path);
        m_result.texts[path] = std::move(*text);
        return m_numbers[path] = m_result.files.size() - 1;
    }

    std::optional<std::size_t> find(const ForeignInclude& include, bool searchesProject)
    {
        std::vector<std::string> folders = m_lookup.includeDirs;
        if (include.quoted) {
            folders.insert(folders.begin(), folderOf(include.place.file));
            folders.insert(folders.end(), m_sourceFolders.begin(), m_sourceFolders.end());
        }
        const std::string name = replaced(include.name, "\\", "/");
        for (const std::string& folder : folders) {
            if (const auto file = add((std::filesystem::path(folder) / name).lexically_normal()))
                return file;
        }
        const std::string elsewhere = searchesProject && m_lookup.findElsewhere
                                          ? m_lookup.findElsewhere({name, include.quoted, include.place})
                                          : "";
        return elsewhere.empty() ? std::nullopt : add(elsewhere);
    }

    /// For a name that cannot be rewritten, because only the compiler knows where it is used.
    void addAlias(const ForeignInclude& include, bool searchesProject)
    {
        if (m_program.aliases.contains(include.name))
            return;
        if (const auto file = find(include, searchesProject))
            m_program.aliases[include.name] = *file;
    }

    void noteMacro(const Directive& directive)
    {
        const std::size_t value = directive.rest.find_first_of("\"<");
        if (directive.name != "define" || value == std::string_view::npos)
            return;
        if (const auto header = headerNameAt(directive.rest.substr(value));
            header && isPlainWord(header->name))
            m_quotedValues.insert(header->name);
    }

    void scanNewFiles()
    {
        while (m_program.files.size() < m_result.files.size()) {
            const std::string path = m_result.files[m_program.files.size()];
            m_program.files.push_back(toBytes(withNumberedIncludes(path)));
        }
    }

    /// Headers with no guard that include each other twice would keep a compiler busy for ever.
    void limitInclusions() const
    {
        std::map<std::size_t, std::size_t> level;
        for (const std::size_t source : m_program.sources)
            level[source] = 1;
        std::size_t total = 0;
        for (int depth = 0; depth < compilersNestingLimit; ++depth) {
            for (const auto& [file, times] : std::exchange(level, {})) {
                for (const std::size_t included : m_certainIncludes.at(file)) {
                    level[included] += times;
                    if ((total += times) > maxInclusions)
                        fail(Cause::Usage,
                             "headers are included more than 100,000 times; do they lack guards?",
                             {m_result.files[included]});
                }
            }
        }
    }

    std::string withNumberedIncludes(const std::string& path)
    {
        std::vector<std::size_t>& certain = m_certainIncludes.emplace_back();
        int openConditions = 0;
        const std::string text = unwrappedSource(m_result.texts.at(path));
        std::string code;
        std::size_t done = 0;
        for (const Token& token : tokenize(text)) {
            const Directive directive = directiveOf(token);
            const Place place{path, token.line};
            noteMacro(directive);
            for (std::size_t at = 0; (at = directive.rest.find("__has_include", at)) != std::string::npos;
                 ++at) {
                const std::string_view rest = directive.rest.substr(at);
                if (auto tested = headerNameAt(rest.substr(std::min(rest.find_first_of("\"<"), rest.size()))))
                    addAlias({tested->name, tested->quoted, place}, false);
            }
            if (directive.name.starts_with("if") ||
                (directive.name == "pragma" && mentions(directive.rest, "once")))
                ++openConditions;
            else if (directive.name == "endif")
                --openConditions;
            if (directive.name != "include")
                continue;
            std::optional<ForeignInclude> include = headerNameAt(directive.rest);
            if (!include) {
                m_computedAt.push_back(place);
                continue;
            }
            include->place = place;
            const std::optional<std::size_t> file = find(*include, true);
            if (!file) {
                m_result.foreignIncludes.push_back(*include);
                continue;
            }
            if (openConditions == 0)
                certain.push_back(*file);
            const auto at = static_cast<std::size_t>(directive.rest.data() - text.data());
            code += concat(text.substr(done, at - done), '"', compiledName(*file), '"');
            done = at + include->name.size() + 2;
        }
        return code + text.substr(done);
    }

    const SourceLookup& m_lookup;
    Program& m_program;
    SourceFiles m_result;
    std::map<std::string, std::optional<std::size_t>> m_numbers;
    std::vector<std::string> m_sourceFolders;
    /// For each file, those that it includes outside any #if and before any `#pragma once`.
    std::vector<std::vector<std::size_t>> m_certainIncludes;
    std::vector<Place> m_computedAt;      ///< Of each `#include MACRO`.
    std::set<std::string> m_quotedValues; ///< Of macros, on any branch: the device may choose among them.
    std::uint64_t m_bytes = 0;
};

} // namespace

SourceFiles gatherSources(const std::string& first, const std::vector<std::string>& sources,
                          const SourceLookup& lookup, Program& program)
{
    Gatherer gatherer(lookup, program);
    gatherer.addSource(first);
    for (const std::string& path : sources)
        program.sources.push_back(gatherer.addSource(path));
    return gatherer.finish();
}

} // namespace ks
