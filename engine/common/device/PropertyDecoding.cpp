#include "engine/common/device/PropertyDecoding.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace ks {
namespace {

struct NameVersion {
    std::uint32_t version;
    char name[64];
};

struct QueueFamily {
    std::uint64_t properties, capabilities;
    std::uint32_t count;
    char name[64];
};

struct Topology {
    std::uint32_t type; ///< 1 for PCIe.
    unsigned char unused[17], bus, device, function;
};

struct UuidBytes {
    unsigned char bytes[16];
};

template <class T>
T one(ByteSpan answer)
{
    if (answer.size() != sizeof(T))
        fail(Cause::Driver,
             concat("the driver answered with ", counted(answer.size(), "byte"), " instead of ", sizeof(T)));
    T value;
    std::memcpy(&value, answer.data(), sizeof(T));
    return value;
}

template <class T, class Convert>
Json many(ByteSpan answer, Convert convert)
{
    if (answer.size() % sizeof(T) != 0)
        fail(Cause::Driver, concat("the driver answered with ", counted(answer.size(), "byte"),
                                   ", which is no multiple of ", sizeof(T)));
    Json items = Json::array();
    for (std::size_t offset = 0; offset < answer.size(); offset += sizeof(T))
        items.push_back(convert(one<T>(answer.subspan(offset, sizeof(T)))));
    return items;
}

/// Drivers disagree on the width of several vendors' queries, so either is taken.
std::uint64_t wide(ByteSpan answer)
{
    return answer.size() == 4 ? one<std::uint32_t>(answer) : one<std::uint64_t>(answer);
}

/// PoCL sets CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT for double too, though it is defined for float alone.
std::uint64_t meaningfulBits(const Property& property)
{
    const bool otherThanFloat =
        property.key == "CL_DEVICE_DOUBLE_FP_CONFIG" || property.key == "CL_DEVICE_HALF_FP_CONFIG";
    return ~std::uint64_t{otherThanFloat ? 128U : 0U};
}

std::string luidText(ByteSpan answer)
{
    UuidBytes padded{};
    std::ranges::copy(one<std::array<unsigned char, 8>>(answer), padded.bytes);
    const std::string digits = replaced(uuidText(padded.bytes), "-", "");
    return concat(digits.substr(0, 4), '-', digits.substr(4, 12));
}

std::string familyText(const Property& property, const QueueFamily& family)
{
    const auto can = bitNames(property.constants, family.capabilities).get<std::vector<std::string>>();
    return concat(cleanText({family.name, sizeof family.name}), ": ", counted(family.count, "queue"),
                  ", properties ", hexText(family.properties), ", ",
                  can.empty() ? "all commands" : join(can, " | "));
}

Json trueNames(const Property& property, ByteSpan answer)
{
    Json names = Json::array();
    for (std::uint64_t index = 0; const std::uint32_t flag : one<std::array<std::uint32_t, 6>>(answer)) {
        if (flag)
            names.push_back(constantName(property.constants, index));
        ++index;
    }
    return names;
}

bool allows(const std::string& term, const Json& known)
{
    if (term == "gpu")
        return listHas(known, "CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU");
    if (term.starts_with("cl_"))
        return listHas(known, "CL_DEVICE_EXTENSIONS", term) || listHas(known, "CL_PLATFORM_EXTENSIONS", term);
    const Release version = std::max(Release{1, 0}, parseRelease(textIn(known, "CL_DEVICE_VERSION") +
                                                                 textIn(known, "CL_PLATFORM_VERSION")));
    return term.starts_with('<') ? version < parseRelease(term) : version >= parseRelease(term);
}

} // namespace

Json decodeProperty(const Property& property, ByteSpan answer)
{
    const auto itself = [](std::uint64_t value) { return value; };
    const auto named = [&](std::uint64_t value) { return constantName(property.constants, value); };
    switch (property.form) {
    case PropertyForm::Text: return cleanText(asText(answer));
    case PropertyForm::Words: return wordsOf(cleanText(asText(answer)));
    case PropertyForm::Bool: return one<std::uint32_t>(answer) != 0;
    case PropertyForm::Int: return one<std::int32_t>(answer);
    case PropertyForm::UInt: return answer.size() == 8 ? wide(answer) : one<std::uint32_t>(answer);
    case PropertyForm::ULong:
    case PropertyForm::Size: return wide(answer);
    case PropertyForm::Sizes: return many<std::size_t>(answer, itself);
    case PropertyForm::UInts: return many<std::uint32_t>(answer, itself);
    case PropertyForm::BitField: return bitNames(property.constants, wide(answer) & meaningfulBits(property));
    case PropertyForm::Choice: return named(one<std::uint32_t>(answer));
    case PropertyForm::Choices: return many<std::uint32_t>(answer, named);
    case PropertyForm::WideChoices: return many<std::uint64_t>(answer, named);
    case PropertyForm::NameVersions:
        return many<NameVersion>(answer, [](const NameVersion& item) {
            return Json{{"name", cleanText({item.name, sizeof item.name})}, {"version", item.version}};
        });
    case PropertyForm::Uuid: return uuidText(one<UuidBytes>(answer).bytes);
    case PropertyForm::Luid: return luidText(answer);
    case PropertyForm::PciBus: {
        const auto parts = one<std::array<std::uint32_t, 4>>(answer);
        return pciAddressText(parts[0], parts[1], parts[2], parts[3]);
    }
    case PropertyForm::AmdTopology: {
        const auto topology = one<Topology>(answer);
        return topology.type == 1 ? pciAddressText(0, topology.bus, topology.device, topology.function) : "";
    }
    case PropertyForm::QueueFamilies:
        return many<QueueFamily>(answer,
                                 [&](const QueueFamily& family) { return familyText(property, family); });
    case PropertyForm::BoolSet: return trueNames(property, answer);
    case PropertyForm::Special: break;
    }
    return {};
}

std::string cleanText(std::string_view text)
{
    std::string clean;
    bool ascii = true;
    for (const char c : text.substr(0, text.find('\0'))) {
        const auto code = static_cast<unsigned char>(c);
        ascii = ascii && code < 0x80;
        if (c == '\n' || c == '\r' || c == '\t')
            clean += ' ';
        else if (code < ' ' || code == 0x7f)
            clean += "\uFFFD";
        else
            clean += c;
    }
    return ascii ? clean : Json::parse(jsonText(clean)).get<std::string>();
}

Json wordsOf(std::string_view text)
{
    Json words = Json::array();
    for (const std::string& word : split(replaced(std::string(text), ";", " "), ' ')) {
        if (!word.empty())
            words.push_back(word);
    }
    return words;
}

std::string constantName(std::span<const NamedConstant> constants, std::uint64_t value)
{
    const auto found = std::ranges::find(constants, value, &NamedConstant::value);
    return found == constants.end() ? hexText(value) : std::string(found->name);
}

Json bitNames(std::span<const NamedConstant> constants, std::uint64_t bits)
{
    Json names = Json::array();
    for (std::uint64_t bit = 1; bit != 0; bit <<= 1) {
        if (bits & bit)
            names.push_back(constantName(constants, bit));
    }
    return names;
}

std::string hexText(std::uint64_t value)
{
    char digits[16];
    return "0x" + std::string(digits, std::to_chars(digits, digits + sizeof digits, value, 16).ptr);
}

bool mayQuery(const Property& property, const Json& known)
{
    return property.needs.empty() ||
           std::ranges::any_of(split(property.needs, '|'), [&](const std::string& choice) {
               return std::ranges::all_of(split(choice, '&'),
                                          [&](const std::string& term) { return allows(term, known); });
           });
}

} // namespace ks
