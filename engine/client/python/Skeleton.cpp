#include "engine/client/python/Skeleton.h"

#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::python {
namespace {

constexpr std::string_view keywords =
    "and as assert async await def del elif except finally from global import in is "
    "lambda nonlocal not or pass raise try with yield None True False";

/// The buffer's stated sizes if they mean the same in Python, and otherwise a gap to fill in.
std::string sizeOf(const Value& buffer, const std::vector<std::string>& numbers)
{
    const Value* sizes =
        !buffer.table()
            ? nullptr
            : findSetting(*buffer.table(), findSetting(*buffer.table(), "shape") ? "shape" : "count");
    std::vector<std::string> texts;
    for (const Value& size : !sizes ? Value::List() : sizes->list() ? *sizes->list() : Value::List{*sizes}) {
        const auto isPlain = [&](const Token& token) {
            return std::ranges::count(numbers, token.text) > 0 || parseInteger(token.text) ||
                   token.text == "*" || token.text == "+";
        };
        texts.push_back(size.text() && std::ranges::all_of(tokenize(*size.text()), isPlain)
                            ? replaced(*size.text(), "\n", " ")
                            : "...");
    }
    return texts.empty() ? "..." : texts.size() == 1 ? texts[0] : concat('(', join(texts, ", "), ')');
}

std::string parameterFor(const std::string& name)
{
    return mentions(keywords, name) ? name + '_' : name;
}

} // namespace

std::string skeletonFor(const Experiment& experiment, const std::vector<Kernel>& kernels,
                        const Value::Table& guessed)
{
    Experiment whole = experiment;
    for (const Setting& guess : guessed) {
        if (!findSetting(whole.args, guess.name))
            whole.args.push_back(guess);
    }
    std::map<std::string, bool> isWritten; // by buffer
    for (const LaunchSpec& launch : whole.launches.empty() ? std::vector<LaunchSpec>(1) : whole.launches) {
        for (const Kernel& kernel : kernels) {
            for (const Parameter& parameter :
                 launch.kernel.empty() ||
                         kernel.name.starts_with(launch.kernel.substr(0, launch.kernel.find('<')))
                     ? kernel.parameters
                     : std::vector<Parameter>()) {
                const Setting* entry = namedEntry(whole, boundValue(launch, parameter));
                if (entry && !entry->value.text() &&
                    (parameter.kind == Parameter::Kind::Buffer || parameter.kind == Parameter::Kind::Image))
                    isWritten[entry->name] |= !parameter.readOnly;
            }
        }
    }
    std::vector<std::string> numbers, all;
    for (const Setting& entry : whole.args) {
        if (entry.value.text() && isIdentifier(entry.name) && !isNull(whole, entry.value) &&
            !contains(*entry.value.text(), "."))
            numbers.push_back(parameterFor(entry.name));
        if (isIdentifier(entry.name) &&
            (isWritten.contains(entry.name) || (entry.value.text() && !isNull(whole, entry.value))))
            all.push_back(parameterFor(entry.name));
    }
    std::string inputs, expected;
    for (const Setting& entry : whole.args) {
        const auto buffer = isWritten.find(entry.name);
        if (buffer != isWritten.end() && buffer->second)
            expected += concat("        # \"", entry.name, "\": ...,\n");
        else if (buffer != isWritten.end())
            inputs += concat("        # \"", entry.name, "\": rng.normal(size=", sizeOf(entry.value, numbers),
                             "),\n");
    }
    return concat("import numpy as np\n\n\n# Parameters are taken from [args] by name. Return NumPy arrays "
                  "or PyTorch tensors.\ndef inputs(",
                  join(numbers, ", "), numbers.empty() ? "" : ", ",
                  std::ranges::count(numbers, "seed") ? "" : "seed",
                  "):\n    rng = np.random.default_rng(seed)\n    return {\n", inputs,
                  "    }\n\n\n# A buffer arrives as a NumPy array with its shape, as before the first "
                  "launch.\ndef expected(",
                  join(all, ", "), "):\n    return {\n", expected, "    }\n");
}

} // namespace ks::python
