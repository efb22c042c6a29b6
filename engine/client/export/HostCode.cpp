#include "engine/client/export/HostCode.h"

#include "engine/client/export/Checking.h"
#include "engine/common/base/Json.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/NpyHeader.h"
#include "engine/common/source/SourceFiles.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace ks::exporting {
namespace {

using Kind = Syntax::Kind;

constexpr std::string_view reservedNames = "and as assert async await def del elif except finally from "
                                           "global import in is lambda nonlocal not or pass "
                                           "raise try with yield None True False auto bool break case catch "
                                           "char class const continue default delete do "
                                           "double else enum export float for friend goto if int long "
                                           "namespace new operator private public register "
                                           "return short signed static struct switch template this throw "
                                           "union unsigned using virtual void while xor "
                                           "np cp cl os sys time range len min max abs print bytes itertools "
                                           "queue stream context device devices program "
                                           "programs module kernel kernels check checked load read upload "
                                           "download arguments right times run start std "
                                           "test main argc argv library set launch config attribute error";

/// Both languages have these under the same names, with one argument and a floating-point result.
constexpr std::string_view realFunctions =
    "sin cos tan sinh cosh tanh exp exp2 log log2 log10 sqrt cbrt floor ceil";

/// Levels at which C and Python agree. The other operators have level 1 and always get brackets within
/// others.
int levelOf(const std::string& sign)
{
    return sign == "*" || sign == "/" || sign == "%" ? 4 : sign == "+" || sign == "-" ? 3 : 1;
}

std::string bracketed(const std::string& text, bool needed)
{
    return needed ? concat('(', text, ')') : text;
}

void appendFile(const Program& program, std::size_t file, std::vector<std::size_t>& open, std::string& text)
{
    if (std::ranges::count(open, file) > 0 || text.size() > maxSourceBytes)
        return;
    open.push_back(file);
    const std::string_view code = asText(program.files.at(file));
    const bool once = contains(code, "pragma once");
    text += once ? concat("#ifndef INCLUDED_", file, "\n#define INCLUDED_", file, '\n') : "";
    for (const std::string& line : split(trimmed(code), '\n')) {
        const bool isDirective = trimmed(line).starts_with('#');
        if (const auto included = isDirective ? fileNumberIn(line) : std::nullopt)
            appendFile(program, *included, open, text);
        else if (!isDirective || !contains(line, "pragma once"))
            text += line + '\n';
    }
    text += once ? "#endif\n" : "";
    open.pop_back();
}

std::string hexText(ByteSpan bytes, std::string_view prefix)
{
    std::string text;
    for (const std::byte byte : bytes) {
        const auto code = std::to_integer<unsigned>(byte);
        text += concat(prefix, "0123456789abcdef"[code >> 4], "0123456789abcdef"[code & 15]);
    }
    return text;
}

} // namespace

std::string hostName(const std::string& name)
{
    std::string safe = name;
    std::ranges::replace_if(safe, [](char c) { return !isWordCharacter(c) || c == '$'; }, '_');
    return (isIdentifier(safe) ? "" : "_") + safe + (mentions(reservedNames, safe) ? "_" : "");
}

std::string filledIn(std::string_view pattern, const std::map<std::string, std::string>& parts)
{
    std::string text;
    for (bool isKey = false; const std::string& piece : split(pattern, '@'))
        text += std::exchange(isKey, !isKey) ? parts.at(piece) : piece;
    return text;
}

std::string indented(std::string_view lines, std::size_t depth)
{
    std::string text;
    for (const std::string& line : split(lines, '\n'))
        text += line.empty() ? "" : concat(std::string(4 * depth, ' '), line, '\n');
    return text;
}

std::string quotedText(std::string_view text)
{
    return jsonText(std::string(text));
}

std::string joinedSource(const Program& program)
{
    std::string text;
    for (const std::string& option : program.options) {
        if (const std::size_t equals = option.find('='); option.starts_with("-D"))
            text += concat("#define ", option.substr(2, equals - 2), ' ', option.substr(equals + 1), '\n');
    }
    text += program.preamble;
    for (std::vector<std::size_t> open; const std::size_t file : program.sources)
        appendFile(program, file, open, text += text.empty() ? "" : "\n");
    if (!program.aliases.empty())
        fail(Cause::Usage, "a source that names a header through a macro cannot be exported as one file");
    return text;
}

