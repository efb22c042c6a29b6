#include "engine/client/experiment/TomlList.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <map>

namespace ks {
namespace {

/// An item with the comments that belong to it.
struct ListEntry {
    std::string above; ///< Whole lines.
    std::string text;
    std::string beside; ///< With the blanks before it.
};

/// Of what stands between two items: the comment on the first line, and the lines of comments below it.
std::pair<std::string, std::string> commentsIn(const std::string& gap)
{
    std::pair<std::string, std::string> comments;
    for (bool isFirst = true; const std::string& line : split(gap, '\n')) {
        const std::size_t mark = line.find('#');
        const std::string comment =
            mark == std::string::npos ? "" : line.substr(line.substr(0, mark).rfind(',') + 1);
        if (std::exchange(isFirst, false))
            comments.first = comment;
        else if (!comment.empty())
            comments.second += comment + '\n';
    }
    return comments;
}

/// `old` is consumed: what remains of it was not wanted.
std::vector<ListEntry> reordered(std::map<std::size_t, ListEntry>& old, const Value::List& values,
                                 const Value::List& wanted)
{
    std::multimap<std::string, std::size_t> positions;
    for (std::size_t k = 0; k < values.size(); ++k)
        positions.emplace(tomlText(values[k]), k);
    std::vector<ListEntry> entries(wanted.size());
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        const std::string text = tomlText(wanted[k]);
        if (const auto found = positions.lower_bound(text); found != positions.end() && found->first == text)
            entries[k] = old.extract(positions.extract(found).mapped()).mapped();
    }
    for (std::size_t k = 0; k < wanted.size(); ++k) {
        if (!entries[k].text.empty())
            continue;
        if (const auto replaced = old.extract(k))
            entries[k] = replaced.mapped();
        entries[k].text = tomlText(wanted[k]);
    }
    return entries;
}

} // namespace

std::string rewrittenList(const std::string& toml, const std::vector<TomlItem>& items, const TomlItem& list,
                          const Value::List& old, const Value::List& wanted)
{
    std::map<std::size_t, ListEntry> entries;
    std::vector<std::string> gaps;
    std::size_t done = list.valueBegin + 1;
    for (const TomlItem& item : items) {
        if (item.path.size() != list.path.size() + 1 || item.begin < done || item.end >= list.end)
            continue;
        gaps.push_back(toml.substr(done, item.begin - done));
        entries[gaps.size() - 1].text = toml.substr(item.begin, item.end - item.begin);
        done = item.end;
    }
    gaps.push_back(toml.substr(done, list.end - 1 - done));
    if (entries.size() != old.size())
        return tomlText({wanted});
    for (auto& [k, entry] : entries)
        entry = {commentsIn(gaps[k]).second, entry.text, commentsIn(gaps[k + 1]).first};
    const std::vector<ListEntry> ordered = reordered(entries, old, wanted);

    std::string text = "[";
    if (!contains(join(gaps, ""), "#")) {
        // With no comments to move, the items just take each other's places.
        for (std::size_t k = 0; k < ordered.size(); ++k)
            text += (k < old.size()   ? gaps[k]
                     : k == 0         ? ""
                     : old.size() > 1 ? gaps[old.size() - 1]
                                      : ", ") +
                    ordered[k].text;
        return text + (ordered.empty() ? "" : gaps.back()) + ']';
    }
    const auto indentAfter = [](const std::string& gap, const char* usual) {
        const std::size_t line = gap.rfind('\n');
        return line == std::string::npos || gap.find(',', line) != std::string::npos ? usual
                                                                                     : gap.substr(line + 1);
    };
    const std::string indent = old.empty() ? "    " : indentAfter(gaps[0], "    ");
    text += commentsIn(gaps[0]).first + '\n';
    for (const ListEntry& entry : ordered)
        text += concat(entry.above, indent, entry.text, ',', entry.beside, '\n');
    for (const auto& [k, gone] : entries)
        text += gone.above + (gone.beside.empty() ? "" : concat(indent, trimmed(gone.beside), '\n'));
    return concat(text, commentsIn(gaps.back()).second, indentAfter(gaps.back(), ""), ']');
}

} // namespace ks
