#include "engine/client/report/DeviceReport.h"

#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/report/BenchReport.h"
#include "engine/client/report/FleetReport.h"
#include "engine/client/report/HtmlPage.h"
#include "engine/client/report/SheetFormats.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <QDate>

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

/// A host, a platform or a device, as one part of a report.
struct Chapter {
    std::string id, title;
    int level = 0;
    std::vector<std::string> notes;
    Sheet sheet;
};

std::string anchor(std::size_t machine, const Device& device)
{
    return concat("device-", machine, '-', device.index);
}

std::vector<Chapter> chaptersOf(std::span<const Survey> surveys)
{
    std::vector<Chapter> chapters;
    for (std::size_t machine = 0; const Survey& survey : surveys) {
        std::vector<std::string> notes = survey.error ? std::vector{*survey.error} : missingBackends(survey);
        chapters.push_back({concat("machine-", machine), "Machine " + survey.machine, 0, notes,
                            makeSheet({subjectOf(survey)})});
        for (const Platform& platform : survey.platforms) {
            notes.assign(platform.devices.empty() || platform.error ? 1 : 0,
                         platform.error.value_or(whyEmpty(platform)));
            chapters.push_back({concat("platform-", machine, '-', platform.index),
                                concat("Platform ", platform.index, ' ', platform.name), 1, notes,
                                makeSheet({subjectOf(platform)})});
            for (const Device& device : platform.devices)
                chapters.push_back({anchor(machine, device),
                                    concat("Device ", device.id, ' ', device.name),
                                    2,
                                    {},
                                    makeSheet({subjectOf(device)})});
        }
        ++machine;
    }
    return chapters;
}

std::vector<Subject> deviceSubjects(std::span<const Survey> surveys)
{
    std::vector<Subject> subjects;
    for (const Survey& survey : surveys) {
        for (const Device* device : devicesOf(survey))
            subjects.push_back(subjectOf(*device, surveys.size() > 1 ? survey.machine : ""));
    }
    return subjects;
}

std::vector<BenchColumn> benchColumns(std::span<const Survey> surveys)
{
    std::vector<BenchColumn> columns;
    for (const Survey& survey : surveys) {
        for (const Device* device : devicesOf(survey)) {
            if (BenchResults results = resultsOf(*device); !results.empty())
                columns.push_back({subjectOf(*device, surveys.size() > 1 ? survey.machine : "").title,
                                   *device, std::move(results)});
        }
    }
    return columns;
}

std::string summaryCard(const Device& device, const std::string& link, const std::string& caption)
{
    std::string facts;
    for (const Highlight& fact : highlights(device)) {
        if (fact.key != "name")
            facts += htmlText("dt", fact.label) + htmlText("dd", fact.text);
    }
    return htmlElement("div",
                       concat("<h3><a href=\"#", link, "\">", escapeHtml(device.name), "</a></h3>",
                              htmlText("small", caption), htmlElement("dl", facts, "facts")),
                       "card") +
           '\n';
}

std::string summaryHtml(std::span<const Survey> surveys)
{
    std::string cards, problems;
    for (std::size_t machine = 0; const Survey& survey : surveys) {
        const std::string where = surveys.size() > 1 ? survey.machine + " · " : "";
        if (survey.error)
            problems += htmlText("p", where + *survey.error, "bad");
        for (const Platform& platform : survey.platforms) {
            if (platform.error)
                problems += htmlText("p", concat(where, platform.name, ": ", *platform.error), "bad");
            for (const Device& device : platform.devices)
                cards += summaryCard(device, anchor(machine, device),
                                     concat(where, device.id, " · ", platform.name));
        }
        ++machine;
    }
    return (cards.empty() ? htmlText("p", "No devices were found.") : htmlElement("div", cards, "cards")) +
           problems;
}

