#include "engine/client/catalog/ClinfoImport.h"

#include "engine/client/catalog/ClinfoText.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>
#include <charconv>

namespace ks {
namespace {

/// Text that is no number stays text.
Json number(std::string_view text)
{
    const bool hex = text.starts_with("0x");
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
    if (error == std::errc() && end == text.data() + text.size())
        return value;
    const std::optional<std::int64_t> negative = parseInteger(text);
    return negative ? Json(*negative) : Json(text);
}

/// "OpenCL C:0x400000 OpenCL C:0x401000": a name may hold spaces.
Json nameVersions(std::string_view text)
{
    Json items = Json::array();
    for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':')) {
        const std::size_t end = std::min(text.find(' ', colon), text.size());
        items.push_back({{"name", trimmed(text.substr(0, colon))},
                         {"version", number(text.substr(colon + 1, end - colon - 1))}});
        text.remove_prefix(end);
    }
    return items;
}

/// clinfo names some fields' bits from the highest down, and gives the number of a bit that is newer than
/// itself.
Json byBit(const Property& property, const Json& words)
{
    auto names = words.get<std::vector<std::string>>();
    for (std::string& name : names) {
        for (const NamedConstant& constant : property.constants)
            name = number(name) == Json(constant.value) ? constant.name : name;
    }
    std::ranges::stable_sort(names, {}, [&](std::string_view name) {
        return std::ranges::find(property.constants, name, &NamedConstant::name);
    });
    return names;
}

Json valueOf(const Property* property, const std::string& text)
{
    const std::string_view bare = trimmed(text);
    switch (property ? property->form : PropertyForm::Special) {
    case PropertyForm::Text:
    case PropertyForm::Uuid:
    case PropertyForm::Luid:
    case PropertyForm::Choice:
    case PropertyForm::QueueFamilies:
    case PropertyForm::BoolSet: return text;
    case PropertyForm::BitField: return byBit(*property, wordsOf(replaced(text, "|", " ")));
    case PropertyForm::Words:
    case PropertyForm::Choices:
    case PropertyForm::WideChoices: return wordsOf(replaced(text, "|", " "));
    case PropertyForm::NameVersions: return nameVersions(bare);
    case PropertyForm::PciBus:
    case PropertyForm::AmdTopology: return replaced(std::string(bare), "PCI-E, ", "");
    case PropertyForm::Sizes:
    case PropertyForm::UInts: {
        Json items = wordsOf(bare);
        for (Json& item : items)
            item = number(item.get<std::string>());
        return items;
    }
    default: break;
    }
    if (bare == "CL_TRUE" || bare == "CL_FALSE")
        return bare == "CL_TRUE";
    return property && property->key.starts_with("CL_ICDL_") ? Json(bare) : number(bare);
}

/// Debian 13's clinfo runs the names of these bits together.
bool isGarbled(std::string_view text)
{
    return contains(text, "_EXTCL_UNKNOWN_FP_ATOMIC_BIT");
}

void record(Json& properties, std::map<std::string, std::string>& errors, const std::string& key,
            const std::string& text, const Place& place)
{
    if (properties.size() + errors.size() >= maxProperties)
        fail(Cause::Usage, concat("more than ", maxProperties, " properties for one device"), place);
    // "<printDeviceInfo:105: get number of CL_X : error -30>"
    const std::string_view bare = trimmed(text);
    if (bare.starts_with('<') && bare.ends_with('>') && contains(bare, ": error "))
        errors[key] = concat("the driver answered ",
                             bare.substr(bare.rfind("error "), bare.size() - 1 - bare.rfind("error ")));
    else if (isGarbled(bare))
        errors[key] = "this version of clinfo garbles the value";
    else
        properties[key] = valueOf(findProperty(key), cleanText(text));
}

template <class T>
T& append(std::vector<T>& list, const Place& place)
{
    if (list.size() >= maxDevices)
        fail(Cause::Usage, concat("more than ", maxDevices, " platforms or devices"), place);
    return list.emplace_back();
}

Survey finish(Survey survey)
{
    for (int index = 0; Platform & platform : survey.platforms) {
        platform.name = trimmed(textIn(platform.properties, "CL_PLATFORM_NAME"));
        for (int position = 0; Device & device : platform.devices) {
            device.name = trimmed(textIn(device.properties, "CL_DEVICE_NAME"));
            device.type = openClDeviceType(device.properties);
            device.address = {{}, index, position++};
        }
        ++index;
    }
    numberPlatforms(survey);
    deriveValues(survey);
    return survey;
}

/// clinfo prints all platforms first. Then each starts a section, "[NV/*]", with its devices, "[NV/0]".
class RawReader {
public:
    void take(const std::string& tag, const std::string& key, const std::string& value, const Place& place)
    {
        if (key.starts_with("CL_ICDL_")) {
            record(survey.host, survey.hostErrors, key, value, place);
        } else if (tag.empty() && key.starts_with("CL_PLATFORM_")) {
            if (key == "CL_PLATFORM_NAME" || survey.platforms.empty())
                append(survey.platforms, place);
            record(survey.platforms.back().properties, survey.platforms.back().errors, key, value, place);
        } else if (tag.ends_with("/*")) {
            if (key == "CL_PLATFORM_NAME" && ++m_sections > survey.platforms.size())
                record(append(survey.platforms, place).properties, survey.hostErrors, key, value, place);
            else if (key == "#DEVICES")
                m_announced += static_cast<std::size_t>(parseInteger(trimmed(value)).value_or(0));
            m_deviceTag.clear();
        } else if (!tag.empty() && key.starts_with("CL_")) {
            // With -d, or in an excerpt, a device comes without its platform.
            m_sections = std::max<std::size_t>(m_sections, 1);
            while (survey.platforms.size() < m_sections)
                append(survey.platforms, place);
            std::vector<Device>& devices = survey.platforms[m_sections - 1].devices;
            if (std::exchange(m_deviceTag, tag) != tag)
                append(devices, place);
            record(devices.back().properties, devices.back().errors, key, value, place);
        }
    }

