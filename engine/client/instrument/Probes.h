// Puts probes into a program's source, at each statement, assignment and access of its kernels.
//
// A probe is a use of one of these macros, which each back end defines. `n` is the probe's number.
//   KS_KERNEL, KS_ENTER(n, leave), KS_LEAVE(n), KS_RETURN(n, leave, e)   a function begins and ends
//   KS_STEP(n)                                a statement begins, a loop tests, or an operand is evaluated
//   KS_VALUE(n, e)                            gives e
//   KS_ASSIGN(n, KS_TARGET(n, a) = b)         and KS_POSTFIX(n, change, KS_TARGET(n, a)++)
//   KS_AT(n, SPACE, stores, offset, size, e)  gives the lvalue e; and KS_POINTER, for a pointer
//   KS_VLOAD and KS_VSTORE(n, SPACE, size, width, function, arguments…)
//   KS_NOTE(n, variable)                      a statement that records a private array
//   KS_PIXEL(n, x, y, z)                      an image is about to be written
//   KS_ARRAY(n, address, size)                a private or shared array comes into scope
// In C, each function gets `KS_ITEM` as its first parameter and each kernel `KS_LOG`; calls pass `KS_PASS`
// and `KS_PASS_LOG`.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/common/source/Program.h"

#include <set>

namespace ks {

struct Probe {
    enum class Kind { Enter, Leave, Statement, Loop, Operand, Value, Access, Array };

    Kind kind = Kind::Statement;
    std::size_t file = 0;
    int line = 0, statementLine = 0;
    std::uint64_t order = 0; ///< Within a function, lanes that have diverged wait at the later probe.
    int parent = -1;         ///< The probe of the innermost loop around it, or else of its function's entry.
    bool repeats = false;    ///< It is in a loop or outside a kernel.
    std::string name;        ///< Of a function or a variable, or the text of an lvalue.
    std::string array;       ///< Of an access: the variable that it starts from.
    std::string swizzle;     ///< Of an access to several components of a vector: ".xy".
    Type type;               ///< Opaque where only the device's compiler knows it.
    AddressSpace space = AddressSpace::Private;
    AccessKind access = AccessKind::Load;
    /// Of an access, if the type is known; of an image, its dimensions; of a function's entry in OpenCL C,
    /// the bytes of its local variables.
    std::uint64_t size = 0;
    /// Of a step: what is computed each time that it is reached.
    double operations = 1, flops = 0, doubleFlops = 0;
};

using FileLine = std::pair<std::size_t, int>; ///< A file's number, and a line.

struct ProbeOptions {
    std::vector<std::string> kernels; ///< These get probes, and the functions that they may call.
    std::string preamble;             ///< See Instrumentation::parsingPreamble.
    bool recordsValues = false;       ///< Otherwise only steps, and accesses to global and shared memory.
    std::set<FileLine> avoided;       ///< Statements, and functions' parameters, that are left as they are.
    std::set<FileLine> avoidedFunctions;
};

struct ProbedProgram {
    Program program;
    std::vector<Probe> probes;
    std::set<FileLine> skipped;        ///< Where code runs that has no probes.
    std::set<std::string> opaqueCalls; ///< Built-in functions that reach memory in ways that no probe sees.
};

/// Fails with the reason if libclang is missing or does not find a kernel.
ProbedProgram insertProbes(const Program& program, const ProbeOptions& options);

} // namespace ks
