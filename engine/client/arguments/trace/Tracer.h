// Runs a kernel's body once on symbols. Both sides of a branch are followed, a loop's body runs for a pass
// that stands for all, and calls are followed into their functions.
#pragma once

#include "engine/client/arguments/trace/KernelTrace.h"
#include "engine/client/arguments/trace/TypeNames.h"

#include <functional>

namespace ks::guessing {

/// The value of an expression.
struct Operand {
    Polynomial number; ///< Of a pointer, its offset in bytes.
    bool isReal = false, isUnsigned = false;
    std::map<std::string, Operand> fields; ///< Of a struct, or a vector's x, y, z and w.
    std::optional<std::pair<Facts, Facts>>
        outcomes; ///< Of a condition: what holds if it is true, and if false.

    std::optional<std::size_t> memory, slot; ///< What it points into, or the variable that it points to.
    std::int64_t elementSize = 0;
    std::vector<std::int64_t> extents;   ///< Of an array, the outermost first.
    std::vector<Polynomial> coordinates; ///< Of an accessor, the indices so far, the last first.

    const syntax::Code* lambda = nullptr;

    bool isPointer() const { return memory || slot; }
};

class Tracer {
public:
    Tracer(const TraceSubject& subject, const GroupShape& group);
    KernelTrace trace() &&;

private:
    using Code = syntax::Code;
    using Kind = Code::Kind;
    using Arguments = std::vector<Operand>;

    struct State {
        std::vector<std::shared_ptr<const Operand>> slots; ///< The variables of all running functions.
        Facts facts;
        bool isReached = true;
    };

    struct Binding {
        std::string name;
        std::size_t slot = 0;
        SpeltType type;
        bool isAlias = false; ///< A reference: the slot holds a pointer.
    };

    struct Frame {
        const syntax::Function* function = nullptr;
        TemplateArguments types;
        std::vector<Binding> names;
        Operand self;
        std::vector<std::pair<State, Operand>> returns;
        std::vector<State> continues;
    };

    /// Where a value is kept: what a pointer points to, or a part of that.
    struct Location {
        Operand pointer;
        std::vector<std::string> path;
        SpeltType type;
        bool isTemporary = false; ///< `pointer` is then the value itself.
    };

    /// A number that a loop changes.
    struct Carried {
        std::size_t slot = 0;
        std::string field;
        Polynomial start, head;
        std::optional<Polynomial> step;
    };

    // Tracer.cpp: arguments and variables.
    Operand argument(const std::string& name, const Type& type);
    Operand argument(const Parameter& parameter);
    Operand addMemory(Memory memory);
    void assumeOneElementEach(const Arguments& arguments);
    std::optional<Operand> globalNamed(const std::string& name);
    Binding* bindingOf(const std::string& name);
    void bind(const std::string& name, Operand value, const SpeltType& type, bool isAlias = false);
    SpeltType typeNamed(const std::string& spelling);
    Operand unknown(Origins origins, bool isReal = false);
    Origins originsOf(const Operand& value) const;
    Frame& frame() { return m_frames.back(); }

    // Statements.cpp
    void execute(const Code& code);
    void declare(const Code& code);
    void branch(const Operand& condition, const std::function<void()>& then,
                const std::function<void()>& otherwise);
    void chooseCase(const Code& code);
    void join(const State& other, std::size_t sharedFacts);
    Operand either(const Operand& a, const Facts& whenA, const Operand& b, const Facts& whenB);
    Facts factsSince(const State& state, std::size_t count) const;

    // Loops.cpp
    void loop(const Code& code);
    void pass(const Code& code);
    std::vector<Carried> carriedBy(const Code& code);
    Polynomial current(const Carried& carried) const;
    void assign(const Carried& carried, const Polynomial& value);
    Polynomial valueInPass(Carried& carried, const Polynomial& next, SymbolId firstNew, SymbolId counter);
    Polynomial passesOf(SymbolId counter, const Facts& facts);

    // Locations.cpp
    Location locate(const Code& code);
    Location element(const Operand& pointer, const Operand& index);
    Operand load(const Location& location);
    void store(const Location& location, Operand value);
    Operand member(const Operand& whole, const std::string& name);
    void record(const Operand& pointer, std::int64_t size, bool writes);

    // Expressions.cpp
    Operand evaluate(const Code& code);
    Operand named(const Code& code);
    Operand prefix(const Code& code);
    Operand binary(const Code& code);
    Operand logical(const Code& code);
    Operand conditional(const Code& code);
    Operand arithmetic(std::string_view sign, const Operand& a, const Operand& b);
    bool isWhole(const Operand& value) const;
    Polynomial bitwise(std::string_view sign, const Polynomial& a, const Polynomial& b);
    Operand compare(std::string_view sign, const Operand& a, const Operand& b);
    Operand asCondition(Operand value);
    Operand converted(Operand value, const SpeltType& type);
    Operand constructed(const Arguments& parts, const SpeltType& type);
    Arguments evaluateAll(std::span<const Code> codes);

    // Calls.cpp and BuiltIns.cpp
    Operand call(const Code& code);
    const syntax::Function* overloadFor(const std::string& name, const Arguments& arguments);
    Operand follow(const syntax::Function& function, const Code& call, Arguments arguments, Operand self);
    Operand followLambda(const Code& lambda, const Arguments& arguments);
    Operand run(const Code& body);
    Operand notFollowed(const std::string& name, const Arguments& arguments);
    Operand geometry(std::string_view what, std::size_t axis);
    std::optional<Operand> groupCall(const Code& callee, const Arguments& arguments);
    std::optional<Operand> integerCall(const std::string& name, const Arguments& arguments);
    std::optional<Operand> memoryCall(const std::string& name, const Arguments& arguments);
    Operand askedSize(std::size_t axis);
    std::optional<Operand> imageCall(const std::string& name, const Arguments& arguments);

    const TraceSubject& m_subject;
    KernelTrace m_trace;
    Symbols& m_symbols = m_trace.symbols;
    State m_state;
    std::deque<Frame> m_frames;
    std::map<std::string, Operand> m_globals;
    std::map<std::string, SpeltType> m_types;
    std::map<const Code*, Operand> m_arrays; ///< By declaration, which a loop comes to more than once.
    std::optional<std::size_t> m_loop;
    int m_rehearsals = 0; ///< While a loop's body runs only to see what it changes, nothing is recorded.
    int m_steps = 0;
};

} // namespace ks::guessing
