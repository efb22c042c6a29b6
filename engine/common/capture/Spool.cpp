#include "engine/common/capture/Spool.h"

#include <algorithm>

namespace ks::capture {
namespace {

/// The pattern may begin and end anywhere in the name.
bool matches(std::string_view name, std::string_view pattern)
{
    for (std::size_t end = 0; !pattern.empty(); pattern.remove_prefix(std::min(end + 1, pattern.size()))) {
        end = std::min(pattern.find('*'), pattern.size());
        const auto found = std::ranges::search(
            name, pattern.substr(0, end), [](char have, char want) { return want == '?' || want == have; });
        if (found.size() != end)
            return false;
        name = {found.end(), name.end()};
    }
    return true;
}

} // namespace

bool matchesAny(const std::string& name, const std::vector<std::string>& patterns)
{
    return patterns.empty() ||
           std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches(name, pattern); });
}

} // namespace ks::capture