std::vector<std::string> otherOptions(const Program& program)
{
    std::vector<std::string> options = program.options;
    std::erase_if(options, [](const std::string& option) {
        return option.starts_with("-D") || contains(option, "diag-suppress");
    });
    return options;
}

std::string sourceLiteral(const std::string& text, Language language)
{
    if (language == Language::Python)
        return contains(text, R"(""")") ? quotedText(text) : concat(R"(r""")", '\n', text, R"(""")");
    std::string mark = "kernel";
    while (contains(text, ')' + mark))
        mark += '_';
    return concat("R\"", mark, "(\n", text, ')', mark, '"');
}

std::string_view numpyType(Scalar scalar)
{
    constexpr std::array names = {"np.uint8",  "np.int8",    "np.uint8",   "np.int16",  "np.uint16",
                                  "np.int32",  "np.uint32",  "np.int64",   "np.uint64", "np.float16",
                                  "np.uint16", "np.float32", "np.float64", "np.uint8",  "np.uint8"};
    return names.at(static_cast<std::size_t>(scalar));
}

std::string_view cppType(Scalar scalar)
{
    constexpr std::array names = {"uint8_t",  "int8_t",   "uint8_t", "int16_t",  "uint16_t",
                                  "int32_t",  "uint32_t", "int64_t", "uint64_t", "uint16_t",
                                  "uint16_t", "float",    "double",  "uint8_t",  "uint8_t"};
    return names.at(static_cast<std::size_t>(scalar));
}

bool canWrite(const Syntax& syntax)
{
    if (syntax.kind == Kind::Call)
        return (mentions("ceil_div round_up min max", syntax.text) && syntax.operands.size() == 2) ||
               ((mentions("abs fabs", syntax.text) || mentions(realFunctions, syntax.text)) &&
                syntax.operands.size() == 1);
    return syntax.kind != Kind::Element || syntax.path.empty();
}

bool HostCode::isReal(const Syntax& syntax) const
{
    if (syntax.kind == Kind::Literal)
        return std::holds_alternative<double>(syntax.value);
    if (syntax.kind == Kind::Call && mentions(realFunctions, syntax.text))
        return true;
    if (syntax.kind == Kind::Element)
        return isFloatingPoint(m_plan.buffer(syntax.text).type.scalar);
    const auto number = std::ranges::find(m_plan.numbers, syntax.text, &NumberParameter::name);
    return syntax.kind == Kind::Name
               ? number != m_plan.numbers.end() && isFloatingPoint(number->scalar)
               : std::ranges::any_of(syntax.operands, [this](const Syntax& one) { return isReal(one); });
}

std::string HostCode::literal(Number number) const
{
    const double real = toDouble(number);
    if (!std::isfinite(real))
        return concat(real < 0 ? "-" : "", std::isnan(real) ? (m_isPython ? "np.nan" : "NAN")
                                           : m_isPython     ? "np.inf"
                                                            : "INFINITY");
    const std::string text = numberText(number);
    return std::holds_alternative<std::uint64_t>(number)
               ? concat(std::get<std::uint64_t>(number), m_isPython ? "" : "ull")
               : text;
}

/// `outer` is the level that the text must bind at least as tightly as.
std::string HostCode::write(const Syntax& syntax, int outer) const
{
    const std::vector<Syntax>& operands = syntax.operands;
    if (syntax.kind == Kind::Literal)
        return bracketed(literal(syntax.value), outer > 0 && toDouble(syntax.value) < 0);
    if (syntax.kind == Kind::Name)
        return hostName(syntax.text);
    if (syntax.kind == Kind::Element)
        return m_reader(m_plan.buffer(syntax.text), write(operands.at(0), 0));
    if (syntax.kind == Kind::Call)
        return writeCall(syntax, outer);
    std::string sign = syntax.text;
    if (operands.size() == 1)
        return bracketed((m_isPython && sign == "!" ? "not " : sign) + write(operands[0], 5), outer > 0);
    if (operands.size() == 3) {
        const std::string test = write(operands[0], 2), yes = write(operands[1], 2),
                          no = write(operands[2], 2);
        return bracketed(m_isPython ? concat(yes, " if ", test, " else ", no)
                                    : concat(test, " ? ", yes, " : ", no),
                         outer > 0);
    }
    const int level = levelOf(sign);
    std::string left = write(operands[0], level == 1 ? 2 : level);
    const std::string right = write(operands[1], level + 1);
    if (m_isPython && (sign == "&&" || sign == "||"))
        return concat("bool(", left, sign == "&&" ? " and " : " or ", right, ')');
    if (m_isPython && sign == "/" && !isReal(syntax))
        sign = "//";
    if (sign == "%" && isReal(syntax))
        return concat(m_isPython ? "np.fmod(" : "std::fmod(", left, ", ", right, ')');
    if (!m_isPython && sign == "<<" && operands[0].kind == Kind::Literal)
        left = concat("int64_t(", left, ')');
    return bracketed(concat(left, ' ', sign, ' ', right), level < outer);
}

