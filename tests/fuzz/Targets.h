// Feeds arbitrary bytes to our parsers. Each may refuse them with a Failure; anything else is a bug.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/common/expression/Scope.h"
#include "engine/common/values/Type.h"

#include <map>
#include <string_view>

namespace ks::fuzz {

using Target = void (*)(std::string_view input);

/// By the name of the folder that holds their seeds.
const std::map<std::string, Target>& targets();

void expression(std::string_view input);
void csv(std::string_view input);
void npy(std::string_view input);
void safetensors(std::string_view input);
void experiment(std::string_view input);
void words(std::string_view input);
void source(std::string_view input);
void binary(std::string_view input);
void log(std::string_view input);
void report(std::string_view input);
void launchers(std::string_view input);
void lsp(std::string_view input);
void protocol(std::string_view input);

/// False if the action refuses its input.
bool accepts(const std::function<void()>& action);
/// Throws what no parser does, so that a broken promise counts as a crash.
void require(bool holds, const char* promise);

Type particleType();
/// It has a few numbers and buffers, and ends long work early.
Scope sampleScope();

} // namespace ks::fuzz
