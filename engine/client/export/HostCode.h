// The parts of an exported program that depend on its language, and not on its back end.
#pragma once

#include "engine/client/export/ExportPlan.h"

#include <functional>

namespace ks::exporting {

enum class Language { Python, Cpp };

/// A name that neither language, nor the code around it, has a use for.
std::string hostName(const std::string& name);
/// Replaces each "@key@" of the pattern, in one pass.
std::string filledIn(std::string_view pattern, const std::map<std::string, std::string>& parts);
std::string indented(std::string_view lines, std::size_t depth = 1);
std::string quotedText(std::string_view text);
/// The program as one text: its macros, and its sources with the headers in place.
std::string joinedSource(const Program& program);
/// The options besides macros.
std::vector<std::string> otherOptions(const Program& program);
/// A literal that keeps the lines of the text.
std::string sourceLiteral(const std::string& text, Language language);

std::string_view numpyType(Scalar scalar); ///< Of an unsigned integer, where NumPy has no such type.
std::string_view cppType(Scalar scalar);   ///< Likewise.

class HostCode {
public:
    /// Gives the code that reads an element of a buffer from the device.
    using Reader = std::function<std::string(const Buffer&, const std::string& index)>;

    HostCode(const Plan& plan, Language language, Reader reader)
        : m_plan(plan), m_isPython(language == Language::Python), m_reader(std::move(reader))
    {
    }

    std::string expression(const Syntax& syntax) const { return write(syntax, 0); }
    std::string list(const std::vector<Syntax>& items, std::string_view cast = {}) const;
    /// An argument's bytes: in Python an expression, in C++ the statements that define `variable`. `address`
    /// gives a pointer into a buffer as an integer.
    std::string value(const ValueArgument& value, const Type& type, const std::string& variable,
                      const std::function<std::string(const ValueArgument::Pointer&)>& address = {}) const;
    /// The launches, within the plan's loop if it has one. `reset` gives the line that restores a buffer.
    std::string looped(const std::string& launches,
                       const std::function<std::string(const Buffer&)>& reset) const;

    /// The parts that the patterns of both back ends have: summary, function, file, data, parameters (of
    /// numbers), values (of those, as main() passes them), checks, checking (their helper) and verdict.
    /// `contents` gives the code that reads a whole buffer.
    std::map<std::string, std::string>
    commonParts(const std::function<std::string(const Buffer&)>& contents) const;
    std::vector<std::string> swappedNames() const;

private:
    std::string write(const Syntax& syntax, int outer) const;
    std::string writeCall(const Syntax& syntax, int outer) const;
    bool isReal(const Syntax& syntax) const;
    std::string literal(Number number) const;
    std::string check(const Buffer& buffer, const Comparison& comparison, const std::string& contents) const;

    const Plan& m_plan;
    bool m_isPython;
    Reader m_reader;
};

/// Whether HostCode can write the operator or the call at the top of this expression.
bool canWrite(const Syntax& syntax);

} // namespace ks::exporting
