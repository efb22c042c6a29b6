#include "engine/client/report/HtmlPage.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

namespace ks {
namespace {

constexpr std::string_view style = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --surface: #fff; --text: #1b1f27; --muted: #5c6573;
  --line: #dde1e7; --accent: #1d5fd1; --bad: #b8261c; --good: #17733a; --mark: #fff6dc; }
@media screen and (prefers-color-scheme: dark) { :root { --page: #14171c; --surface: #1c2027; --text: #e4e7ec;
  --muted: #9aa3b2; --line: #303641; --accent: #7db0ff; --bad: #ff8f85; --good: #6fd394; --mark: #332d1a; } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; display: grid; grid-template-columns: 17rem minmax(0, 1fr); background: var(--page);
  color: var(--text); font: 15px/1.45 system-ui, sans-serif; }
nav { position: sticky; top: 0; height: 100vh; overflow: auto; padding: 1.5rem 1rem; background: var(--surface);
  border-right: 1px solid var(--line); }
nav a { display: block; padding: .25rem .5rem; border-radius: 6px; color: inherit; text-decoration: none;
  overflow-wrap: anywhere; }
nav a:hover { background: var(--page); }
nav .level1 { padding-left: 1.3rem; } nav .level2 { padding-left: 2.1rem; }
input[type=search] { width: 100%; margin-bottom: 1rem; padding: .45rem .6rem; font: inherit; color: inherit;
  background: var(--page); border: 1px solid var(--line); border-radius: 6px; }
main { max-width: 84rem; padding: 1.5rem 2rem 3rem; }
h1 { margin: 0; font-size: 1.6rem; } h2 { margin: 2.2rem 0 .7rem; font-size: 1.2rem; } h3 { margin: 0; font-size: 1.05rem; }
h1, h2, h3, dd { overflow-wrap: anywhere; }
a { color: var(--accent); }
code, pre { font: .8rem/1.5 ui-monospace, monospace; }
svg, img { max-width: 100%; }
.muted, small { color: var(--muted); } .bad { color: var(--bad); } .good { color: var(--good); }
small, td > code, th > code { display: block; font-weight: 400; color: var(--muted); }
.tag { margin-left: .4rem; padding: 0 .4rem; font-size: .72rem; color: var(--muted); border: 1px solid var(--line);
  border-radius: 1rem; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)); gap: 1rem; }
.card, .scroll { background: var(--surface); border: 1px solid var(--line); border-radius: 10px; }
.card { padding: 1rem 1.2rem; } .card h3 a { text-decoration: none; }
.facts { display: grid; grid-template-columns: auto 1fr; gap: .2rem 1rem; margin: .7rem 0 0; }
.facts dt { color: var(--muted); } .facts dd { margin: 0; text-align: right; font-variant-numeric: tabular-nums; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
table.sheet { table-layout: fixed; } .sheet thead th { width: 14rem; }
th, td { padding: .4rem .8rem; text-align: left; vertical-align: top; font-weight: 400; overflow-wrap: anywhere;
  border-top: 1px solid var(--line); }
thead th { border: 0; font-weight: 600; }
tr.group th { font-weight: 600; color: var(--accent); background: var(--page); }
tr.differs td { background: var(--mark); }
td ul { margin: 0; padding: 0; list-style: none; font: .8rem/1.5 ui-monospace, monospace; }
summary { cursor: pointer; }
input.differences:checked ~ .scroll .same { display: none; }
input.differences + label { display: inline-block; margin-bottom: .7rem; }
html:not(.scripted) .script-only { display: none; }
@media (max-width: 52rem) { body { display: block; } nav { position: static; height: auto; } main { padding: 1rem; } }
@media print { body { display: block; background: none; font-size: 9pt; } nav, input, label { display: none !important; }
  main { padding: 0; } tr, .card { break-inside: avoid; } h2, tr.group { break-after: avoid; }
  .scroll { overflow: visible; border: 0; } .sheet thead th { width: auto; } code, td ul { font-size: 7pt; } }
)css";

constexpr std::string_view script = R"js(
document.documentElement.classList.add('scripted');
const box = document.getElementById('search');
box.addEventListener('input', () => {
  const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const body of document.querySelectorAll('tbody')) {
    const group = body.querySelector('tr.group')?.textContent ?? '';
    const rows = [...body.querySelectorAll('tr:not(.group)')];
    for (const row of rows) {
      const text = (group + ' ' + row.textContent).toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
      for (const list of row.querySelectorAll('details'))
        list.open = words.some(word => list.textContent.toLowerCase().includes(word));
    }
    body.hidden = rows.every(row => row.hidden);
  }
  const sections = [...document.querySelectorAll('section')];
  for (const section of sections)
    section.hidden = words.length > 0 && !section.querySelector('tbody:not([hidden])');
  document.getElementById('no-match').hidden = sections.some(section => !section.hidden);
});
addEventListener('beforeprint', () => document.querySelectorAll('details').forEach(list => list.open = true));
)js";

