#include "engine/backends/cuda/frontend/ptx/PtxCode.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/SourceFiles.h"

#include <algorithm>
#include <map>
#include <span>

namespace ks {
namespace {

/// The first whole numbers of a directive.
std::vector<int> numbersIn(std::string_view text)
{
    std::vector<int> numbers;
    for (const std::string& word : splitWords(text.substr(0, text.find_first_of(",\""))))
        numbers.push_back(static_cast<int>(parseInteger(word).value_or(0)));
    numbers.resize(3);
    return numbers;
}

std::vector<std::string_view> partsOf(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    std::size_t begin = 0;
    for (std::size_t at = 0, depth = 0; at <= text.size(); ++at) {
        if (at == text.size() || (text[at] == separator && depth == 0))
            parts.push_back(trimmed(text.substr(begin, at - begin))), begin = at + 1;
        else if (contains("([{", text.substr(at, 1)))
            ++depth;
        else if (contains(")]}", text.substr(at, 1)) && depth > 0)
            --depth;
    }
    return parts;
}

class PtxParser {
public:
    PtxParser(std::string_view text, bool ownLines) : m_text(text), m_ownLines(ownLines)
    {
        for (std::size_t at = 0; (at = text.find(".file", at)) != std::string_view::npos; ++at) {
            const std::string_view line = text.substr(at, text.find('\n', at) - at);
            if (const auto number = fileNumberIn(line))
                m_files[numbersIn(line.substr(5))[0]] = *number;
        }
    }

    PtxCode parse()
    {
        PtxCode code;
        while (skipSpace()) {
            if (rest().starts_with(".version") || rest().starts_with(".target") ||
                rest().starts_with(".address_size") || rest().starts_with(".file")) {
                const std::string_view line = takeUntil("\n");
                if (const std::size_t at = line.find("sm_"); line.starts_with(".target") && at != line.npos)
                    code.target = std::atoi(std::string(line.substr(at + 3, 3)).c_str());
                if (!line.starts_with(".file"))
                    code.preambleEnd = m_at;
                continue;
            }
            const std::string_view header = takeUntil(";{");
            const std::size_t entry = header.find(".entry"), keyword = std::min(entry, header.find(".func"));
            if (m_text[m_at - 1] != '{')
                continue;
            if (keyword == std::string_view::npos) {
                takeUntil("}");
                continue;
            }
            const std::string_view named = header.substr(keyword);
            const std::string_view name = named.substr(0, named.find('('));
            code.functions.push_back({trimmed(name.substr(std::min<std::size_t>(6, name.size()))), header,
                                      entry != std::string_view::npos, m_at - 1});
            body(code.functions.back());
            code.functions.back().end = m_at;
        }
        return code;
    }

private:
    std::string_view rest() const { return m_text.substr(m_at); }

    bool skipSpace()
    {
        for (; m_at < m_text.size();) {
            if (rest().starts_with("//"))
                takeUntil("\n");
            else if (rest().starts_with("/*"))
                m_at += std::min(rest().find("*/"), rest().size() - 2) + 2;
            else if (m_text[m_at] <= ' ')
                ++m_at;
            else
                return true;
        }
        return false;
    }

    /// Leaves out the sign that ends it.
    std::string_view takeUntil(const char* signs)
    {
        const std::string_view taken = rest().substr(0, rest().find_first_of(signs));
        m_at = std::min(m_at + taken.size() + 1, m_text.size());
        return taken;
    }

