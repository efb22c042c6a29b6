#include "engine/client/report/FleetReport.h"

#include "engine/client/report/HtmlPage.h"
#include "engine/client/report/SheetFormats.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"

#include <set>

namespace ks {
namespace {

std::string fleetVerdict(const Fleet& fleet, std::size_t machines)
{
    std::set<std::size_t> odd;
    for (const Oddity& oddity : fleet.oddities)
        odd.insert(oddity.machine);
    if (odd.empty() && fleet.groups.size() == 1)
        return concat("All ", machines, " machines are identical.");
    return concat(counted(machines, "machine"), " in ", counted(fleet.groups.size(), "group"), "; ",
                  odd.empty() ? "none" : concat(odd.size()), odd.size() > 1 ? " stand" : " stands", " out.");
}

std::string groupHeading(const Fleet& fleet, std::size_t group)
{
    const std::size_t size = fleet.groups[group].size();
    return concat("Group ", group + 1, ": ", size == 1 ? "1 machine" : concat(size, " identical machines"));
}

std::string memberNames(const std::vector<std::size_t>& group, std::span<const Survey> surveys)
{
    std::vector<std::string> names;
    for (const std::size_t machine : group)
        names.push_back(surveys[machine].machine);
    return join(names, ", ");
}

std::string fleetLines(const Fleet& fleet, std::span<const Survey> surveys,
                       std::string (*escape)(std::string_view))
{
    std::string text = fleetVerdict(fleet, surveys.size()) + "\n\n";
    for (const Oddity& oddity : fleet.oddities)
        text += concat("- ", escape(concat(surveys[oddity.machine].machine, ": ", oddity.message)), '\n');
    text += fleet.oddities.empty() ? "" : "\n";
    for (std::size_t k = 0; k < fleet.groups.size(); ++k)
        text +=
            concat("- ", groupHeading(fleet, k), " with ", escape(inventoryText(surveys[fleet.groups[k][0]])),
                   ": ", escape(memberNames(fleet.groups[k], surveys)), '\n');
    return text;
}

} // namespace

std::string fleetHtml(const Fleet& fleet, std::span<const Survey> surveys)
{
    std::vector<std::vector<std::string>> rows;
    for (const Oddity& oddity : fleet.oddities)
        rows.push_back({surveys[oddity.machine].machine, oddity.message});
    std::string cards;
    for (std::size_t k = 0; k < fleet.groups.size(); ++k) {
        const std::vector<std::size_t>& group = fleet.groups[k];
        cards += htmlElement("div",
                             concat("<h3><a href=\"#machine-", k, "\">", groupHeading(fleet, k), "</a></h3>",
                                    htmlText("p", inventoryText(surveys[group[0]])),
                                    htmlText("small", memberNames(group, surveys))),
                             "card");
    }
    return concat(htmlText("p", fleetVerdict(fleet, surveys.size()), rows.empty() ? "good" : "bad"),
                  rows.empty() ? "" : htmlTable({"Machine", "What stands out"}, rows) + "<br>",
                  htmlElement("div", cards, "cards"),
                  htmlText("p", "Below, the first machine of each group stands for all of it.", "muted"));
}

std::string fleetMarkdown(const Fleet& fleet, std::span<const Survey> surveys)
{
    return concat("# Fleet\n\n", fleetLines(fleet, surveys, escapeMarkdown), '\n');
}

std::string fleetText(const Fleet& fleet, std::span<const Survey> surveys)
{
    return "== Fleet ==\n" + fleetLines(fleet, surveys, cleanText);
}

Json fleetJson(const Fleet& fleet, std::span<const Survey> surveys)
{
    Json json = {{"groups", Json::array()}, {"odd", Json::array()}};
    for (const std::vector<std::size_t>& group : fleet.groups)
        json["groups"].push_back({{"machines", group}, {"devices", inventoryText(surveys[group[0]])}});
    for (const Oddity& oddity : fleet.oddities)
        json["odd"].push_back({{"machine", oddity.machine},
                               {"name", surveys[oddity.machine].machine},
                               {"kind", oddity.kind},
                               {"message", oddity.message}});
    return json;
}

} // namespace ks
