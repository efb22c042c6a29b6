#include "engine/client/catalog/ClinfoText.h"

#include "engine/client/catalog/ClinfoLabels.h"
#include "engine/common/base/Json.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/Property.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <cstdio>
#include <map>

namespace ks {
namespace {

using RawValues = std::map<std::string, std::string>;

struct PlainPlatform {
    RawValues values;
    std::vector<RawValues> devices;
};

/// The numbers outside brackets, as in "8589934592 (8GiB)", "0x10de", "1002h", "9.0" and "1024x1024x64".
std::vector<std::string> numbersInValue(std::string_view text)
{
    std::vector<std::string> numbers;
    int depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += (text[at] == '(') - (text[at] == ')');
        if (depth > 0 || !isDigit(text[at]))
            continue;
        const std::string_view rest = text.substr(at);
        if (numbers.empty() && rest.ends_with('h') &&
            rest.find_first_not_of("0123456789abcdef") == rest.size() - 1)
            return {concat("0x", rest.substr(0, rest.size() - 1))};
        const bool isHex = at == 0 && rest.starts_with("0x");
        numbers.emplace_back(
            rest.substr(0, rest.find_first_not_of(isHex ? "0123456789abcdefx" : "0123456789")));
        at += numbers.back().size() - 1;
    }
    return numbers;
}

/// A bit's number stays as it is. Empty if the phrase names none of the property's constants.
std::string constantForPhrase(const Property& property, std::string_view phrase)
{
    if (phrase.starts_with("0x"))
        return std::string(phrase);
    const auto known = std::ranges::find(clinfoPhrases(), phrase, &ClinfoPhrase::text);
    const std::string ending =
        '_' + replaced(replaced(lowered(known == clinfoPhrases().end() ? phrase : known->constant), " ", "_"),
                       "-", "_");
    for (const NamedConstant& constant : property.constants) {
        const std::string name = '_' + lowered(constant.name);
        for (const char* suffix : {"", "_khr", "_ext", "_intel"}) {
            if (name.ends_with(ending + suffix))
                return std::string(constant.name);
        }
    }
    return {};
}

std::string constantsForPhrases(const Property& property, std::string_view text)
{
    std::vector<std::string> names;
    for (const std::string& phrase : split(replaced(std::string(text), "|", ","), ',')) {
        if (std::string name = constantForPhrase(property, trimmed(phrase)); !name.empty())
            names.push_back(std::move(name));
    }
    return join(names, " ");
}

/// "OpenCL C    0x400000 (1.0.0)" becomes "OpenCL C:0x400000".
std::string rawNameVersion(std::string_view text)
{
    const std::size_t version = text.rfind(" 0x");
    return version == std::string_view::npos || !text.ends_with(')')
               ? ""
               : concat(trimmed(text.substr(0, version)), ':', split(text.substr(version + 1), ' ')[0]);
}

std::string rawTopology(std::string_view text)
{
    const std::vector<std::string> numbers = numbersInValue(text);
    if (!text.starts_with("PCI[") || numbers.size() != 3)
        return std::string(text);
    const auto part = [&](std::size_t k) {
        return static_cast<unsigned>(parseInteger(numbers[k]).value_or(0)) & 255U;
    };
    char address[16];
    std::snprintf(address, sizeof address, "0000:%02x:%02x.%x", part(0), part(1), part(2));
    return address;
}

/// Nothing if the text is no value of that property.
std::optional<std::string> rawValue(const Property* property, std::string_view text)
{
    if (text.starts_with('<') && contains(text, ": error "))
        return std::string(text);
    const std::vector<std::string> numbers = numbersInValue(text);
    switch (property ? property->form : PropertyForm::Text) {
    case PropertyForm::Bool:
        if (text == "Yes" || text == "1" || text == "Little")
            return "CL_TRUE";
        return text == "No" || text == "0" || text == "Big" ? std::optional("CL_FALSE") : std::nullopt;
    case PropertyForm::BitField:
    case PropertyForm::Choice:
    case PropertyForm::Choices:
    case PropertyForm::WideChoices: return constantsForPhrases(*property, text);
    case PropertyForm::NameVersions: return rawNameVersion(text);
    case PropertyForm::Sizes:
    case PropertyForm::UInts: return join(numbers, " ");
    case PropertyForm::AmdTopology: return rawTopology(text);
    case PropertyForm::Special:
        if (property->key.starts_with("CL_ICDL_"))
            return std::string(text);
        [[fallthrough]];
    case PropertyForm::Int:
    case PropertyForm::UInt:
    case PropertyForm::ULong:
    case PropertyForm::Size:
        return numbers.empty() || !isDigit(text[0]) ? std::nullopt : std::optional(numbers[0]);
    default: return text == "(n/a)" ? "" : std::string(text);
    }
}

class PlainReader {
public:
    /// `isAligned` is false for text whose runs of spaces were lost, as in a web page.
    explicit PlainReader(bool isAligned) : m_isAligned(isAligned) {}

