// The probes of assignments, accesses and calls, and the count of what an expression computes.
#include "engine/client/instrument/ProbeWriter.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/SourceFiles.h"

#include <algorithm>

namespace ks {
namespace {

using syntax::childrenOf;
using syntax::clang;

CXType typeOf(CXCursor cursor)
{
    return clang().getCanonicalType(clang().getCursorType(cursor));
}

/// Parentheses, and a conversion that the source does not spell.
std::optional<CXCursor> passedThrough(CXCursor cursor)
{
    if (cursor.kind != CXCursor_ParenExpr && cursor.kind != CXCursor_UnexposedExpr)
        return std::nullopt;
    const std::vector<CXCursor> parts = childrenOf(cursor);
    return parts.size() == 1 && (cursor.kind == CXCursor_ParenExpr || rangeOf(parts[0]) == rangeOf(cursor))
               ? std::optional(parts[0])
               : std::nullopt;
}

CXCursor bare(CXCursor cursor)
{
    while (const std::optional<CXCursor> inner = passedThrough(cursor))
        cursor = *inner;
    return cursor;
}

/// libclang numbers OpenCL's address spaces from 1, in this order.
AddressSpace spaceOf(CXType type)
{
    constexpr std::array spaces = {AddressSpace::Private,  AddressSpace::Global,  AddressSpace::Shared,
                                   AddressSpace::Constant, AddressSpace::Private, AddressSpace::Generic};
    const unsigned number = type.kind == CXType_Invalid ? 0 : clang().getAddressSpace(type);
    return number < spaces.size() ? spaces.at(number) : AddressSpace::Private;
}

const char* macroNameOf(AddressSpace space)
{
    return std::array{"KS_GLOBAL", "KS_SHARED", "KS_PRIVATE", "KS_CONSTANT", "KS_GENERIC"}.at(
        static_cast<std::size_t>(space));
}

/// The variable that an lvalue or a pointer starts from.
std::string arrayOf(CXCursor cursor)
{
    if (cursor.kind == CXCursor_DeclRefExpr)
        return syntax::spellingOf(cursor);
    for (const CXCursor& part : childrenOf(cursor)) {
        if (clang().isExpression(part.kind))
            return arrayOf(part);
    }
    return {};
}

bool isOwnCall(CXCursor cursor)
{
    const CXSourceLocation definition = clang().getCursorLocation(clang().getCursorDefinition(cursor));
    return cursor.kind == CXCursor_CallExpr && fileNumberIn(syntax::fileOffsetOf(definition).first);
}

/// For each component. Functions that only move, compare or convert have none.
double flopsOfFunction(std::string name)
{
    for (const char* prefix : {"native_", "half_", "fast_"})
        name = name.starts_with(prefix) ? name.substr(std::string_view(prefix).size()) : name;
    return mentions("fma mad dot length", name)             ? 2
           : mentions("mix distance normalize cross", name) ? 3
           : mentions("sqrt rsqrt cbrt recip divide exp exp2 exp10 expm1 log log2 log10 log1p pow powr pown "
                      "sin cos tan sincos asin acos atan atan2 sinh cosh tanh erf erfc hypot fmod",
                      name)
               ? 1
               : 0;
}

/// The offset of `.y` or `.s5` in components; nothing for several.
std::optional<std::size_t> componentIndex(std::string_view name)
{
    const std::size_t index = name.size() == 1 ? std::string_view("xyzw").find(name[0])
                              : name.size() == 2 && name[0] == 's'
                                  ? std::string_view("0123456789abcdef").find(lowered(name)[1])
                                  : std::string_view::npos;
    return index == std::string_view::npos ? std::nullopt : std::optional(index);
}

} // namespace

void ProbeWriter::wrap(SourceRange range, const std::string& opening, const std::function<void()>& inside)
{
    m_editor.insert(range.begin, opening + '(');
    inside();
    m_editor.insert(range.end, "))");
}

std::string ProbeWriter::textOf(CXCursor cursor) const
{
    const SourceRange range = rangeOf(cursor);
    std::string text;
    for (const char c : m_editor.text(range.begin, range.end)) {
        if (c > ' ' || (!text.empty() && !contains(" [(", text.substr(text.size() - 1))))
            text += std::max(c, ' ');
    }
    return replaced(replaced(text, " ]", "]"), " )", ")");
}

/// Of a unary or binary operator, which libclang names only from version 17.
std::string_view ProbeWriter::signOf(CXCursor cursor) const
{
    const std::vector<CXCursor> parts = childrenOf(cursor);
    if (parts.empty())
        return {};
    const SourceRange whole = rangeOf(cursor), first = rangeOf(parts[0]);
    std::size_t begin = m_editor.tokenAt(first.begin > whole.begin ? whole.begin : first.end);
    begin += m_editor.token(begin).text == ")"; // the range of `(float4)(x)` ends before it
    const std::size_t end = m_editor.tokenAt(first.begin > whole.begin ? first.begin
                                             : parts.size() > 1        ? rangeOf(parts[1]).begin
                                                                       : whole.end);
    return begin < end ? m_editor.text(m_editor.token(begin).offset, m_editor.token(end - 1).offset + 1) : "";
}

/// `v.xy` or `v[k]` of an OpenCL vector, which has no address.
bool ProbeWriter::isComponent(CXCursor cursor) const
{
    if (m_isCxx || (cursor.kind != CXCursor_UnexposedExpr && cursor.kind != CXCursor_ArraySubscriptExpr))
        return false;
    const std::vector<CXCursor> parts = childrenOf(cursor);
    return !parts.empty() && typeOf(parts[0]).kind == CXType_ExtVector &&
           rangeOf(parts[0]).begin == rangeOf(cursor).begin && rangeOf(parts[0]).end < rangeOf(cursor).end;
}

bool ProbeWriter::isInMemory(CXCursor written) const
{
    const CXCursor cursor = bare(written);
    const std::vector<CXCursor> parts = childrenOf(cursor);
    if (isComponent(cursor))
        return isInMemory(parts[0]);
    if (cursor.kind == CXCursor_MemberRefExpr)
        return !parts.empty() && parts[0].kind != CXCursor_CXXThisExpr &&
               (signOf(cursor).starts_with("->") || isInMemory(parts[0]));
    if (cursor.kind != CXCursor_DeclRefExpr)
        return cursor.kind == CXCursor_ArraySubscriptExpr ||
               (cursor.kind == CXCursor_UnaryOperator && signOf(cursor) == "*");
    const CXCursor variable = clang().getCursorReferenced(cursor);
    const CXType type = clang().getCursorType(variable);
    return m_sharedVariables.contains(rangeOf(variable).end) ||
           (type.kind == CXType_LValueReference &&
            !clang().isConstQualifiedType(clang().getPointeeType(type)));
}

void ProbeWriter::countFlops(CXCursor cursor, double each)
{
    const Type type = probedType(typeOf(cursor));
    if (type.form > Type::Form::Vector || !isFloatingPoint(type.scalar) || m_options.recordsValues)
        return;
    if (CXEvalResult constant = clang().Cursor_Evaluate(cursor))
        return clang().EvalResult_dispose(constant);
    const double flops = each * static_cast<double>(type.length);
    probeAt(m_context.step).flops += flops;
    probeAt(m_context.step).doubleFlops += type.scalar == Scalar::Double ? flops : 0;
}

void ProbeWriter::expression(CXCursor written, Use use)
{
    const CXCursor cursor = bare(written);
    const std::vector<CXCursor> parts = childrenOf(cursor);
    const bool isOperator = cursor.kind == CXCursor_BinaryOperator || cursor.kind == CXCursor_UnaryOperator ||
                            cursor.kind == CXCursor_CompoundAssignOperator;
    const std::string_view sign = isOperator ? signOf(cursor) : "";
    probeAt(m_context.step).operations += isOperator || cursor.kind == CXCursor_ArraySubscriptExpr;
    if (cursor.kind == CXCursor_UnaryExpr || (isOperator && sign.empty()))
        return; // sizeof evaluates nothing, and the operator of a built-in macro is out of reach
    if (parts.size() == 2 && isOperator && contains("+-*/", sign.substr(0, 1)))
        countFlops(sign.size() > 1 && typeOf(parts[1]).kind == CXType_Double ? parts[1] : cursor, 1);
    if (cursor.kind == CXCursor_LambdaExpr) {
        if (!parts.empty() && parts.back().kind == CXCursor_CompoundStmt)
            function(cursor, parts.back(), false);
    } else if (sign == "=" || cursor.kind == CXCursor_CompoundAssignOperator || sign == "++" ||
               sign == "--") {
        assignment(cursor, parts[0], parts.size() > 1 ? std::optional(parts[1]) : std::nullopt, sign);
    } else if (sign == "&" && parts.size() == 1) {
        expression(parts[0], Use::Address);
    } else if (cursor.kind == CXCursor_CallExpr) {
        call(cursor);
    } else if (isInMemory(cursor)) {
        access(cursor, use, -1);
    } else if (sign == "&&" || sign == "||" || cursor.kind == CXCursor_ConditionalOperator) {
        expression(parts[0]);
        std::ranges::for_each(std::span(parts).subspan(1), [&](const CXCursor& part) { operand(part); });
    } else if (cursor.kind != CXCursor_DeclRefExpr && cursor.kind != CXCursor_StmtExpr) {
        operands(cursor);
    }
}

/// Those of a cast may include the expressions within its type, which come first.
void ProbeWriter::operands(CXCursor cursor)
{
    std::size_t done = rangeOf(cursor).begin;
    for (const CXCursor& part : childrenOf(cursor)) {
        if (const SourceRange range = rangeOf(part);
            clang().isExpression(part.kind) && range.begin >= done && range.end <= rangeOf(cursor).end) {
            expression(part);
            done = range.end;
        }
    }
}

/// One that is not always evaluated needs a step of its own, if it has flops to count.
void ProbeWriter::operand(CXCursor cursor)
{
    const auto computes = [&](const CXCursor& part) {
        const Type type = probedType(typeOf(part));
        return (part.kind == CXCursor_BinaryOperator || part.kind == CXCursor_CallExpr) &&
               type.form <= Type::Form::Vector && isFloatingPoint(type.scalar);
    };
    if (m_options.recordsValues ||
        (!computes(cursor) && std::ranges::none_of(syntax::descendantsOf(cursor), computes)))
        return expression(cursor);
    const int outer = m_context.step;
    wrap(rangeOf(cursor), concat("(KS_STEP(", addStep(Probe::Kind::Operand, rangeOf(cursor).begin), "), "),
         [&] { expression(cursor); });
    m_context.step = outer;
}

int ProbeWriter::addAccess(CXCursor cursor, CXType type, AccessKind kind)
{
    const int number = addProbe(Probe::Kind::Access, rangeOf(cursor).begin, textOf(cursor));
    Probe& probe = probeAt(number);
    probe.order = rangeOf(cursor).end * orderStep;
    probe.array = arrayOf(cursor);
    probe.type = probedType(type);
    probe.space = m_isCxx ? AddressSpace::Generic : spaceOf(type);
    probe.access = kind;
    probe.size = probe.type.size;
    if (type.kind == CXType_Atomic)
        probe.size = static_cast<std::uint64_t>(std::max(clang().Type_getSizeOf(type), 0LL));
    return number;
}

bool ProbeWriter::isWatched(int probe) const
{
    const AddressSpace space = m_result.probes.at(static_cast<std::size_t>(probe)).space;
    return m_options.recordsValues || (space != AddressSpace::Private && space != AddressSpace::Constant);
}

void ProbeWriter::assignment(CXCursor cursor, CXCursor target, std::optional<CXCursor> value,
                             std::string_view sign)
{
    const bool inMemory = isInMemory(target);
    const int number =
        inMemory ? addAccess(target, typeOf(target), sign == "=" ? AccessKind::Store : AccessKind::Update)
                 : addProbe(Probe::Kind::Value, rangeOf(target).begin, textOf(target));
    probeAt(number).type = probedType(typeOf(target));
    probeAt(number).order = rangeOf(cursor).end * orderStep + 1;
    const auto walkTarget = [&] {
        inMemory ? access(bare(target), Use::Write, number) : withinLvalue(target);
    };
    const auto walkValue = [&] { value ? expression(*value) : void(); };
    if (!m_options.recordsValues || clang().Cursor_isBitField(clang().getCursorReferenced(bare(target))) ||
        (!m_isCxx && probeAt(number).type.form == Type::Form::Opaque)) {
        walkTarget();
        return walkValue();
    }
    const bool isPostfix = !value && rangeOf(target).begin == rangeOf(cursor).begin;
    wrap(rangeOf(cursor),
         isPostfix ? concat(" KS_POSTFIX(", number, ", ", sign[0], ", ")
                   : concat(" KS_ASSIGN(", number, ", "),
         [&] {
             wrap(rangeOf(target), concat(" KS_TARGET(", number, ", "), walkTarget);
             walkValue();
         });
}

/// `probe` is that of an assignment to it, or negative.
void ProbeWriter::access(CXCursor cursor, Use use, int probe)
{
    CXCursor whole = cursor;
    while (isComponent(whole))
        whole = bare(childrenOf(whole)[0]);
    const CXType type = typeOf(cursor);
    if (use == Use::Address || isArrayType(type) || type.kind == CXType_FunctionProto ||
        clang().Cursor_isBitField(clang().getCursorReferenced(cursor)))
        return withinLvalue(cursor);
    const int number = probe < 0 ? addAccess(cursor, type, AccessKind::Load) : probe;
    std::uint64_t offset = 0;
    if (isComponent(cursor)) {
        const std::string text = textOf(cursor);
        const auto index = componentIndex(text.substr(text.rfind('.') + 1));
        const bool isOne = index && rangeOf(bare(childrenOf(cursor)[0])) == rangeOf(whole);
        probeAt(number).swizzle =
            isOne ? "" : text.substr(std::min(text.find(textOf(whole)) + textOf(whole).size(), text.size()));
        offset = isOne ? *index * probeAt(number).size : 0;
        probeAt(number).size = isOne ? probeAt(number).size : probedType(typeOf(whole)).size;
        probeAt(number).space = spaceOf(typeOf(whole));
    }
    if (!isWatched(number) || (!m_isCxx && probeAt(number).type.form == Type::Form::Opaque))
        return withinLvalue(cursor);
    const auto locate = [&] {
        wrap(rangeOf(whole),
             concat(" KS_AT(", number, ", ", macroNameOf(probeAt(number).space), ", ", int(use != Use::Read),
                    ", ", offset, ", ", probeAt(number).size, ", "),
             [&] { withinLvalue(whole); });
    };
    if (m_options.recordsValues && use == Use::Read)
        wrap(rangeOf(cursor), concat(" KS_VALUE(", number, ", "), locate);
    else
        locate();
}

/// The indices and the pointers that are read on the way to an lvalue.
void ProbeWriter::withinLvalue(CXCursor written)
{
    const CXCursor cursor = bare(written);
    const std::vector<CXCursor> parts = childrenOf(cursor);
    if (parts.empty() || cursor.kind == CXCursor_DeclRefExpr)
        return;
    const bool isMember = cursor.kind == CXCursor_MemberRefExpr;
    if (!isMember && !isComponent(cursor) && cursor.kind != CXCursor_ArraySubscriptExpr)
        return cursor.kind == CXCursor_CallExpr ? call(cursor) : operands(cursor);
    const bool readsPointer = typeOf(bare(parts[0])).kind == CXType_Pointer;
    if (clang().isExpression(parts[0].kind))
        expression(parts[0], readsPointer ? Use::Read : Use::Address);
    if (!isMember && parts.size() > 1)
        expression(parts[1]);
}

void ProbeWriter::call(CXCursor cursor)
{
    std::vector<CXCursor> arguments;
    for (int k = 0; k < clang().Cursor_getNumArguments(cursor); ++k)
        arguments.push_back(clang().Cursor_getArgument(cursor, static_cast<unsigned>(k)));
    const std::string spelling = syntax::spellingOf(cursor);
    const std::string name(m_editor.token(m_editor.tokenAt(rangeOf(cursor).begin)).text);
    const bool isOwn = isOwnCall(cursor);
    probeAt(m_context.step).operations += 1;
    if (spelling.starts_with("operator") && spelling.ends_with('=') && arguments.size() == 2 &&
        !contains(" == != <= >= ", concat(' ', spelling.substr(8), ' ')))
        return assignment(cursor, arguments[0], arguments[1], std::string_view(spelling).substr(8));
    if (!isOwn && (vectorAccess(cursor, name, arguments) || imageWrite(cursor, name, arguments)))
        return;
    if (!isOwn && !arguments.empty())
        countFlops(mentions("dot length distance", name) ? arguments[0] : cursor, flopsOfFunction(name));
    if (!isOwn &&
        (name.starts_with("async_work_group") || name.starts_with("write_image") || name == "memcpy" ||
         (m_options.recordsValues ? name.starts_with("surf") || mentions(textOf(cursor), "store_matrix_sync")
                                  : name.starts_with("read_image"))))
        m_result.opaqueCalls.insert(name);
    const bool isAtomic =
        !isOwn && !arguments.empty() && name.starts_with("atom") && !contains(name, "fence");
    for (std::size_t k = 0, done = rangeOf(cursor).begin; k < arguments.size(); ++k) {
        const SourceRange range = rangeOf(arguments[k]);
        if (range.begin < done || range.end > rangeOf(cursor).end)
            continue; // a default
        done = range.end;
        if (!isAtomic || k > 0) {
            expression(arguments[k]);
            continue;
        }
        const CXType given = typeOf(bare(arguments[0]));
        const int number = addAccess(arguments[0],
                                     isArrayType(given) ? clang().getPointeeType(typeOf(arguments[0]))
                                                        : clang().getPointeeType(given),
                                     name.starts_with("atomic_load") ? AccessKind::Load : AccessKind::Atomic);
        Probe& probe = probeAt(number);
        probe.name = probe.name.starts_with('&') ? probe.name.substr(1) : concat("*(", probe.name, ')');
        wrap(range,
             concat(" KS_POINTER(", number, ", ", macroNameOf(probe.space), ", ",
                    int(probe.access == AccessKind::Atomic), ", 0, ", probe.size, ", "),
             [&] { expression(arguments[0]); });
    }
}

/// write_imagef(image, at, value), and surf2Dwrite(value, surface, xInBytes, y). The coordinates are
/// evaluated twice, so they must have no effects.
bool ProbeWriter::imageWrite(CXCursor cursor, const std::string& name, const std::vector<CXCursor>& arguments)
{
    const bool isSurface = mentions("surf1Dwrite surf2Dwrite surf3Dwrite", name);
    if (!m_options.recordsValues || arguments.size() < 3 || (!isSurface && !name.starts_with("write_image")))
        return false;
    const CXCursor value = isSurface ? arguments[0] : arguments.back();
    const std::uint64_t dimensions =
        isSurface ? static_cast<std::uint64_t>(name[4] - '0')
                  : std::min<std::uint64_t>(probedType(typeOf(arguments[1])).length, 3);
    std::vector<std::string> at(3, "0");
    for (std::size_t axis = 0; axis < dimensions; ++axis) {
        const CXCursor given = arguments.at(isSurface ? std::min(2 + axis, arguments.size() - 1) : 1);
        const std::string text = textOf(given);
        if (contains(text, "++") || contains(text, "--") || contains(text, "//") ||
            std::ranges::any_of(syntax::descendantsOf(given), isOwnCall) || isOwnCall(given))
            return false;
        at[axis] = concat('(', text, ')', !isSurface && dimensions > 1 ? concat('.', "xyz"[axis]) : "");
    }
    at[0] += isSurface ? concat(" / (int)sizeof(", textOf(value), ')') : "";
    const int number = addAccess(arguments[isSurface], typeOf(value), AccessKind::Store);
    probeAt(number).space = AddressSpace::Image;
    probeAt(number).size = dimensions;
    wrap(rangeOf(cursor), concat("(KS_PIXEL(", number, ", ", join(at, ", "), "), "),
         [&] { wrap(rangeOf(value), concat(" KS_VALUE(", number, ", "), [&] { expression(value); }); });
    return true;
}

/// vload4(offset, p), vstore_half2(value, offset, p) and their kin.
bool ProbeWriter::vectorAccess(CXCursor cursor, const std::string& name,
                               const std::vector<CXCursor>& arguments)
{
    const bool stores = name.starts_with("vstore");
    if (m_isCxx || (!stores && !name.starts_with("vload")) || arguments.size() != 2U + stores)
        return false;
    const std::size_t digits = std::min(name.find_first_of("12348"), name.size());
    auto width = static_cast<std::uint64_t>(
        parseInteger(name.substr(digits, name.find('_', digits) - digits)).value_or(1));
    const CXType given = typeOf(bare(arguments.back()));
    const int number = addAccess(
        arguments.back(), clang().getPointeeType(isArrayType(given) ? typeOf(arguments.back()) : given),
        stores ? AccessKind::Store : AccessKind::Load);
    Probe& probe = probeAt(number);
    probe.size *= width;
    probe.name = concat(name, '(', textOf(arguments[stores]), ", ", probe.name, ')');
    probe.type = probedType(typeOf(stores ? bare(arguments[0]) : cursor));
    if (!isWatched(number))
        return false;
    width += width == 3 && contains(name, "a_half");
    const std::size_t open = m_editor.token(m_editor.tokenAt(rangeOf(cursor).begin) + 1).offset;
    m_editor.insert(rangeOf(cursor).begin,
                    concat(stores ? " KS_VSTORE(" : " KS_VLOAD(", number, ", ", macroNameOf(probe.space),
                           ", ", probe.size, ", ", width, ", "));
    m_editor.insert(open, ",");
    m_editor.erase(open, open + 1);
    for (const CXCursor& argument : arguments)
        wrap(rangeOf(argument), "(", [&] { expression(argument); });
    return true;
}

} // namespace ks
