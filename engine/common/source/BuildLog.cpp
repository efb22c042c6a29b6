#include "engine/common/source/BuildLog.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxDiagnostics = 500;

/// Removes digits from the end of the text, and gives their value; 0 if there are none.
int takeLastNumber(std::string_view& text)
{
    const std::size_t first = text.find_last_not_of("0123456789") + 1;
    const auto value = text.size() - first < 10 ? parseInteger(text.substr(first)) : std::nullopt;
    if (value)
        text = text.substr(0, first);
    return static_cast<int>(value.value_or(0));
}

/// Drivers compile from a temporary file or a made-up name; anything else is a header.
bool isMainText(std::string_view file)
{
    const std::optional<FileType> type = fileTypeOf(file);
    return file.empty() || (type && type->content == FileType::Content::Source) || file.ends_with('>') ||
           file.ends_with("/input/CompileSource") || parseInteger(file);
}

/// "file:3:9" or "file(3)"
std::optional<Place> parsePlace(std::string_view text)
{
    text = trimmed(text.substr(0, text.find(" <Spelling=")));
    const bool bracketed = text.ends_with(')');
    text.remove_suffix(bracketed);
    Place place;
    place.line = takeLastNumber(text);
    if (place.line == 0 || !text.ends_with(bracketed ? '(' : ':'))
        return std::nullopt;
    text.remove_suffix(1);
    if (std::string_view rest = text; !bracketed) {
        if (const int line = takeLastNumber(rest); line > 0 && rest.ends_with(':')) {
            place = {"", line, place.line};
            text = rest.substr(0, rest.size() - 1);
        }
    }
    place.file = isMainText(text)     ? ""
                 : fileNumberIn(text) ? compiledName(*fileNumberIn(text))
                                      : std::string(text);
    return place;
}

std::optional<Diagnostic> parseLine(std::string_view line)
{
    if (line.starts_with("Cannot find symbol ")) // PoCL's linker
        return Diagnostic{Severity::Error, {}, std::string(line)};
    using Entry = std::pair<std::string_view, Severity>;
    std::size_t found = std::string_view::npos;
    Severity severity = Severity::Note;
    for (const auto& [word, meaning] : {Entry("error", Severity::Error), Entry("fatal", Severity::Error),
                                        Entry("catastrophic", Severity::Error),
                                        Entry("warning", Severity::Warning), Entry("note", Severity::Note)}) {
        for (const char* before : {"", ": ", "ptxas ", "nvlink ", "nvcc ", "; "}) {
            const std::string marker = concat(before, word);
            const std::size_t at =
                *before == 0 ? (lowered(line.substr(0, word.size())) == word ? 0 : found) : line.find(marker);
            if (at < found) {
                found = at;
                severity = meaning;
            }
        }
    }
    const std::size_t colon = found == std::string_view::npos ? found : line.find(": ", found + 1);
    if (colon == std::string_view::npos || line.starts_with(' ') || (found == 0 && colon > 16))
        return std::nullopt;
    std::string_view message = trimmed(line.substr(colon + 2));
    std::optional<Place> place = parsePlace(line.substr(0, found));
    // PoCL puts the place after the severity.
    if (const std::size_t end = message.find(": "); found == 0 && end != std::string_view::npos) {
        if ((place = parsePlace(message.substr(0, end))))
            message.remove_prefix(end + 2);
    }
    return Diagnostic{severity, place.value_or(Place()), std::string(message)};
}

/// The number that stands before `label` in the line.
std::optional<std::uint64_t> numberBefore(std::string_view line, std::string_view label)
{
    const std::size_t at = line.find(label);
    line = line.substr(0, at);
    return at == std::string_view::npos ? std::nullopt
                                        : std::optional(static_cast<std::uint64_t>(takeLastNumber(line)));
}

} // namespace

std::vector<Diagnostic> parseBuildLog(std::string_view log)
{
    std::vector<Diagnostic> diagnostics;
    for (const std::string& line : split(log, '\n')) {
        if (std::optional<Diagnostic> diagnostic = parseLine(line)) {
            if (diagnostics.size() == maxDiagnostics)
                break;
            diagnostics.push_back(std::move(*diagnostic));
        } else if (!diagnostics.empty() && diagnostics.back().place.line > 0) {
            Place& place = diagnostics.back().place;
            // NVRTC gives the column only as a caret under the line, which it indents by two.
            if (trimmed(line) == "^" && place.column == 0)
                place.column = std::max(static_cast<int>(line.find('^')) - 1, 1);
            // An error within a header's template belongs to the user's line that asked for it.
            const std::size_t of = line.rfind(" of ");
            if (!place.file.empty() && !fileNumberIn(place.file) && contains(line, "at line ") &&
                of != std::string::npos && fileNumberIn(line.substr(of))) {
                std::string_view before(line.data(), of);
                diagnostics.back().message += concat(" (in ", describe(place), ")");
                place = {compiledName(*fileNumberIn(line.substr(of))), takeLastNumber(before)};
            }
        }
    }
    return diagnostics;
}

std::string undeclaredNameIn(std::string_view message)
{
    // Clang's, PoCL's linker's, and NVIDIA's.
    for (const std::string_view before :
         {"undeclared identifier '", "unknown type name '", "implicit declaration of function '",
          "undeclared function '", "Cannot find symbol ", "identifier \""}) {
        const std::size_t at = message.find(before);
        if (at == std::string_view::npos || (before.ends_with('"') && !contains(message, "is undefined")))
            continue;
        const std::string_view rest = message.substr(at + before.size());
        return {rest.begin(), std::ranges::find_if_not(rest, isWordCharacter)};
    }
    return {};
}

std::vector<Diagnostic> located(std::vector<Diagnostic> diagnostics, const SourceFiles& source)
{
    for (Diagnostic& diagnostic : diagnostics) {
        // Compilers name other places within a message too, with the folder that the files were in.
        for (const std::string& word : contains(diagnostic.message, "kernelscope-")
                                           ? split(diagnostic.message, ' ')
                                           : std::vector<std::string>()) {
            if (const auto file = fileNumberIn(word); file && *file < source.files.size()) {
                const std::size_t start = word.find_first_not_of("(\"'"),
                                  end = word.find(compiledName(*file));
                if (end != std::string::npos)
                    diagnostic.message =
                        replaced(diagnostic.message, word.substr(start, end - start) + compiledName(*file),
                                 source.files[*file].substr(source.files[*file].rfind('/') + 1));
            }
        }
        if (diagnostic.place.file == "__nv_name_map")
            diagnostic = {diagnostic.severity, {}, "in the kernel's name: " + diagnostic.message};
        diagnostic.place = source.locate(diagnostic.place);
    }
    return diagnostics;
}

void readResources(std::string_view log, const std::string& symbol, KernelResources& resources)
{
    const std::size_t first = log.find(concat("entry function '", symbol, "'"));
    if (first == std::string_view::npos)
        return;
    for (const std::string& line :
         split(log.substr(first, log.find("entry function '", first + 1) - first), '\n')) {
        if (const auto stack = numberBefore(line, " bytes stack frame")) {
            resources.privateBytes = stack;
            resources.spillBytes = numberBefore(line, " bytes spill stores").value_or(0) +
                                   numberBefore(line, " bytes spill loads").value_or(0);
        } else if (const auto registers = numberBefore(line, " registers")) {
            resources.registers = registers;
            resources.sharedBytes = numberBefore(line, " bytes smem").value_or(0);
            return;
        }
    }
}

} // namespace ks