// Nothing is fetched, even if markup were to slip through.
constexpr std::string_view head = R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)html";

std::string contents(const HtmlPage& page)
{
    std::string html = "<nav aria-label=\"Contents\">\n";
    if (page.searchable)
        html +=
            R"(<input id="search" class="script-only" type="search" placeholder="Search" aria-label="Search">)";
    for (const HtmlSection& section : page.sections)
        html += concat("<a class=\"level", section.level, "\" href=\"#", escapeHtml(section.id), "\">",
                       escapeHtml(section.title), "</a>\n");
    return html + "</nav>\n";
}

} // namespace

std::string escapeHtml(std::string_view text)
{
    std::string html;
    for (const char c : text) {
        switch (c) {
        case '&': html += "&amp;"; break;
        case '<': html += "&lt;"; break;
        case '>': html += "&gt;"; break;
        case '"': html += "&quot;"; break;
        case '\'': html += "&#39;"; break;
        default: html += c;
        }
    }
    return html;
}

std::string htmlText(std::string_view name, std::string_view text, std::string_view classes)
{
    return htmlElement(name, escapeHtml(text), classes);
}

std::string htmlElement(std::string_view name, std::string_view html, std::string_view classes)
{
    return concat('<', name, classes.empty() ? "" : concat(" class=\"", classes, '"'), '>', html, "</", name,
                  '>');
}

std::string htmlTable(const std::vector<std::string>& headings,
                      const std::vector<std::vector<std::string>>& rows)
{
    const auto line = [](std::string_view name, const std::vector<std::string>& cells) {
        std::string html;
        for (const std::string& cell : cells)
            html += htmlText(name, cell);
        return htmlElement("tr", html) + '\n';
    };
    std::string body;
    for (const std::vector<std::string>& row : rows)
        body += line("td", row);
    return htmlElement(
        "div", htmlElement("table", htmlElement("thead", line("th", headings)) + htmlElement("tbody", body)),
        "scroll");
}

std::string renderHtml(const HtmlPage& page)
{
    std::string html = concat(head, htmlText("title", page.title), '\n', htmlElement("style", style),
                              "\n</head>\n<body>\n", contents(page), "<main>\n", htmlText("h1", page.title),
                              htmlText("div", page.subtitle, "muted"));
    for (const HtmlSection& section : page.sections)
        html += concat("\n<section id=\"", escapeHtml(section.id), "\">", htmlText("h2", section.title), '\n',
                       section.html, "</section>");
    if (page.searchable)
        html += "\n<p id=\"no-match\" hidden>Nothing matches the search.</p>";
    return concat(html, '\n', htmlText("p", concat("Made by Kernelscope ", productVersion()), "muted"),
                  "\n</main>\n", page.searchable ? htmlElement("script", script) : "",
                  "\n</body>\n</html>\n");
}

} // namespace ks
