// Walks the functions of one file and writes their probes.
#pragma once

#include "engine/client/instrument/Probes.h"
#include "engine/client/instrument/SourceEditor.h"
#include "engine/client/syntax/TranslationUnit.h"

#include <functional>

namespace ks {

struct SourceRange {
    std::size_t begin = 0, end = 0;

    bool operator==(const SourceRange&) const = default;
};

SourceRange rangeOf(CXCursor cursor);
bool isArrayType(CXType type);
/// Opaque for a type that depends on a template's parameter, or that cannot be shown.
Type probedType(CXType type);

class ProbeWriter {
public:
    ProbeWriter(const syntax::TranslationUnit& unit, const ProbeOptions& options, std::size_t file,
                SourceEditor& editor, ProbedProgram& result);

    void function(CXCursor declaration, CXCursor body, bool isKernel);

private:
    enum class Use { Read, Write, Update, Address };

    /// Probe::order for each byte, which leaves room for the loops that end there.
    static constexpr std::uint64_t orderStep = 256;

    /// Where the walk is.
    struct Context {
        int parent = -1, enter = -1, leave = -1;
        int step = -1; ///< The probe that operations count for.
        int statementLine = 0;
        std::uint64_t loopDepth = 0;
        bool isKernel = false, returnsValue = false;
    };

    // ProbeStatements.cpp
    int addProbe(Probe::Kind kind, std::size_t offset, std::string name = {});
    int addStep(Probe::Kind kind, std::size_t offset);
    std::size_t statementBegin(CXCursor cursor) const;
    std::size_t statementEnd(CXCursor cursor) const;
    void block(CXCursor compound);
    void branch(CXCursor cursor);
    void statement(CXCursor cursor);
    void loop(CXCursor cursor);
    void forHeader(CXCursor cursor, const std::vector<CXCursor>& parts, int test);
    void condition(CXCursor cursor, int test);
    void returnStatement(CXCursor cursor);
    /// Gives the probes that go after it.
    std::string declarations(CXCursor cursor);
    std::string variableProbe(CXCursor variable, bool hasValue);

    // ProbeExpressions.cpp
    void expression(CXCursor cursor, Use use = Use::Read);
    void operands(CXCursor cursor);
    void operand(CXCursor cursor);
    void assignment(CXCursor cursor, CXCursor target, std::optional<CXCursor> value, std::string_view sign);
    void access(CXCursor cursor, Use use, int probe);
    void withinLvalue(CXCursor cursor);
    void call(CXCursor cursor);
    bool vectorAccess(CXCursor cursor, const std::string& name, const std::vector<CXCursor>& arguments);
    bool imageWrite(CXCursor cursor, const std::string& name, const std::vector<CXCursor>& arguments);
    int addAccess(CXCursor cursor, CXType type, AccessKind kind);
    bool isWatched(int probe) const;
    bool isInMemory(CXCursor cursor) const;
    bool isComponent(CXCursor cursor) const;
    std::string_view signOf(CXCursor cursor) const;
    std::string textOf(CXCursor cursor) const;
    void countFlops(CXCursor cursor, double each);
    void wrap(SourceRange range, const std::string& opening, const std::function<void()>& inside);
    Probe& probeAt(int number) { return m_result.probes.at(static_cast<std::size_t>(number)); }

    const syntax::TranslationUnit& m_unit;
    const ProbeOptions& m_options;
    std::size_t m_file;
    SourceEditor& m_editor;
    ProbedProgram& m_result;
    bool m_isCxx;
    Context m_context;
    std::set<std::size_t> m_sharedVariables; ///< By where their declarations end.
};

} // namespace ks
