// The probes of functions, statements and declarations.
#include "engine/client/instrument/ProbeWriter.h"
#include "engine/client/instrument/TraceLog.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"

#include <algorithm>

namespace ks {
namespace {

using syntax::childrenOf;
using syntax::clang;

bool isLoop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

bool isLabelled(CXCursor cursor)
{
    return cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt ||
           cursor.kind == CXCursor_LabelStmt;
}

} // namespace

bool isArrayType(CXType type)
{
    const CXTypeKind kind = clang().getCanonicalType(type).kind;
    return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
           kind == CXType_DependentSizedArray;
}

SourceRange rangeOf(CXCursor cursor)
{
    const CXSourceRange extent = clang().getCursorExtent(cursor);
    unsigned begin = 0, end = 0;
    clang().getFileLocation(clang().getRangeStart(extent), nullptr, nullptr, nullptr, &begin);
    clang().getFileLocation(clang().getRangeEnd(extent), nullptr, nullptr, nullptr, &end);
    return {begin, end};
}

ProbeWriter::ProbeWriter(const syntax::TranslationUnit& unit, const ProbeOptions& options, std::size_t file,
                         SourceEditor& editor, ProbedProgram& result)
    : m_unit(unit),
      m_options(options),
      m_file(file),
      m_editor(editor),
      m_result(result),
      m_isCxx(factsOf(result.program.backend).isCxx)
{
}

int ProbeWriter::addProbe(Probe::Kind kind, std::size_t offset, std::string name)
{
    m_result.probes.push_back({kind, m_file, m_editor.lineAt(offset), m_context.statementLine,
                               offset * orderStep, m_context.parent,
                               m_context.loopDepth > 0 || !m_context.isKernel, std::move(name)});
    return static_cast<int>(m_result.probes.size() - 1);
}

int ProbeWriter::addStep(Probe::Kind kind, std::size_t offset)
{
    if (kind != Probe::Kind::Operand)
        m_context.statementLine = m_editor.lineAt(offset);
    return m_context.step = addProbe(kind, offset);
}

void ProbeWriter::function(CXCursor declaration, CXCursor body, bool isKernel)
{
    const Context outer = std::exchange(m_context, {.isKernel = isKernel});
    m_context.returnsValue = clang().getCursorResultType(declaration).kind != CXType_Void;
    const SourceRange range = rangeOf(body);
    const int enter =
        addStep(Probe::Kind::Enter, syntax::fileOffsetOf(clang().getCursorLocation(declaration)).second);
    probeAt(enter).name =
        declaration.kind == CXCursor_LambdaExpr ? "lambda" : syntax::spellingOf(declaration);
    probeAt(enter).order = 0;
    m_context.enter = m_context.parent = enter;
    m_context.leave = addProbe(Probe::Kind::Leave, range.end - 1);
    probeAt(m_context.leave).order = UINT64_MAX;
    std::string opening = concat(" KS_ENTER(", enter, ", ", m_context.leave, ");");
    for (const CXCursor& parameter : childrenOf(declaration))
        opening += parameter.kind == CXCursor_ParmDecl &&
                           !m_options.avoided.contains({m_file, m_context.statementLine})
                       ? variableProbe(parameter, true)
                       : "";
    m_editor.insert(range.begin + 1, opening);
    block(body);
    m_editor.insert(range.end - 1, concat(" KS_LEAVE(", m_context.leave, "); "));
    m_context = outer;
}

/// Takes in what libclang leaves out of the statement's range, such as `__shared__`.
std::size_t ProbeWriter::statementBegin(CXCursor cursor) const
{
    std::size_t first = m_editor.tokenAt(rangeOf(cursor).begin);
    for (int depth = 0; cursor.kind == CXCursor_DeclStmt && first > 0; --first) {
        const Token before = m_editor.token(first - 1);
        if (depth == 0 && before.kind != Token::Kind::Word && before.text != ")")
            break;
        depth += before.text == ")" ? 1 : before.text == "(" ? -1 : 0;
    }
    return m_editor.token(first).offset;
}

/// Past its semicolon, which libclang leaves out of most statements.
std::size_t ProbeWriter::statementEnd(CXCursor cursor) const
{
    const std::size_t end = rangeOf(cursor).end;
    if (cursor.kind == CXCursor_CompoundStmt || cursor.kind == CXCursor_DeclStmt ||
        (cursor.kind == CXCursor_NullStmt && m_editor.text(end - 1, end) == ";"))
        return end;
    if ((isLoop(cursor) && cursor.kind != CXCursor_DoStmt) || isLabelled(cursor) ||
        cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_SwitchStmt ||
        cursor.kind == CXCursor_UnexposedStmt) {
        if (const std::vector<CXCursor> parts = childrenOf(cursor); !parts.empty())
            return statementEnd(parts.back());
    }
    return m_editor.token(m_editor.findSign(m_editor.tokenAt(end), ';')).offset + 1;
}

/// Clang drops a statement that it cannot understand, which leaves tokens between those that it kept.
void ProbeWriter::block(CXCursor compound)
{
    std::size_t done = rangeOf(compound).begin + 1;
    const auto markGap = [&](std::size_t end) {
        const std::size_t first = m_editor.tokenAt(done), last = m_editor.tokenAt(end);
        const std::span gap = std::span(m_editor.tokens()).subspan(first, last > first ? last - first : 0);
        if (std::ranges::count(gap, Token::Kind::Directive, &Token::kind) > 0 &&
            !m_unit.hasErrorWithin(compound))
            return; // a branch of an #if that is not taken
        for (const Token& token : gap) {
            if (token.kind != Token::Kind::Directive)
                m_result.skipped.emplace(m_file, token.line);
        }
    };
    for (const CXCursor& child : childrenOf(compound)) {
        const SourceRange range = rangeOf(child);
        if (range.begin < done || range.end > rangeOf(compound).end)
            continue; // from a macro that was not expanded, or from an #include
        markGap(statementBegin(child));
        statement(child);
        done = statementEnd(child);
    }
    markGap(rangeOf(compound).end - 1);
}

void ProbeWriter::branch(CXCursor cursor)
{
    if (cursor.kind == CXCursor_CompoundStmt)
        return block(cursor);
    m_editor.insert(statementBegin(cursor), "{ ");
    statement(cursor);
    m_editor.insert(statementEnd(cursor), " }");
}

void ProbeWriter::statement(CXCursor cursor)
{
    const std::vector<CXCursor> parts = childrenOf(cursor);
    if (cursor.kind == CXCursor_CompoundStmt)
        return block(cursor);
    if (isLabelled(cursor) || (cursor.kind == CXCursor_UnexposedStmt && parts.size() == 1))
        return parts.empty() ? void() : statement(parts.back());
    const std::size_t begin = statementBegin(cursor);
    if (cursor.kind == CXCursor_NullStmt)
        return;
    const FileLine line{m_file, m_editor.lineAt(begin)};
    const bool nests = isLoop(cursor) || cursor.kind == CXCursor_IfStmt || cursor.kind == CXCursor_SwitchStmt;
    m_editor.insert(begin, concat("KS_STEP(", addStep(Probe::Kind::Statement, begin), "); "));
    if (m_options.avoided.contains(line) || cursor.kind == CXCursor_AsmStmt) {
        for (int last = m_editor.lineAt(statementEnd(cursor) - 1), at = line.second; at <= last; ++at)
            m_result.skipped.emplace(m_file, at);
        return;
    }
    if (!nests && !m_isCxx && m_unit.hasErrorWithin(cursor))
        m_result.skipped.insert(line);
    if (isLoop(cursor)) {
        loop(cursor);
    } else if (nests) {
        const std::size_t keyword = m_editor.tokenAt(begin);
        const bool isConstant = m_editor.token(keyword + 1).text == "constexpr";
        const std::size_t close = m_editor.token(m_editor.findSign(keyword + 2 + isConstant, ')')).offset;
        for (const CXCursor& part : parts) {
            if (rangeOf(part).begin > close)
                branch(part);
            else if (!isConstant && clang().isExpression(part.kind))
                expression(part);
        }
    } else if (cursor.kind == CXCursor_DeclStmt) {
        m_editor.insert(statementEnd(cursor), declarations(cursor));
    } else if (cursor.kind == CXCursor_ReturnStmt) {
        returnStatement(cursor);
    } else if (clang().isExpression(cursor.kind)) {
        expression(cursor);
    }
}

/// The test counts as the loop's end, so that lanes wait for each other before each pass.
void ProbeWriter::loop(CXCursor cursor)
{
    const std::vector<CXCursor> parts = childrenOf(cursor);
    if (parts.empty())
        return;
    const Context outer = m_context;
    const bool testsLast = cursor.kind == CXCursor_DoStmt;
    const std::size_t end = statementEnd(cursor);
    ++m_context.loopDepth;
    const int test = addStep(Probe::Kind::Loop, rangeOf(testsLast ? parts.back() : cursor).begin);
    probeAt(test).order = end * orderStep - 2 * std::min(m_context.loopDepth, orderStep / 4);
    m_context.parent = test;
    if (testsLast) {
        branch(parts[0]);
        condition(parts.back(), test);
    } else if (cursor.kind == CXCursor_ForStmt) {
        forHeader(cursor, parts, test);
        branch(parts.back());
        m_editor.insert(end, " }");
    } else if (cursor.kind == CXCursor_WhileStmt) {
        if (parts.size() == 2)
            condition(parts[0], test);
        branch(parts.back());
    } else {
        m_editor.insert(statementBegin(parts.back()),
                        concat("{ KS_STEP(", test, ");",
                               parts[0].kind == CXCursor_VarDecl ? variableProbe(parts[0], true) : ""));
        branch(parts.back());
        m_editor.insert(end, " }");
    }
    m_context = outer;
}

/// The first clause moves before the loop, where probes can follow it. The caller closes the brace.
void ProbeWriter::forHeader(CXCursor cursor, const std::vector<CXCursor>& parts, int test)
{
    const std::size_t keyword = m_editor.tokenAt(rangeOf(cursor).begin);
    const std::size_t firstSign = m_editor.findSign(keyword + 2, ';');
    const std::size_t first = m_editor.token(firstSign).offset,
                      second = m_editor.token(m_editor.findSign(firstSign + 1, ';')).offset;
    m_editor.insert(m_editor.token(keyword).offset, "{");
    m_editor.erase(m_editor.token(keyword).offset, m_editor.token(keyword + 1).offset + 1);
    const std::span clauses(parts.begin(), parts.end() - 1);
    const auto clauseIn = [&](std::size_t begin, std::size_t end) {
        return std::ranges::find_if(clauses, [&](const CXCursor& part) {
            return rangeOf(part).begin >= begin && rangeOf(part).begin < end;
        });
    };
    std::string values;
    if (const auto start = clauseIn(0, first); start != clauses.end()) {
        const Context inside = m_context;
        m_context.parent = probeAt(test).parent;
        m_context.step = test - 1;
        if (start->kind == CXCursor_DeclStmt)
            values = declarations(*start);
        else
            expression(*start);
        m_context = inside;
    }
    m_editor.insert(first + 1, values + " for (;");
    if (const auto tested = clauseIn(first, second); tested != clauses.end())
        condition(*tested, test);
    else if (m_editor.token(firstSign + 1).offset == second)
        m_editor.insert(second, concat("KS_STEP(", test, "), 1"));
    if (const auto next = clauseIn(second, SIZE_MAX); next != clauses.end()) {
        const int step = addStep(Probe::Kind::Statement, rangeOf(*next).begin);
        probeAt(step).order = probeAt(test).order - 1;
        m_editor.insert(rangeOf(*next).begin, concat("KS_STEP(", step, "), "));
        expression(*next);
    }
}

void ProbeWriter::condition(CXCursor cursor, int test)
{
    if (!clang().isExpression(cursor.kind))
        return;
    m_context.step = test;
    m_context.statementLine = probeAt(test).line;
    wrap(rangeOf(cursor), concat("(KS_STEP(", test, "), "), [&] { expression(cursor); });
}

void ProbeWriter::returnStatement(CXCursor cursor)
{
    const std::vector<CXCursor> parts = childrenOf(cursor);
    const std::string text = parts.empty() ? "" : textOf(parts[0]);
    // A null pointer and a list in braces have no type of their own.
    if (parts.empty() || !m_context.returnsValue || text.starts_with('{') || text == "NULL" ||
        (text == "0" && clang().getCanonicalType(clang().getCursorType(parts[0])).kind != CXType_Int)) {
        m_editor.insert(rangeOf(cursor).begin, concat("KS_LEAVE(", m_context.leave, "); "));
        return;
    }
    const int value = addProbe(Probe::Kind::Value, rangeOf(cursor).begin, "return");
    CXCursor written = parts[0]; // before it is converted to the function's type
    for (std::vector<CXCursor> inner; written.kind == CXCursor_UnexposedExpr &&
                                      (inner = childrenOf(written)).size() == 1 && !isComponent(written);)
        written = inner[0];
    probeAt(value).type = probedType(clang().getCursorType(written));
    wrap(rangeOf(parts[0]), concat(" KS_RETURN(", value, ", ", m_context.leave, ", "),
         [&] { expression(parts[0]); });
}

std::string ProbeWriter::declarations(CXCursor cursor)
{
    const std::vector<CXCursor> variables = childrenOf(cursor);
    if (variables.empty())
        return {};
    const std::string_view specifiers = m_editor.text(
        statementBegin(cursor), syntax::fileOffsetOf(clang().getCursorLocation(variables[0])).second);
    std::string probes;
    for (const CXCursor& variable : variables) {
        if (variable.kind != CXCursor_VarDecl)
            continue;
        const CXType type = clang().getCursorType(variable);
        const CXCursor initializer = clang().Cursor_getVarDeclInitializer(variable);
        const std::size_t name = syntax::fileOffsetOf(clang().getCursorLocation(variable)).second;
        std::size_t after = m_editor.tokenAt(name) + 1;
        while (m_editor.token(after).text == "[")
            after = m_editor.findSign(after + 1, ']') + 1;
        const std::string_view next = m_editor.token(after).text;
        if (mentions(specifiers, "__shared__") ||
            (!m_isCxx && mentions(syntax::take(clang().getTypeSpelling(type)), "__local") &&
             clang().getCanonicalType(type).kind != CXType_Pointer)) {
            m_sharedVariables.insert(rangeOf(variable).end);
            if (!m_isCxx)
                probeAt(m_context.enter).size +=
                    static_cast<std::uint64_t>(std::max(clang().Type_getSizeOf(type), 0LL));
        }
        const bool isConstant = mentions(specifiers, "constexpr") || mentions(specifiers, "static") ||
                                mentions(syntax::take(clang().getTypeSpelling(type)), "__constant");
        if (clang().isExpression(initializer.kind) && (!isConstant || type.kind == CXType_Pointer))
            expression(initializer, type.kind == CXType_LValueReference ? Use::Address : Use::Read);
        if (initializer.kind != CXCursor_LambdaExpr)
            probes += variableProbe(variable, next == "=" || next == "(" || next == "{");
    }
    return probes;
}

std::string ProbeWriter::variableProbe(CXCursor variable, bool hasValue)
{
    const std::string name = syntax::spellingOf(variable);
    const CXType type = clang().getCursorType(variable);
    const std::size_t offset = syntax::fileOffsetOf(clang().getCursorLocation(variable)).second;
    const bool isShared = m_sharedVariables.contains(rangeOf(variable).end);
    const bool isParameter = variable.kind == CXCursor_ParmDecl;
    const std::string spelling = syntax::take(clang().getTypeSpelling(clang().getCanonicalType(type)));
    if (!m_options.recordsValues || name.empty() || contains(spelling, "...") || contains(spelling, "lambda"))
        return {};
    const bool isLocalPointer = isParameter && m_context.isKernel && mentions(spelling, "__local");
    if (isShared || isLocalPointer || (isArrayType(type) && !isParameter)) {
        const int number = addProbe(Probe::Kind::Array, offset, name);
        const bool isSized = !isLocalPointer && clang().getCanonicalType(type).kind != CXType_IncompleteArray;
        probeAt(number).space = isShared || isLocalPointer ? AddressSpace::Shared : AddressSpace::Private;
        const CXType plain = clang().getCanonicalType(type);
        probeAt(number).type = probedType(isSized          ? type
                                          : isLocalPointer ? clang().getPointeeType(plain)
                                                           : clang().getElementType(plain));
        std::string probes = concat(" KS_ARRAY(", number, ", ", isSized ? "&" : "", name, ", ",
                                    isSized ? concat("sizeof(", name, ')') : "0", ");");
        // In a template, the compiler gives the size of each dimension's rows.
        std::string row = name;
        for (std::size_t at = m_editor.tokenAt(offset) + 1;
             m_isCxx && isSized && probeAt(number).type.form == Type::Form::Opaque &&
             m_editor.token(at).text == "[";
             at = m_editor.findSign(at + 1, ']') + 1)
            probes += concat(" KS_ARRAY(", number, ", (char*)", tracelog::rowAddress, ", sizeof(",
                             row += "[0]", "));");
        if (const Type whole = probeAt(number).type; hasValue && !isParameter && whole.size > 0 &&
                                                     whole.size <= tracelog::maxValueBytes &&
                                                     !mentions(spelling, "__constant")) {
            const int contents = addProbe(Probe::Kind::Value, offset, name);
            probeAt(contents).type = whole;
            probes += concat(" KS_NOTE(", contents, ", ", name, ");");
        }
        return probes;
    }
    Type shown =
        isArrayType(type) ? Type{Type::Form::Pointer, "pointer", sizeof(std::uint64_t)} : probedType(type);
    if (!hasValue || (!m_isCxx && shown.form == Type::Form::Opaque))
        return {};
    const int number = addProbe(Probe::Kind::Value, offset, name);
    probeAt(number).type = std::move(shown);
    return concat(" (void)KS_VALUE(", number, ", (", name, "));");
}

} // namespace ks