/// The first machine of each group.
std::vector<Survey> representatives(const Fleet& fleet, std::span<const Survey> surveys)
{
    std::vector<Survey> firsts;
    for (const std::vector<std::size_t>& group : fleet.groups)
        firsts.push_back(surveys[group[0]]);
    return firsts;
}

std::string htmlReport(std::span<const Survey> all)
{
    const bool one = all.size() == 1;
    const Fleet fleet = one ? Fleet() : surveyFleet(all);
    const std::vector<Survey> firsts = representatives(fleet, all);
    const std::span<const Survey> surveys = one ? all : firsts;
    const std::vector<Subject> devices = deviceSubjects(surveys);
    std::size_t count = 0;
    for (const Survey& survey : all)
        count += devicesOf(survey).size();
    HtmlPage page{"Devices of " + (one ? all[0].machine : counted(all.size(), "machine")),
                  counted(count, "device")};
    if (!one)
        page.sections.push_back({"fleet", "Fleet", fleetHtml(fleet, all)});
    page.searchable = true;
    for (const char* key : {"os", "cpu"}) {
        if (one && !textIn(surveys[0].host, key).empty())
            page.subtitle += " · " + textIn(surveys[0].host, key);
    }
    page.subtitle += " · written on " + QDate::currentDate().toString(Qt::ISODate).toStdString();
    page.sections.push_back({"summary", "Summary", summaryHtml(surveys)});
    if (const std::vector<BenchColumn> measured = benchColumns(surveys); !measured.empty())
        page.sections.push_back({"benchmarks", "Benchmarks", benchHtml(measured)});
    if (devices.size() > 1)
        page.sections.push_back({"side-by-side", "Side by side",
                                 R"(<input type="checkbox" class="differences" id="differences" checked>)"
                                 R"(<label for="differences">Differences only</label>)" +
                                     sheetHtml(makeSheet(devices))});
    for (const Chapter& chapter : chaptersOf(surveys)) {
        std::string html;
        for (const std::string& note : chapter.notes)
            html += htmlText("p", note, "muted");
        page.sections.push_back({chapter.id, chapter.title,
                                 html + (chapter.sheet.groups.empty() ? "" : sheetHtml(chapter.sheet)),
                                 chapter.level});
    }
    return renderHtml(page);
}

std::string markdownReport(std::span<const Survey> surveys)
{
    std::string text = surveys.size() > 1 ? fleetMarkdown(surveyFleet(surveys), surveys) : "";
    if (const std::vector<Subject> devices = deviceSubjects(surveys); devices.size() > 1) {
        Sheet summary = makeSheet(devices);
        summary.groups.resize(1);
        text += concat("# Devices\n\n", sheetMarkdown(summary), '\n');
    }
    for (const Chapter& chapter : chaptersOf(surveys)) {
        text += concat(std::string(static_cast<std::size_t>(chapter.level) + 1, '#'), ' ',
                       escapeMarkdown(chapter.title), "\n\n");
        for (const std::string& note : chapter.notes)
            text += escapeMarkdown(note) + "\n\n";
        if (!chapter.sheet.groups.empty())
            text += sheetMarkdown(chapter.sheet) + '\n';
    }
    return text;
}

std::string textReport(std::span<const Survey> surveys)
{
    std::string text = surveys.size() > 1 ? fleetText(surveyFleet(surveys), surveys) : "";
    for (const Chapter& chapter : chaptersOf(surveys)) {
        text += concat(text.empty() ? "" : "\n", "== ", cleanText(chapter.title), " ==\n");
        for (const std::string& note : chapter.notes)
            text += cleanText(note) + '\n';
        text += sheetText(chapter.sheet);
    }
    return text;
}

std::string jsonReport(std::span<const Survey> surveys)
{
    Json document = surveysToJson(surveys);
    if (surveys.size() > 1)
        document["fleet"] = fleetJson(surveyFleet(surveys), surveys);
    return jsonText(document) + '\n';
}

