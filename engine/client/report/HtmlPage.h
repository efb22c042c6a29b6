// The shell of every HTML report: one file that works offline, in light and dark, and without scripts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// Safe between tags and in a quoted attribute.
std::string escapeHtml(std::string_view text);

/// `<name class="…">text</name>`, with the text escaped.
std::string htmlText(std::string_view name, std::string_view text, std::string_view classes = {});
/// The same around content that is HTML already.
std::string htmlElement(std::string_view name, std::string_view html, std::string_view classes = {});
/// Headings and cells are plain text.
std::string htmlTable(const std::vector<std::string>& headings,
                      const std::vector<std::vector<std::string>>& rows);

struct HtmlSection {
    std::string id; ///< Letters, digits and hyphens.
    std::string title;
    std::string html;
    int level = 0; ///< How far it is indented in the contents.
};

struct HtmlPage {
    std::string title, subtitle;
    std::vector<HtmlSection> sections;
    bool searchable = false; ///< Adds a box that hides the table rows that do not match.
};

/// Classes that sections may use: cards, card, facts, scroll, muted, good, bad, tag, script-only.
std::string renderHtml(const HtmlPage& page);

} // namespace ks
