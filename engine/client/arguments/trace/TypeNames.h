// What tracing needs to know of a type, from how the source spells it.
#pragma once

#include "engine/client/syntax/SourceIndex.h"
#include "engine/common/values/Type.h"

namespace ks::guessing {

struct SpeltType {
    std::optional<Type> builtin; ///< Of a scalar or a vector, or of what a pointer points to.
    std::int64_t size = 0;       ///< Likewise; 0 if it is not known.
    std::vector<std::string> fields;
    bool isPointer = false, isReference = false, isExtern = false;

    bool isKnown() const { return size > 0 || isPointer; }
};

using TemplateArguments = std::map<std::string, std::string>;

SpeltType readType(std::string_view spelling, const TemplateArguments& arguments,
                   const syntax::SourceIndex& index);

} // namespace ks::guessing
