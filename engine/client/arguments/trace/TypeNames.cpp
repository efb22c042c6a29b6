#include "engine/client/arguments/trace/TypeNames.h"

#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

namespace ks::guessing {
namespace {

constexpr std::string_view qualifierWords =
    "const volatile restrict __restrict static constexpr register struct class enum union typename extern "
    "__global __local __constant __private __generic _Atomic";

/// The words that name the type itself, without namespaces and template arguments.
std::string baseName(std::string_view spelling, SpeltType& type)
{
    std::vector<std::string_view> words;
    std::string components;
    int depth = 0;
    const std::vector<Token> tokens = tokenize(spelling);
    for (std::size_t k = 0; k < tokens.size(); ++k) {
        const std::string_view text = tokens[k].text;
        depth += (text == "<" || text == "[") - (text == ">" || text == "]");
        if (text == "ext_vector_type" && k + 2 < tokens.size())
            components = tokens[k + 2].text;
        type.isPointer = type.isPointer || (depth == 0 && (text == "*" || text == "]"));
        type.isReference = type.isReference || (depth == 0 && text == "&");
        type.isExtern = type.isExtern || text == "extern";
        if (depth == 0 && text == ":")
            words.clear();
        else if (depth == 0 && tokens[k].kind == Token::Kind::Word && !mentions(qualifierWords, text) &&
                 text != "__attribute__" && text != "ext_vector_type")
            words.push_back(text);
    }
    const std::string name = join(words, " ");
    const auto scalar = name == "_Float16" ? Scalar::Half : scalarNamed(name);
    return scalar && (!components.empty() || name == "_Float16") ? concat(nameOf(*scalar), components) : name;
}

} // namespace

SpeltType readType(std::string_view spelling, const TemplateArguments& arguments,
                   const syntax::SourceIndex& index)
{
    SpeltType type;
    std::string name = baseName(spelling, type);
    if (const auto argument = arguments.find(name); argument != arguments.end())
        name = baseName(argument->second, type);
    if (const auto declared = index.type(name)) {
        const bool wasPointer = std::exchange(type.isPointer, false);
        name = baseName(declared->spelling, type);
        const auto target = type.isPointer ? index.type(name) : declared;
        type.size = target ? static_cast<std::int64_t>(target->size) : 0;
        type.fields = declared->fields;
        type.isPointer = type.isPointer || wasPointer;
    }
    type.builtin = builtinType(name, true);
    if (type.builtin && type.size == 0)
        type.size = static_cast<std::int64_t>(type.builtin->size);
    return type;
}

} // namespace ks::guessing