std::string deviceLines(const Device& device, bool isDefault)
{
    std::vector<std::string> facts = {deviceTypeTitle(device), counted(computeUnits(device), "compute unit")};
    if (clockHertz(device) > 0)
        facts.push_back(frequencyText(clockHertz(device)));
    facts.push_back(sizeText(globalMemory(device)));
    if (const auto twins = device.derived.find("same_card_as"); twins != device.derived.end())
        facts.push_back("same card as " + valueText(nullptr, *twins).human);
    std::string text = concat("  ", device.id, "  ", device.name, isDefault ? "  [default]" : "", '\n',
                              std::string(device.id.size() + 4, ' '), join(facts, ", "), '\n');
    for (const std::string& error : device.fatalErrors)
        text += concat(std::string(device.id.size() + 4, ' '), "Warning: ", cleanText(error), '\n');
    return text;
}

} // namespace

ReportFormat reportFormatOf(const std::string& path)
{
    const std::string ending = lowered(std::filesystem::path(path).extension().string());
    if (ending == ".html" || ending == ".htm")
        return ReportFormat::Html;
    if (ending == ".json")
        return ReportFormat::Json;
    if (ending == ".md")
        return ReportFormat::Markdown;
    if (ending != ".txt")
        fail(Cause::Usage, "a report's name must end in .html, .json, .md or .txt", {path});
    return ReportFormat::Text;
}

std::string deviceReport(std::span<const Survey> surveys, ReportFormat format)
{
    switch (format) {
    case ReportFormat::Html: return htmlReport(surveys);
    case ReportFormat::Json: return jsonReport(surveys);
    case ReportFormat::Markdown: return markdownReport(surveys);
    case ReportFormat::Text: break;
    }
    return textReport(surveys);
}

std::string deviceListText(std::span<const Survey> surveys)
{
    const std::optional<Choice> choice = defaultDevice(surveys);
    std::string text;
    for (const Survey& survey : surveys) {
        if (surveys.size() > 1)
            text += concat(text.empty() ? "" : "\n", "Machine ", survey.machine, '\n',
                           survey.error ? *survey.error + '\n' : "");
        for (const Platform& platform : survey.platforms) {
            const Release version = factsOf(platform.backend).apiVersion(platform.properties);
            text += concat("Platform ", platform.index, ": ", platform.name, " (",
                           factsOf(platform.backend).title, version ? " " + releaseText(version) : "", ")\n");
            if (platform.error || platform.devices.empty())
                text += concat(
                    "  ", platform.error ? "Error: " + cleanText(*platform.error) : whyEmpty(platform), '\n');
            for (const Device& device : platform.devices)
                text += deviceLines(device, choice && choice->device == &device);
        }
        for (const std::string& note : missingBackends(survey))
            text += note + '\n';
    }
    return choice ? text : text + "No devices. 'kernelscope doctor' says why.\n";
}

std::vector<Survey> narrowed(const std::vector<Survey>& surveys, const DeviceNeed& need)
{
    std::vector<Survey> kept = surveys;
    if (need.selector.empty() && need.requirement.empty())
        return kept;
    for (Survey& survey : kept)
        survey.platforms.clear();
    const Platform* last = nullptr;
    for (const Choice& choice : listDevices(surveys, need)) {
        std::vector<Platform>& platforms = kept[choice.machine].platforms;
        if (std::exchange(last, choice.platform) != choice.platform)
            platforms.emplace_back(*choice.platform).devices.clear();
        platforms.back().devices.push_back(*choice.device);
    }
    return kept;
}

std::vector<Survey> anonymised(std::vector<Survey> surveys)
{
    for (std::size_t k = 0; k < surveys.size(); ++k) {
        // A launcher's command line contains host and user names.
        if (surveys[k].error)
            surveys[k].error = "it could not be reached";
        anonymise(surveys[k], surveys.size() == 1 ? "anonymous" : concat("anonymous-", k + 1));
    }
    return surveys;
}

} // namespace ks
