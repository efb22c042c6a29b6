#include "engine/client/arguments/sizes/NameHints.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::guessing {
namespace {

/// 1 for "size.y".
std::optional<std::size_t> componentIn(const std::string& name)
{
    const std::size_t index = name.size() > 2 && name[name.size() - 2] == '.'
                                  ? std::string_view("xyzw").find(name.back())
                                  : std::string_view::npos;
    return index == std::string_view::npos ? std::nullopt : std::optional(index);
}

/// A struct's field counts by its own name, and a vector's component by the vector's.
std::string ownName(const std::string& path)
{
    const std::string name = path.substr(0, path.size() - (componentIn(path) ? 2 : 0));
    return name.substr(name.rfind('.') + 1);
}

/// Whether a word of the name, as in "src_width" or "srcWidth2", is in the list.
bool hasWordOf(const std::string& path, std::string_view list)
{
    const std::string name = ownName(path);
    std::string words;
    for (std::size_t k = 0; k < name.size(); ++k) {
        const auto isLower = [](char c) { return c >= 'a' && c <= 'z'; };
        const bool isCapital = name[k] >= 'A' && name[k] <= 'Z';
        words += isCapital && k > 0 && isLower(name[k - 1]) ? " " : "";
        words += isCapital || isLower(name[k]) ? name[k] : ' ';
    }
    return std::ranges::any_of(splitWords(lowered(words)),
                               [&](const std::string& word) { return mentions(list, word); });
}

bool hasPartOf(const std::string& name, std::initializer_list<std::string_view> parts)
{
    return std::ranges::any_of(
        parts, [text = lowered(ownName(name))](std::string_view part) { return contains(text, part); });
}

} // namespace

std::optional<std::size_t> axisSuggestedBy(const std::string& name)
{
    if (const auto component = componentIn(name))
        return *component < 3 && (hasWordOf(name, "n dim dims res") ||
                                  hasPartOf(name, {"size", "shape", "extent", "resolution"}))
                   ? component
                   : std::nullopt;
    if (hasWordOf(name, "w nx cols ncols columns") || hasPartOf(name, {"width"}))
        return 0;
    if (hasWordOf(name, "h ny rows nrows") || hasPartOf(name, {"height"}))
        return 1;
    return hasWordOf(name, "nz depth") ? std::optional<std::size_t>(2) : std::nullopt;
}

bool soundsLikeSize(const std::string& name)
{
    return axisSuggestedBy(name) ||
           hasWordOf(name, "n m k b ni nj nk nr nc len total batch dim dims channels") ||
           hasPartOf(name, {"size", "count", "length", "num", "elem"});
}

std::optional<std::int64_t> filterSettingFor(const std::string& name)
{
    if (hasWordOf(name, "pad padding"))
        return 1;
    if (hasWordOf(name, "ksize kernel filter kh kw") && !hasWordOf(name, "num n count"))
        return 3;
    if (hasWordOf(name, "radius"))
        return 2;
    return hasWordOf(name, "dilation") ? std::optional<std::int64_t>(1) : std::nullopt;
}

bool soundsLikeStride(const std::string& name)
{
    return hasWordOf(name, "stride step inc incx incy");
}

bool soundsLikeIterationLimit(const std::string& name)
{
    return hasPartOf(name, {"iter", "steps", "max", "limit"});
}

bool soundsLikeOffset(const std::string& name)
{
    return hasPartOf(name, {"offset", "start", "first", "begin", "origin"});
}

std::int64_t usualIntegerFor(const std::string& name)
{
    if (soundsLikeOffset(name))
        return 0;
    return hasPartOf(name, {"iter", "steps"}) ? 100 : filterSettingFor(name).value_or(1);
}

std::string usualRealFor(const std::string& name)
{
    if (hasWordOf(name, "a alpha scale"))
        return "2.0";
    if (hasWordOf(name, "dt lr rate") || hasPartOf(name, {"eps", "softening", "weight_decay"}))
        return "0.01";
    if (hasPartOf(name, {"momentum", "decay", "beta1", "beta2"}))
        return "0.9";
    // Inputs lie between 0 and 1, and a range keeps half of them.
    if (hasWordOf(name, "min minimum low lower lo") || hasPartOf(name, {"minval"}))
        return "0.25";
    if (hasWordOf(name, "max maximum high upper hi") || hasPartOf(name, {"maxval"}))
        return "0.75";
    if (hasWordOf(name, "spacing step dx dy dz h"))
        return "1.0";
    // Neither this nor its difference from 1 makes a product or a quotient trivial.
    return hasPartOf(name, {"start", "first", "begin", "origin"}) ? "0.0" : "0.5";
}

} // namespace ks::guessing
