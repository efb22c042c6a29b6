#include "engine/client/catalog/Sheet.h"

#include "engine/client/catalog/Features.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

constexpr const char* dash = "–";

SheetCell cellOf(const Subject& subject, const std::string& key, const Property* property)
{
    SheetCell cell;
    if (const auto value = subject.values.find(key); value != subject.values.end()) {
        static_cast<ValueText&>(cell) = valueText(property, *value);
        cell.value = *value;
    }
    if (const auto error = subject.errors.find(key); error != subject.errors.end())
        cell.error = cleanText(error->second);
    if (cell.error.empty())
        cell.message = cell.value.is_null() ? dash : cell.human;
    else
        cell.message = concat(cell.value.is_null() ? "error" : cell.human, ": ",
                              replaced(cell.error, "the driver answered CL_", "CL_"));
    return cell;
}

/// Lists of names are equal in any order, text whatever pads it, and errors however they are worded.
bool isSame(const SheetCell& a, const SheetCell& b)
{
    if (a.error.empty() != b.error.empty())
        return false;
    if (!a.items.empty())
        return std::set(a.items.begin(), a.items.end()) == std::set(b.items.begin(), b.items.end());
    return a.value.is_string() ? a.human == b.human : a.value == b.value;
}

void addRow(Sheet& sheet, std::string_view group, SheetRow row)
{
    row.differs = !isMomentary(row.key) && !std::ranges::all_of(row.cells, [&](const SheetCell& cell) {
        return isSame(cell, row.cells.front());
    });
    if (sheet.groups.empty() || sheet.groups.back().title != group)
        sheet.groups.push_back({std::string(group)});
    sheet.groups.back().rows.push_back(std::move(row));
}

void addSummary(Sheet& sheet, const std::vector<Subject>& subjects)
{
    std::set<std::string> done;
    for (const Subject& source : subjects) {
        for (const Highlight& highlight : source.summary) {
            // Derived values have rows of their own.
            if (findProperty(highlight.key) || !done.insert(highlight.key).second)
                continue;
            SheetRow row{highlight.key, highlight.label};
            for (const Subject& subject : subjects) {
                const auto own = std::ranges::find(subject.summary, highlight.key, &Highlight::key);
                const Json values =
                    own == subject.summary.end() ? Json::object() : Json{{own->key, own->text}};
                row.cells.push_back(cellOf({.values = values}, highlight.key, nullptr));
            }
            addRow(sheet, "Summary", std::move(row));
        }
    }
}

/// Two measurements are never quite equal, so only a gap beyond noise counts as a difference.
void addMeasured(Sheet& sheet, const std::vector<Subject>& subjects)
{
    constexpr double noise = 1.05;
    SheetGroup group{"Measured"};
    for (const Benchmark& benchmark : benchmarks()) {
        SheetRow row{concat("bench:", benchmark.name), std::string(benchmark.title),
                     std::string(benchmark.meaning)};
        std::vector<double> values;
        for (const Subject& subject : subjects) {
            SheetCell& cell = row.cells.emplace_back();
            cell.message = dash;
            if (const BenchResult* result = findResult(subject.measured, benchmark.name);
                result && result->ok()) {
                cell.message = cell.human = figureText(benchmark, result->value);
                cell.value = values.emplace_back(result->value);
            }
        }
        if (values.empty())
            continue;
        row.differs = std::ranges::max(values) > noise * std::ranges::min(values);
        group.rows.push_back(std::move(row));
    }
    const auto theoreticalPeak =
        std::ranges::find(sheet.groups, groupTitle(PropertyGroup::TheoreticalPeak), &SheetGroup::title);
    if (!group.rows.empty())
        sheet.groups.insert(theoreticalPeak == sheet.groups.end() ? theoreticalPeak : theoreticalPeak + 1,
                            std::move(group));
}

void keepItems(SheetRow& row, const std::function<bool(const std::string&)>& keep)
{
    for (SheetCell& cell : row.cells) {
        if (std::erase_if(cell.items, std::not_fn(keep)) == 0)
            continue;
        cell.message = cell.human = cell.items.empty() ? dash : join(cell.items, ", ");
        cell.raw.clear();
    }
}

void dropCommonItems(SheetRow& row)
{
    std::map<std::string, std::size_t> holders;
    for (const SheetCell& cell : row.cells) {
        for (const std::string& item : std::set(cell.items.begin(), cell.items.end()))
            ++holders[item];
    }
    keepItems(row, [&](const std::string& item) { return holders[item] < row.cells.size(); });
}

bool hasAll(const std::string& text, const std::vector<std::string>& words)
{
    const std::string lower = lowered(text);
    return std::ranges::all_of(words, [&](const std::string& word) { return contains(lower, word); });
}

