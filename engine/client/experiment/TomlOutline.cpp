#include "engine/client/experiment/TomlOutline.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <map>

namespace ks {
namespace {

class Outliner {
public:
    Outliner(std::string_view text, const std::string& file) : m_text(text), m_file(file) {}

    std::vector<TomlItem> outline()
    {
        KeyPath section;
        for (skipLines(); m_at < m_text.size(); skipLines()) {
            if (!(peek() == '[' ? header(section) : pair(section, TomlItem::Kind::Line)))
                break;
        }
        return std::move(m_items);
    }

private:
    char peek() const { return m_at < m_text.size() ? m_text[m_at] : '\0'; }
    void skipAll(std::string_view set)
    {
        m_at = std::min(m_text.find_first_not_of(set, m_at), m_text.size());
    }
    void skipTo(std::string_view set) { m_at = std::min(m_text.find_first_of(set, m_at), m_text.size()); }

    bool take(std::string_view word)
    {
        const bool there = m_text.substr(m_at).starts_with(word);
        m_at += there ? word.size() : 0;
        return there;
    }

    void skipLines()
    {
        for (skipAll(" \t\r\n"); peek() == '#'; skipAll(" \t\r\n"))
            skipTo("\n");
    }

    [[noreturn]] void refuse(const std::string& message) const
    {
        fail(Cause::Usage, message,
             {m_file, static_cast<int>(std::ranges::count(m_text.substr(0, m_at), '\n')) + 1});
    }

    void extend(KeyPath& path, std::string key) const
    {
        if (path.size() == maxTomlNesting)
            refuse(concat("values nest deeper than the limit of ", maxTomlNesting));
        path.push_back(std::move(key));
    }

    bool quoted()
    {
        const char quote = peek();
        const std::string triple(3, quote);
        const bool manyLines = take(triple);
        for (m_at += !manyLines; m_at < m_text.size(); ++m_at) {
            if (take(std::string_view(triple).substr(manyLines ? 0 : 2))) {
                if (manyLines)
                    skipAll(triple);
                return true;
            }
            m_at += quote == '"' && peek() == '\\' && m_at + 1 < m_text.size();
        }
        return false;
    }

    bool keys(KeyPath& path)
    {
        do {
            skipAll(" \t");
            const std::size_t begin = m_at;
            if (peek() == '"' || peek() == '\'') {
                if (!quoted())
                    return false;
                extend(path, std::string(m_text.substr(begin + 1, m_at - begin - 2)));
            } else {
                skipAll("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
                if (m_at == begin)
                    return false;
                extend(path, std::string(m_text.substr(begin, m_at - begin)));
            }
            skipAll(" \t");
        } while (take("."));
        return true;
    }

    bool header(KeyPath& section)
    {
        const std::size_t begin = m_at;
        const bool repeated = take("[[") || !take("[");
        KeyPath spelt;
        if (!keys(spelt))
            refuse("a header needs a name, as in [args] or [[launch]]");
        section.clear();
        for (const std::string& key : spelt) {
            extend(section, key);
            if (repeated && &key == &spelt.back())
                ++m_repeats[section];
            if (const auto found = m_repeats.find(section); found != m_repeats.end())
                extend(section, std::to_string(found->second - 1));
        }
        if (!take(repeated ? "]]" : "]"))
            return false;
        m_items.push_back({TomlItem::Kind::Section, section, section.size(), begin, begin, m_at});
        return true;
    }

    bool pair(const KeyPath& parent, TomlItem::Kind kind)
    {
        TomlItem item{kind, parent, 0, m_at};
        if (!keys(item.path) || !take("="))
            return false;
        item.ownKeys = item.path.size() - parent.size();
        skipAll(" \t");
        return value(item);
    }

    bool value(const TomlItem& item)
    {
        const std::size_t index = m_items.size();
        m_items.push_back(item);
        m_items[index].valueBegin = m_at;
        const bool whole = take("[")                         ? members(item.path, "]")
                           : take("{")                       ? members(item.path, "}")
                           : peek() == '"' || peek() == '\'' ? quoted()
                                                             : bare();
        m_items[index].end = m_at;
        return whole;
    }

    bool bare()
    {
        const std::size_t begin = m_at;
        skipTo(",]}#\n");
        m_at = begin + trimmed(m_text.substr(begin, m_at - begin)).size();
        return m_at > begin;
    }

    bool members(const KeyPath& parent, std::string_view close)
    {
        for (std::size_t index = 0;; ++index) {
            skipLines();
            if (take(close))
                return true;
            TomlItem item{TomlItem::Kind::Member, parent, 1, m_at};
            extend(item.path, std::to_string(index));
            if (!(close == "]" ? value(item) : pair(parent, item.kind)))
                return false;
            skipLines();
            if (!take(","))
                return take(close);
        }
    }

    std::string_view m_text;
    const std::string& m_file;
    std::size_t m_at = 0;
    std::map<KeyPath, std::size_t> m_repeats; ///< How often each [[header]] has come.
    std::vector<TomlItem> m_items;
};

} // namespace

std::vector<TomlItem> outlineToml(std::string_view text, const std::string& file)
{
    return Outliner(text, file).outline();
}

} // namespace ks
