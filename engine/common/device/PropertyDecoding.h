// Turns the bytes that a driver answers with into a property's JSON value, trusting none of them.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/base/Json.h"
#include "engine/common/device/Property.h"

namespace ks {

/// Fails with Cause::Driver if the answer's size does not fit the property's form.
Json decodeProperty(const Property& property, ByteSpan answer);

/// The text before the first NUL, with U+FFFD for bytes that are not UTF-8 and for control characters.
std::string cleanText(std::string_view text);
Json wordsOf(std::string_view text); ///< Split at spaces and semicolons.

/// A value without a name is given in hexadecimal.
std::string constantName(std::span<const NamedConstant> constants, std::uint64_t value);
Json bitNames(std::span<const NamedConstant> constants, std::uint64_t bits);
std::string hexText(std::uint64_t value); ///< "0x10de"

/// Whether Property::needs allows a query of the platform or device that these properties describe.
bool mayQuery(const Property& property, const Json& known);

} // namespace ks
