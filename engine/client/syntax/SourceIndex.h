// A program's functions, types and constants by name, with macros expanded. Any thread may use it.
#pragma once

#include "engine/client/syntax/Code.h"
#include "engine/client/syntax/SourceSet.h"

#include <memory>
#include <optional>

namespace ks::syntax {

struct Function {
    struct Parameter {
        std::string name, type;
    };

    std::vector<std::string> templateParameters;
    std::vector<std::string> templateDefaults; ///< One for each; empty where there is none.
    std::string resultType;
    std::vector<Parameter> parameters;
    Code body;
    /// The values of the enumerators and constants that it names and that are declared outside it.
    std::map<std::string, std::int64_t> constants;
    bool hasErrors = false; ///< Clang may have left statements out.
};

struct NamedType {
    std::string spelling;   ///< With typedefs resolved.
    std::uint64_t size = 0; ///< 0 if it is not known.
    std::vector<std::string> fields;
};

/// A variable outside any function that is not a constant number.
struct GlobalVariable {
    std::string type;
    bool hasInitialValue = false;
    bool isUnsized = false; ///< As an `extern __shared__` array is.
};

class SourceIndex {
public:
    /// Parses the sources, unless the same ones were parsed lately. Null if libclang is not installed.
    static std::shared_ptr<const SourceIndex> of(const SourceSet& sources);
    /// Loads libclang, so that the first call of of() is quicker.
    static void preload();

    explicit SourceIndex(const SourceSet& sources);
    SourceIndex(SourceIndex&&) noexcept;
    ~SourceIndex();

    /// Every definition of that name, in any namespace or class. Templates are not instantiated.
    const std::vector<Function>& functions(const std::string& name) const;
    std::optional<NamedType> type(const std::string& name) const;
    std::optional<GlobalVariable> variable(const std::string& name) const;

private:
    struct Content;
    std::unique_ptr<Content> m_content;
};

} // namespace ks::syntax
