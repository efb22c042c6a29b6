// Lets a plain struct list its members once, so that one codec can send or store any of them.
#pragma once

#include <string_view>
#include <tuple>

#define KS_FIELDS(...)                                                                                       \
    static constexpr std::string_view fieldNames = #__VA_ARGS__;                                             \
    auto tied()                                                                                              \
    {                                                                                                        \
        return std::tie(__VA_ARGS__);                                                                        \
    }                                                                                                        \
    auto tied() const                                                                                        \
    {                                                                                                        \
        return std::tie(__VA_ARGS__);                                                                        \
    }