std::string HostCode::writeCall(const Syntax& syntax, int outer) const
{
    const auto operation = [](const char* sign, const Syntax& left, const Syntax& right) {
        return Syntax{Kind::Operator, sign, {}, {left, right}};
    };
    const Syntax &first = syntax.operands.front(), &last = syntax.operands.back();
    if (syntax.text == "ceil_div" || syntax.text == "round_up") {
        const Syntax below =
            last.kind == Kind::Literal && !isReal(last)
                ? operation("+", first,
                            {Kind::Literal, "", static_cast<std::int64_t>(toDouble(last.value)) - 1})
                : operation("-", operation("+", first, last), {Kind::Literal, "", std::int64_t(1)});
        const Syntax quotient = operation("/", below, last);
        return write(syntax.text == "ceil_div" ? quotient : operation("*", quotient, last), outer);
    }
    if (mentions(realFunctions, syntax.text))
        return concat(m_isPython ? "np." : "std::", syntax.text, '(', write(first, 0), ')');
    if (syntax.operands.size() == 1)
        return concat(m_isPython ? "abs(" : "std::abs(", write(first, 0), ')');
    return concat(m_isPython ? syntax.text
                             : concat("std::", syntax.text, isReal(syntax) ? "<double>" : "<int64_t>"),
                  '(', write(first, 0), ", ", write(last, 0), ')');
}

std::string HostCode::list(const std::vector<Syntax>& items, std::string_view cast) const
{
    std::vector<std::string> texts;
    for (const Syntax& item : items)
        texts.push_back(cast.empty() || item.kind == Kind::Literal
                            ? expression(item)
                            : concat(cast, '(', expression(item), ')'));
    return m_isPython ? concat('(', join(texts, ", "), texts.size() == 1 ? ",)" : ")") : join(texts, ", ");
}

std::string HostCode::value(const ValueArgument& value, const Type& type, const std::string& variable,
                            const std::function<std::string(const ValueArgument::Pointer&)>& address) const
{
    if (value.tensorMap)
        fail(Cause::Usage, "a kernel that takes a tensor map cannot be exported yet");
    if (type.form == Type::Form::Vector && type.size == value.bytes.size() && isNumPyType(type.scalar) &&
        type.scalar != Scalar::Half) {
        std::vector<Syntax> components;
        for (std::size_t at = 0; at < type.size; at += sizeOf(type.scalar))
            components.push_back({Kind::Literal, "", loadNumber(type.scalar, &value.bytes[at])});
        return m_isPython ? concat("np.array(", list(components), ", ", numpyType(type.scalar), ").view(\"V",
                                   type.size, "\")")
                          : concat("alignas(16) ", cppType(type.scalar), ' ', variable, "[] = {",
                                   list(components), "};\n");
    }
    const ByteSpan bytes = value.bytes;
    if (!m_isPython) {
        std::string text = concat("alignas(64) unsigned char ", variable, "[] = {",
                                  hexText(bytes, ",0x").substr(bytes.empty() ? 0 : 1), "};\n");
        for (const ValueArgument::Pointer& pointer : value.pointers)
            text += concat("*reinterpret_cast<uint64_t*>(", variable, " + ", pointer.offset,
                           ") = ", address(pointer), ";\n");
        return text;
    }
    std::vector<std::string> pieces;
    std::size_t done = 0;
    const auto addBytes = [&](std::size_t end) {
        if (end > done)
            pieces.push_back(concat("bytes.fromhex(\"",
                                    hexText(bytes.subspan(done, std::min(end, bytes.size()) - done), ""),
                                    "\")"));
    };
    for (const ValueArgument::Pointer& pointer : value.pointers) {
        addBytes(pointer.offset);
        pieces.push_back(concat("np.uint64(", address(pointer), ").tobytes()"));
        done = std::min(pointer.offset + 8, bytes.size());
    }
    addBytes(bytes.size());
    return concat("np.frombuffer(", join(pieces, " + "), ", \"V", bytes.size(), "\")");
}