    bool isWhole() const
    {
        return m_sections >= survey.platforms.size() && devicesOf(survey).size() >= m_announced;
    }

    Survey survey;

private:
    std::size_t m_sections = 0, m_announced = 0;
    std::string m_deviceTag;
};

/// Output that was copied from a terminal or a web page has colour codes and no-break spaces.
std::string undecorated(std::string_view text)
{
    std::string plain;
    for (std::size_t at = text.find("\x1b["); at != std::string_view::npos; at = text.find("\x1b[")) {
        plain += text.substr(0, at);
        text.remove_prefix(std::min(text.find_first_not_of("0123456789;", at + 2), text.size() - 1) + 1);
    }
    return replaced(concat(plain, text), "\u00A0", " ");
}

/// The value of each bit that is set.
std::string bitsText(std::uint64_t bits)
{
    std::vector<std::uint64_t> values;
    for (; bits != 0; bits &= bits - 1)
        values.push_back(bits & ~(bits - 1));
    return join(values, " ");
}

/// The way that --raw spells what --json gives as a value.
std::string clinfoText(const Json& value)
{
    if (value.is_string())
        return value.get<std::string>();
    if (value.is_boolean())
        return value.get<bool>() ? "CL_TRUE" : "CL_FALSE";
    if (!value.is_structured())
        return jsonText(value, -1);
    std::vector<std::string> parts;
    for (const auto& [key, item] : value.items()) {
        if (value.is_array())
            parts.push_back(clinfoText(item));
        else if (item.is_array() && value.value("raw", Json()).is_number_unsigned() &&
                 isGarbled(clinfoText(item)))
            return bitsText(value["raw"].get<std::uint64_t>());
        else if (item.is_array() || (trimmed(key) == "raw" && value.contains("version")))
            return clinfoText(item);
        else if (item.is_object())
            parts.push_back(concat(key.substr(0, key.rfind('#')), ':', clinfoText(item)));
        else
            parts.push_back(concat(key, '=', clinfoText(item)));
    }
    return join(parts, " ");
}

/// clinfo repeats a key for each version of one name, and a JSON parser would keep only the last.
std::string numberRepeatedKeys(std::string_view text)
{
    std::string result;
    for (std::size_t end = text.find("\" : { \"raw\""); end != std::string_view::npos;
         end = text.find("\" : { \"raw\"")) {
        const std::string_view before = text.substr(0, end);
        result += before;
        if (!before.substr(before.rfind('"') + 1).starts_with("CL_"))
            result += concat('#', result.size());
        result += '"';
        text.remove_prefix(end + 1);
    }
    return concat(result, text);
}

void recordAll(const Json& object, Json& properties, std::map<std::string, std::string>& errors,
               const Place& place)
{
    if (!object.is_object())
        fail(Cause::Usage, "must hold objects of properties", place);
    for (const auto& [key, value] : object.items()) {
        if (key.starts_with("CL_"))
            record(properties, errors, key, clinfoText(value), place);
    }
}

} // namespace

Survey parseClinfoRaw(std::string_view text, const std::string& file)
{
    RawReader reader;
    Place place{file};
    for (const std::string& line : split(undecorated(text), '\n')) {
        ++place.line;
        std::string_view rest = line;
        const auto skipBlanks = [&] {
            rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
        };
        std::string tag;
        rest.remove_prefix(std::min(rest.find_first_not_of("> \t"), rest.size()));
        if (rest.starts_with('[') && contains(rest, "]")) {
            tag = rest.substr(1, rest.find(']') - 1);
            rest.remove_prefix(tag.size() + 2);
            skipBlanks();
        }
        const std::string key(rest.substr(0, rest.find_first_of(" \t")));
        rest.remove_prefix(key.size());
        skipBlanks();
        reader.take(tag, key, std::string(rest), place);
    }
    if (!reader.isWhole())
        fail(Cause::Usage, "the output of clinfo ends before all its devices are described", place);
    return finish(std::move(reader.survey));
}

std::optional<Survey> parseClinfoText(std::string_view text, const std::string& file)
{
    const std::string raw = rawFromPlainClinfo(undecorated(text));
    return raw.empty() ? std::nullopt : std::optional(parseClinfoRaw(raw, file));
}

Survey parseClinfoJson(std::string_view text, const std::string& file)
{
    const std::string numbered = numberRepeatedKeys(text);
    Json document = parseJson(Json::accept(numbered) ? numbered : repairedClinfoJson(numbered), file);
    const Place platforms{.file = file, .key = "platforms"}, devices{.file = file, .key = "devices"};
    Survey survey;
    for (const Json& entry : document["platforms"]) {
        Platform& platform = append(survey.platforms, platforms);
        recordAll(entry, platform.properties, platform.errors, platforms);
    }
    for (std::size_t index = 0; const Json& entry : document["devices"]) {
        if (index >= survey.platforms.size())
            fail(Cause::Usage, "has more entries than there are platforms", devices);
        Platform& platform = survey.platforms[index++];
        for (const Json& online : entry.contains("online") ? entry["online"] : Json::array()) {
            Device& device = append(platform.devices, devices);
            recordAll(online, device.properties, device.errors, devices);
        }
    }
    if (document.contains("icd_loader"))
        recordAll(document["icd_loader"], survey.host, survey.hostErrors,
                  {.file = file, .key = "icd_loader"});
    return finish(std::move(survey));
}

} // namespace ks