    void body(PtxFunction& function)
    {
        bool startsBlock = true;
        m_place = {};
        for (int depth = 1; depth > 0 && skipSpace();) {
            const std::string_view word = rest().substr(0, rest().find_first_of(" \t\n;:"));
            if (word.starts_with('{') || word.starts_with('}')) {
                depth += m_text[m_at++] == '{' ? 1 : -1;
            } else if (word == ".loc") {
                locate(takeUntil("\n").substr(word.size()));
            } else if (const std::string_view after = trimmed(rest().substr(word.size(), 8));
                       after.starts_with(':') && !after.starts_with("::")) {
                takeUntil(":");
                startsBlock = true;
            } else if (word.starts_with('.') || word.empty()) {
                takeUntil(";");
            } else {
                PtxInstruction& added = function.instructions.emplace_back(instruction());
                added.startsBlock = startsBlock;
                startsBlock = added.is("bra") || added.is("brx") || added.is("ret") || added.is("exit");
            }
        }
    }

    /// "1 12 5, function_name $L__info_string0, inlined_at 1 20 3"
    void locate(std::string_view text)
    {
        const std::vector<int> own = numbersIn(text);
        const std::size_t inlined = text.find("inlined_at");
        if (const auto file = m_files.find(own[0]); file != m_files.end())
            m_place = {file->second, own[1] > 0 ? own[1] : m_place.second};
        else if (inlined != std::string_view::npos)
            m_place = m_places[numbersIn(text.substr(inlined + 10))];
        m_places[own] = m_place;
    }

    PtxInstruction instruction()
    {
        m_line += static_cast<int>(std::ranges::count(m_text.substr(m_counted, m_at - m_counted), '\n'));
        m_counted = m_at;
        PtxInstruction result{.offset = m_at,
                              .file = m_ownLines ? 0 : m_place.first,
                              .line = m_ownLines ? m_line : m_place.second};
        std::string_view text = takeUntil(";");
        result.end = m_at;
        const auto takeWord = [&] {
            const std::string_view word = text.substr(0, text.find_first_of(" \t\n{["));
            text = trimmed(text.substr(word.size()));
            return word;
        };
        if (text.starts_with('@'))
            result.guard = takeWord().substr(1);
        result.opcode = partsOf(takeWord(), '.');
        result.operands = partsOf(text, ',');
        return result;
    }

    using FilePlace = std::pair<std::size_t, int>;

    std::string_view m_text;
    bool m_ownLines;
    std::size_t m_at = 0, m_counted = 0;
    int m_line = 1;
    std::map<int, std::size_t> m_files;
    FilePlace m_place;
    std::map<std::vector<int>, FilePlace> m_places; ///< By the numbers of a .loc.
};

} // namespace

bool PtxInstruction::has(std::string_view part) const
{
    return std::ranges::any_of(opcode,
                               [&](std::string_view own) { return own.substr(0, own.find("::")) == part; });
}

std::uint64_t PtxInstruction::bytes() const
{
    std::int64_t count = 1, bits = 0;
    for (std::string_view part : std::span(opcode).subspan(1)) {
        if (part.ends_with("x2"))
            part.remove_suffix(2), count *= 2;
        const auto number = parseInteger(part.substr(std::min(part.find_first_of("123456789"), part.size())));
        if (number > 0 && number <= 128 && part.size() <= 4 && contains("vbusf", part.substr(0, 1)))
            part[0] == 'v' ? count *= * number : bits = *number;
        count = std::min<std::int64_t>(count, 16);
    }
    return static_cast<std::uint64_t>(count * bits / 8);
}

PtxCode parsePtx(std::string_view text, bool ownLines)
{
    return PtxParser(text, ownLines).parse();
}

std::optional<PtxAddress> ptxAddress(std::string_view operand)
{
    if (!operand.starts_with('[') || !operand.ends_with(']'))
        return std::nullopt;
    const std::string_view inside = operand.substr(1, operand.size() - 2);
    const std::size_t plus = std::min(inside.find('+'), inside.size());
    const std::string offset(inside.substr(std::min(plus + 1, inside.size())));
    char* end = nullptr;
    const PtxAddress address{trimmed(inside.substr(0, plus)), std::strtoll(offset.c_str(), &end, 0)};
    return trimmed(end).empty() && !address.base.empty() ? std::optional(address) : std::nullopt;
}

} // namespace ks