std::string HostCode::looped(const std::string& launches,
                             const std::function<std::string(const Buffer&)>& reset) const
{
    if (!m_plan.loop)
        return launches;
    const Loop& loop = *m_plan.loop;
    std::string between;
    for (const std::vector<std::string>& pair : loop.swap) {
        const std::string first = hostName(m_plan.buffer(pair.at(0)).name),
                          second = hostName(m_plan.buffer(pair.at(1)).name);
        between += m_isPython ? concat(first, ", ", second, " = ", second, ", ", first, '\n')
                              : concat("std::swap(", first, ", ", second, ");\n");
    }
    for (const std::string& name : loop.reset)
        between += reset(m_plan.buffer(name));
    if (m_isPython)
        return concat(
            "for iteration in ",
            loop.count ? concat("range(", expression(*loop.count), ')') : "itertools.count()", ":\n",
            indented(concat(between.empty() ? "" : "if iteration > 0:\n", indented(between), launches,
                            loop.condition ? concat("if not ", write(*loop.condition, 2), ":\n    break\n")
                                           : "")));
    return concat(
        "for (int64_t iteration = 0;", loop.count ? " iteration < " + write(*loop.count, 2) : "",
        "; ++iteration) {\n",
        indented(concat(between.empty() ? "" : concat("if (iteration > 0) {\n", indented(between), "}\n"),
                        launches,
                        loop.condition ? concat("if (!", write(*loop.condition, 5), ")\n    break;\n") : "")),
        "}\n");
}

std::vector<std::string> HostCode::swappedNames() const
{
    std::vector<std::string> names;
    for (const std::vector<std::string>& pair : m_plan.loop.value_or(Loop()).swap)
        std::ranges::transform(pair, std::back_inserter(names), hostName);
    return names;
}

std::string HostCode::check(const Buffer& buffer, const Comparison& comparison,
                            const std::string& contents) const
{
    const Scalar scalar = comparison.scalar;
    std::string arguments = concat(
        quotedText(comparison.label), ", ", contents, ", ", quotedText(buffer.expectedFile),
        m_isPython ? concat(", ", numpyType(scalar)) : "", ", ", comparison.rtol, ", ", comparison.atol);
    const bool isNarrow =
        isFloatingPoint(scalar) && (m_isPython ? !isNumPyType(scalar) : sizeOf(scalar) <= 2);
    if (comparison.stride != sizeOf(scalar) || isNarrow)
        arguments += concat(", ", comparison.offset, ", ", comparison.stride);
    if (isNarrow)
        arguments += concat(", ", precisionOf(scalar).first);
    return m_isPython ? concat("right &= check(", arguments, ")\n")
                      : concat("right &= test::check<", cppType(scalar), ">(", arguments, ");\n");
}

std::map<std::string, std::string>
HostCode::commonParts(const std::function<std::string(const Buffer&)>& contents) const
{
    std::string parameters, values, checks, summary;
    for (const NumberParameter& number : m_plan.numbers) {
        parameters +=
            concat(m_isPython ? "" : concat(cppType(number.scalar), ' '), hostName(number.name), ", ");
        values += literal(number.value) + ", ";
    }
    for (const Buffer& buffer : m_plan.buffers) {
        for (const Comparison& comparison : buffer.comparisons)
            checks += check(buffer, comparison, contents(buffer));
    }
    for (const std::string& line : split(m_plan.summary, '\n'))
        summary += concat(m_isPython ? "# " : "// ", replaced(replaced(line, "\r", " "), "\\", "/"), '\n');
    const std::string data = std::filesystem::path(m_plan.dataFolder).filename();
    return {
        {"summary", summary},
        {"function", m_plan.function},
        {"file", isPlainWord(m_plan.fileName) ? m_plan.fileName : "FILE"},
        {"parameters", parameters},
        {"values", values},
        {"checks", checks},
        {"device", quotedText(m_plan.device)},
        {"headers", std::string(cppHeaders)},
        {"verdict", checks.empty() ? "ran, with nothing to verify" : "verified"},
        {"checking", filledIn(m_isPython ? pythonChecking : cppChecking,
                              {{"data", quotedText(data)}, {"absolute", quotedText(m_plan.dataFolder)}})}};
}

} // namespace ks::exporting
