// What an argument's name suggests. It counts only where the kernel's body leaves the question open.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ks::guessing {

bool soundsLikeSize(const std::string& name);
/// 0 for a width, 1 for a height and 2 for a depth.
std::optional<std::size_t> axisSuggestedBy(const std::string& name);
/// The usual value of a convolution's filter size, stride, padding or dilation.
std::optional<std::int64_t> filterSettingFor(const std::string& name);
bool soundsLikeStride(const std::string& name);
bool soundsLikeOffset(const std::string& name);
bool soundsLikeIterationLimit(const std::string& name);
std::int64_t usualIntegerFor(const std::string& name);
std::string usualRealFor(const std::string& name);

} // namespace ks::guessing
