#include "engine/client/catalog/PropertyText.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>

namespace ks {
namespace {

std::string packedVersionText(std::uint64_t version)
{
    return concat(version >> 22, '.', version >> 12 & 1023, '.', version & 4095);
}

std::string rawText(const Json& value)
{
    if (value.is_string())
        return cleanText(value.get<std::string>());
    if (const auto version = numberIn(value, "version"))
        return concat(cleanText(textIn(value, "name")), ' ', packedVersionText(*version));
    return jsonText(value, -1);
}

/// "CL_FP_ROUND_TO_ZERO" in a list of related flags becomes "round to zero".
std::string plainName(std::span<const NamedConstant> constants, std::string_view name)
{
    if (std::ranges::find(constants, name, &NamedConstant::name) == constants.end())
        return std::string(name);
    std::size_t shared = name.size() - 1;
    for (const NamedConstant& other : constants) {
        if (other.name != "CL_NONE")
            shared = std::min(
                shared, static_cast<std::size_t>(std::ranges::mismatch(name, other.name).in1 - name.begin()));
    }
    name.remove_prefix(name.substr(0, std::max<std::size_t>(shared, 3)).rfind('_') + 1);
    for (const std::string_view vendor : {"_KHR", "_EXT", "_INTEL", "_ARM"}) {
        if (name.ends_with(vendor))
            name.remove_suffix(vendor.size());
    }
    return name == "CPU" || name == "GPU" ? std::string(name) : replaced(lowered(name), "_", " ");
}

std::string countText(const Property& property, std::uint64_t count)
{
    const auto real = static_cast<double>(count);
    if (!property.constants.empty())
        return plainName(property.constants, constantName(property.constants, count));
    switch (property.unit) {
    case PropertyUnit::ByteCount: return sizeText(count);
    case PropertyUnit::KibCount: return sizeText(count * 1024);
    case PropertyUnit::BitCount: return counted(count, "bit");
    case PropertyUnit::MHz: return frequencyText(real * 1e6);
    case PropertyUnit::KHz: return frequencyText(real * 1e3);
    case PropertyUnit::Nanos: return count < 1000 ? concat(count, " ns") : durationText(real);
    case PropertyUnit::Pixels: return groupedText(count) + " pixels";
    case PropertyUnit::Hex: return hexText(count);
    case PropertyUnit::Packed: return packedVersionText(count);
    case PropertyUnit::CudaRelease: return releaseText(cudaRelease(count));
    case PropertyUnit::YesNo: return count != 0 ? "yes" : "no";
    case PropertyUnit::Milliwatts: return concat(real / 1000, " W");
    case PropertyUnit::Celsius: return concat(count, " °C");
    case PropertyUnit::Percent: return concat(count, '%');
    default: return count < 10000 ? concat(count) : groupedText(count);
    }
}

std::string humanText(const Property* property, const Json& value)
{
    if (value.is_boolean())
        return value.get<bool>() ? "yes" : "no";
    if (!property)
        return rawText(value);
    if (value.is_number() &&
        (property->unit == PropertyUnit::ByteRate || property->unit == PropertyUnit::FlopRate))
        return rateText(value.get<double>(), property->unit == PropertyUnit::ByteRate ? "B/s" : "FLOP/s");
    if (value.is_number_unsigned() || (value.is_number_integer() && value.get<std::int64_t>() >= 0))
        return countText(*property, value.get<std::uint64_t>());
    return plainName(property->constants, trimmed(rawText(value)));
}

} // namespace

ValueText valueText(const Property* property, const Json& value)
{
    ValueText text;
    if (value.is_array()) {
        std::vector<std::string> human;
        for (const Json& item : value) {
            human.push_back(humanText(property, item));
            text.items.push_back(rawText(item));
        }
        const bool extent = property && property->key == "CL_DEVICE_MAX_WORK_ITEM_SIZES";
        text.human = value.empty() ? "none" : join(human, extent ? " × " : ", ");
        if (human != text.items)
            text.raw = join(text.items, property && !property->constants.empty() ? " | " : " ");
        if (!value.empty() && value.front().is_number())
            text.items.clear();
        return text;
    }
    text.human = humanText(property, value);
    if (!value.is_boolean() && trimmed(rawText(value)) != text.human)
        text.raw = rawText(value);
    if (text.human.empty())
        text.human = "none";
    return text;
}

std::string frequencyText(double hertz)
{
    return fixedText(hertz / 1e6, 0) + " MHz";
}

} // namespace ks