    void take(std::string_view line)
    {
        line = trimmed(line.substr(std::min(line.find_first_not_of("> \t"), line.size())));
        if (line.starts_with("NULL platform behavior") || line.starts_with("ICD loader properties"))
            m_skips = line.starts_with("NULL");
        if (line.starts_with("Number of devices"))
            return openDevices();
        if (m_skips || line.empty() || line.size() > 1 << 16)
            return;
        const ClinfoLabel* label = nullptr;
        for (const ClinfoLabel& row : clinfoLabels()) {
            if ((!label || row.text.size() > label->text.size()) &&
                (row.heading.empty() || row.heading == m_heading) && startsWithLabel(line, row.text))
                label = &row;
        }
        if (!label)
            return continueValue(line);
        if (label->heading.empty())
            m_heading = label->text;
        line.remove_prefix(label->text.size());
        takeValue(*label, trimmed(line.substr(line.starts_with(':'))));
    }

    std::string raw() const
    {
        std::string text;
        const auto print = [&](const std::string& tag, const RawValues& values) {
            for (const auto& [key, value] : values)
                text += key == "CL_PLATFORM_NAME" ? "" : concat(tag, ' ', key, ' ', value, '\n');
        };
        for (const PlainPlatform& platform : m_platforms) {
            text += concat("CL_PLATFORM_NAME ", nameOf(platform), '\n');
            print("", platform.values);
        }
        for (const PlainPlatform& platform : m_platforms) {
            text += "[P/*] CL_PLATFORM_NAME\n";
            for (std::size_t k = 0; k < platform.devices.size(); ++k)
                print(concat("[P/", k, ']'), platform.devices[k]);
        }
        print("", m_loader);
        return m_platforms.empty() ? "" : text;
    }

private:
    static std::string nameOf(const PlainPlatform& platform)
    {
        const auto name = platform.values.find("CL_PLATFORM_NAME");
        return name == platform.values.end() ? "" : name->second;
    }

    bool startsWithLabel(std::string_view line, std::string_view label) const
    {
        constexpr std::size_t columnWidth = 43;
        if (line.size() < label.size() || (line[0] | 32) != (label[0] | 32) ||
            lowered(line.substr(0, label.size())) != lowered(label))
            return false;
        const std::string_view rest = line.substr(label.size());
        return rest.empty() || rest[0] == ':' || rest[0] == '\t' || rest.starts_with("  ") ||
               (rest[0] == ' ' && (!m_isAligned || label.size() >= columnWidth));
    }

    /// All platforms are described first. Each is then named again, before its devices.
    void openDevices()
    {
        if (m_platforms.size() > 1 && m_platforms.back().values.size() == 1 &&
            m_platforms.back().devices.empty()) {
            for (std::size_t k = m_current ? *m_current + 1 : 0; k + 1 < m_platforms.size(); ++k) {
                if (nameOf(m_platforms[k]) != nameOf(m_platforms.back()))
                    continue;
                m_platforms.pop_back();
                m_current = k;
                m_hasNewPlatform = false;
                return;
            }
        }
        if (m_platforms.empty())
            m_platforms.emplace_back();
        if (std::exchange(m_hasNewPlatform, false) || !m_current)
            m_current = m_platforms.size() - 1;
    }

    /// A key that only one platform or device can have starts the next when it comes again.
    RawValues& valuesFor(const std::string& key)
    {
        if (key.starts_with("CL_ICDL_"))
            return m_loader;
        if (key.starts_with("CL_PLATFORM_")) {
            if (m_platforms.empty() || m_platforms.back().values.contains(key) ||
                !m_platforms.back().devices.empty()) {
                m_platforms.emplace_back();
                m_hasNewPlatform = true;
            }
            return m_platforms.back().values;
        }
        if (!m_current || m_hasNewPlatform)
            openDevices();
        std::vector<RawValues>& devices = m_platforms[*m_current].devices;
        if (devices.empty() ||
            ((key == "CL_DEVICE_NAME" || key == "CL_DEVICE_TYPE") && devices.back().contains(key)))
            devices.emplace_back();
        return devices.back();
    }

