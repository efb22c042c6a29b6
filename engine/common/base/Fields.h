// Lets a plain struct list its members once, so that one codec can send or store any of them.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#define KS_FIELDS(...) KS_FIELDS_AS(#__VA_ARGS__, __VA_ARGS__)

/// For a struct that files hold under other names than its members now have.
#define KS_FIELDS_AS(names, ...)                                                                             \
    static constexpr std::string_view fieldNames = names;                                                    \
    void visitFields(auto&& visit)                                                                           \
    {                                                                                                        \
        visit(__VA_ARGS__);                                                                                  \
    }                                                                                                        \
    void visitFields(auto&& visit) const                                                                     \
    {                                                                                                        \
        visit(__VA_ARGS__);                                                                                  \
    }

/// Lets an enum be stored in files, by the names of its members. Release 0.1.0 stored their positions in this
/// list, so a new member goes at its end, wherever it stands in the enum. Use it at namespace scope.
#define KS_ENUM(Enum, ...)                                                                                   \
    constexpr auto storedMembers(Enum)                                                                       \
    {                                                                                                        \
        using enum Enum;                                                                                     \
        return std::pair(std::array{__VA_ARGS__}, std::string_view(#__VA_ARGS__));                           \
    }