/// A list that matches only by some of its items is cut down to those.
bool search(SheetRow& row, const std::string& group, const std::vector<std::string>& words)
{
    const std::string heading = concat(group, ' ', row.label, ' ', row.key, ' ', row.meaning, ' ');
    if (hasAll(heading, words))
        return true;
    std::string text = heading;
    bool inItem = false;
    const auto matches = [&](const std::string& item) { return hasAll(heading + item, words); };
    for (const SheetCell& cell : row.cells) {
        text += concat(cell.message, ' ', cell.raw, ' ');
        inItem = inItem || std::ranges::any_of(cell.items, matches);
    }
    if (inItem)
        keepItems(row, matches);
    return hasAll(text, words);
}

} // namespace

std::vector<Highlight> highlights(const Device& device)
{
    const auto known = [](auto amount, const std::string& text) { return amount > 0 ? text : "unknown"; };
    const Release api = factsOf(device).apiVersion(device.properties);
    const std::vector<std::uint64_t> extent = maxGroupExtent(device);
    std::vector<Highlight> facts = {
        {"name", "Name", device.name},
        {"backend", "Back end", concat(factsOf(device).title, api ? " " + releaseText(api) : "")},
        {"type", "Type", deviceTypeTitle(device)},
        {"compute_units", "Compute units", known(computeUnits(device), concat(computeUnits(device)))},
        {"clock", "Clock", known(clockHertz(device), frequencyText(clockHertz(device)))},
        {"memory", "Memory", known(globalMemory(device), sizeText(globalMemory(device)))},
        {"local_memory", "Local memory", known(localMemory(device), sizeText(localMemory(device)))},
        {"group_size", "Work-group size", known(maxGroupSize(device), concat(maxGroupSize(device)))},
        {"group_extent", "Work-group extent", known(extent.size(), join(extent, " × "))}};
    for (const char* key : {"architecture", "fp32_flops", "memory_bandwidth"}) {
        const Property* property = findProperty(key);
        if (const auto value = device.derived.find(key); value != device.derived.end() && *value != "unknown")
            facts.push_back({key, std::string(property->label), valueText(property, *value).human});
    }
    std::array<std::vector<std::string>, 2> features;
    for (const Feature& feature : commonFeatures(device))
        features[feature.present].push_back(feature.title);
    for (const auto& [key, label, titles] :
         {std::tuple("has", "Has", features[1]), {"lacks", "Lacks", features[0]}}) {
        if (!titles.empty())
            facts.push_back({key, label, join(titles, ", ")});
    }
    return facts;
}

Subject subjectOf(const Survey& survey)
{
    return {survey.machine, survey.host, survey.hostErrors};
}

Subject subjectOf(const Platform& platform)
{
    return {platform.name, platform.properties, platform.errors};
}

Subject subjectOf(const Device& device, const std::string& machine)
{
    Subject subject{concat(device.id, ' ', device.name, machine.empty() ? "" : concat(" (", machine, ')')),
                    device.properties, device.errors, highlights(device), resultsOf(device)};
    if (subject.values.is_object() && device.derived.is_object()) {
        subject.values.update(device.derived);
        subject.values.erase(benchmarksKey);
    }
    return subject;
}

Sheet makeSheet(const std::vector<Subject>& subjects)
{
    Sheet sheet;
    std::set<std::string, std::less<>> keys;
    for (const Subject& subject : subjects) {
        sheet.columns.push_back(cleanText(subject.title));
        for (const auto& item : subject.values.items())
            keys.insert(item.key());
        for (const auto& [key, error] : subject.errors)
            keys.insert(key);
    }
    const auto add = [&](SheetRow row, const Property* property) {
        for (const Subject& subject : subjects)
            row.cells.push_back(cellOf(subject, row.key, property));
        addRow(sheet, groupTitle(property ? property->group : PropertyGroup::Other), std::move(row));
    };
    if (subjects.size() > 1)
        addSummary(sheet, subjects);
    for (const Property* property : allProperties()) {
        const std::string key(property->key);
        if (keys.erase(key) > 0)
            add({key, std::string(property->label), std::string(property->meaning),
                 property->group == PropertyGroup::TheoreticalPeak},
                property);
    }
    for (const std::string& key : keys)
        add({key, cleanText(key)}, nullptr);
    addMeasured(sheet, subjects);
    std::ranges::stable_partition(sheet.groups, [](const SheetGroup& group) {
        return std::ranges::any_of(group.rows, [](const SheetRow& row) {
            return std::ranges::count(row.cells, "unknown", &SheetCell::message) < std::ssize(row.cells);
        });
    });
    return sheet;
}

Sheet filtered(Sheet sheet, const SheetFilter& filter)
{
    std::vector<std::string> words = split(lowered(filter.search), ' ');
    std::erase(words, "");
    const bool differences = filter.differencesOnly && sheet.columns.size() > 1;
    for (SheetGroup& group : sheet.groups) {
        std::vector<SheetRow> kept;
        for (SheetRow& row : group.rows) {
            if (differences && !row.differs)
                continue;
            if (differences)
                dropCommonItems(row);
            if (words.empty() || search(row, group.title, words))
                kept.push_back(std::move(row));
        }
        group.rows = std::move(kept);
    }
    std::erase_if(sheet.groups, [](const SheetGroup& group) { return group.rows.empty(); });
    return sheet;
}

} // namespace ks