    void takeValue(const ClinfoLabel& label, std::string_view text)
    {
        std::vector<std::string> keys = splitWords(label.keys);
        for (std::string& key : keys)
            key.insert(0, key.starts_with("CL_") ? "" : "CL_DEVICE_");
        // A word such as "Version:" in the text around the output starts no device.
        const bool isInDevice = m_current && !m_platforms[*m_current].devices.empty();
        if (keys.empty() ||
            (label.text.ends_with(':') && (!isInDevice || (keys[0] == "CL_DEVICE_NAME" &&
                                                           valuesFor("CL_DEVICE_VENDOR").contains(keys[0])))))
            return;
        if (label.heading.empty())
            m_key = keys[0];
        RawValues& values = valuesFor(keys[0]);
        const std::vector<std::string> numbers =
            keys[0] == "CL_DEVICE_PCI_DOMAIN_ID_NV" ? pciNumbers(text) : numbersInValue(text);
        for (std::size_t k = 0; keys.size() > 1 && numbers.size() == keys.size() && k < keys.size(); ++k)
            values.emplace(keys[k], numbers[k]);
        if (const auto value = keys.size() == 1 ? rawValue(findProperty(keys[0]), text) : std::nullopt) {
            if (!values.emplace(keys[0], *value).second && label.text.ends_with("]:"))
                values[keys[0]] += ' ' + *value;
        }
        if (keys[0] == "CL_DEVICE_ADDRESS_BITS" && text.ends_with("-Endian"))
            values.emplace("CL_DEVICE_ENDIAN_LITTLE", contains(text, "Little") ? "CL_TRUE" : "CL_FALSE");
    }

    /// NVIDIA's slot holds the device and the function.
    static std::vector<std::string> pciNumbers(std::string_view text)
    {
        std::vector<std::string> parts =
            split(replaced(replaced(std::string(text), "PCI-E, ", ""), ".", ":"), ':');
        if (parts.size() == 3)
            parts.insert(parts.begin(), "0");
        const auto part = [&](std::size_t k) { return std::strtoul(parts[k].c_str(), nullptr, 16); };
        return parts.size() == 4
                   ? std::vector{concat(part(0)), concat(part(1)), concat(part(2) << 3 | part(3))}
                   : std::vector<std::string>();
    }

    /// A further name with its version, or a bit with Yes or No.
    void continueValue(std::string_view line)
    {
        const Property* property = findProperty(m_key);
        if (!property)
            return;
        std::string more = property->form == PropertyForm::NameVersions ? rawNameVersion(line) : "";
        if (property->form == PropertyForm::BitField && line.ends_with("Yes"))
            more = constantForPhrase(
                *property, trimmed(replaced(std::string(line.substr(0, line.size() - 3)), ":", "")));
        const bool isOfPlatform = m_key.starts_with("CL_PLATFORM_");
        if (!more.empty() && (isOfPlatform || m_current))
            (isOfPlatform ? m_platforms.back().values : m_platforms[*m_current].devices.back())[m_key] +=
                ' ' + more;
        else if (!line.ends_with("No") && !line.ends_with("Yes"))
            m_key.clear();
    }

    bool m_isAligned, m_skips = false, m_hasNewPlatform = false;
    std::vector<PlainPlatform> m_platforms;
    std::optional<std::size_t> m_current; ///< The platform whose devices are being described.
    RawValues m_loader;
    std::string_view m_heading;
    std::string m_key; ///< Of the value that the next line may continue.
};

/// The length of the string, sign or bare word that the text starts with.
std::size_t jsonTokenLength(std::string_view text)
{
    if (text[0] != '"')
        return std::max<std::size_t>(std::min(text.find_first_of("{}[]:,\"\n"), text.size()), 1);
    // Quotes within a string were not always escaped, so one ends it only where JSON could go on.
    for (std::size_t end = 1; end < text.size(); end += text[end] == '\\' ? 2U : 1U) {
        const std::size_t next = text[end] == '"' ? text.find_first_not_of(" \t\n", end + 1) : end;
        if (text[end] == '"' && (next == std::string_view::npos || contains(":,}]\"", text.substr(next, 1))))
            return end + 1;
    }
    return text.size();
}

} // namespace

std::string rawFromPlainClinfo(std::string_view text)
{
    const auto isAligned = [&](const char* label) {
        return contains(text, concat(label, "  ")) || contains(text, concat(label, ":  ")) ||
               contains(text, concat(label, ":\t"));
    };
    PlainReader reader(isAligned("Platform Name") || isAligned("Device Name") || isAligned("Device Type"));
    for (const std::string& line : split(text, '\n'))
        reader.take(line);
    return reader.raw();
}

std::string repairedClinfoJson(std::string_view text)
{
    std::string json;
    for (int depth = 0; !text.empty() && (depth > 0 || json.empty());) {
        const std::size_t length = jsonTokenLength(text);
        const std::string_view token = trimmed(text.substr(0, length));
        text.remove_prefix(length);
        if (token.empty())
            continue;
        const bool closes = token == "}" || token == "]", opens = token == "{" || token == "[";
        if ((closes || token == ",") && json.ends_with(':'))
            json += "\"\"";
        if (token == ",")
            continue;
        if (!closes && token != ":" && !json.empty() && !contains("{[:", {&json.back(), 1}))
            json += ',';
        depth += opens - closes;
        const bool isQuoted = token.size() > 1 && token[0] == '"';
        json += opens || closes || token == ":" || Json::accept(token)
                    ? std::string(token)
                    : jsonText(std::string(isQuoted ? token.substr(1, token.size() - 2) : token));
    }
    return json;
}

} // namespace ks
