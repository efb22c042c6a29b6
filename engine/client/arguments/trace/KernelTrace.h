// What a kernel's body does with its ids and arguments: where it reads and writes, and under which
// conditions.
#pragma once

#include "engine/client/arguments/algebra/Symbols.h"
#include "engine/client/syntax/SourceIndex.h"
#include "engine/common/plan/RunSpec.h"

#include <array>
#include <span>

namespace ks::guessing {

struct Memory {
    enum class Kind {
        Buffer,
        Image,
        Local,  ///< A local pointer among the parameters.
        Shared, ///< An `extern __shared__` array.
        Fixed,  ///< An array whose size the source gives.
    };

    Kind kind = Kind::Fixed;
    std::string name; ///< Of the parameter or the variable; "p.data" for a struct's field.
    Type type;        ///< Of an element, where it is known.
    std::int64_t elementSize = 1, bytes = 0;
    bool isVariable = false; ///< A __constant__ or __device__ one.
    bool read = false;       ///< Other than by `+=`.
    bool written = false, atomic = false;
    std::string pixelType;             ///< "int" or "uint" for an image that is read or written as such.
    bool isSampledByFractions = false; ///< An image whose coordinates were divided by a size.
    bool escapes = false;              ///< It is passed to code that could not be followed.
    std::optional<Type> castTo;        ///< What the kernel takes a `void*` to point to.
    Origins stored = 0;
    std::optional<std::size_t> owner;  ///< Of an array within a struct, the buffer of those structs.
    std::optional<std::size_t> target; ///< Of an array of pointers: one buffer that stands for all of them.
    std::set<std::size_t> twins;       ///< A pointer into this one may point into those instead.
    std::size_t dimensions = 0;        ///< Of an image, or of a buffer that is passed as a tensor accessor.

    bool isArgument() const { return kind == Kind::Buffer || kind == Kind::Image; }
};

struct Access {
    std::size_t memory = 0;
    std::vector<Polynomial> index; ///< A byte offset; with dimensions, the coordinates, x first.
    std::int64_t size = 1;         ///< Bytes.
    bool writes = false;
    Facts facts;
};

/// An index into a fixed array, which must be below `extent`.
struct Limit {
    Polynomial index;
    std::int64_t extent = 0;
    Facts facts;
    std::optional<std::size_t> memory; ///< Set where the index counts the bytes of that whole array.
};

struct Loop {
    SymbolId counter = 0;
    std::optional<std::size_t> outer;
    Facts facts;
    double operations = 0; ///< In one pass, without those of inner loops.
};

struct Axis {
    Polynomial localId, localSize;
    SymbolId groupId = 0, groups = 0;
};

/// A floating-point one is listed too, since a kernel may convert it to a size.
struct IntegerArgument {
    std::string name; ///< "n", "p.rows" or "size.x"
    SymbolId symbol = 0;
    Type type;
};

struct KernelTrace {
    Symbols symbols;
    std::array<Axis, 3> axes;
    std::vector<IntegerArgument> integers;
    /// The sizes that it asks images and tensors for, by axis; all of them share these.
    std::map<std::size_t, SymbolId> askedSizes;
    std::vector<Memory> memories;
    std::vector<Access> accesses;
    std::vector<Limit> limits;
    std::vector<Loop> loops;
    std::vector<Parameter> variables; ///< The variables without an initial value that it reads or writes.
    double operations = 0;            ///< Outside any loop.
    bool cooperates = false;          ///< It has a barrier, or exchanges values within a warp.
    bool syncsGrid = false;
    Origins inAtomics = 0;  ///< What the operands of atomic functions are computed from.
    bool isPartial = false; ///< Some of the code could not be read.

    /// Whether that id decides where, or whether, the kernel reads or writes, or goes into an atomic.
    bool uses(Origins id) const;
};

constexpr Origins localIdOrigin(std::size_t axis)
{
    return Origins(1) << axis;
}
constexpr Origins groupIdOrigin(std::size_t axis)
{
    return Origins(8) << axis;
}
constexpr Origins memoryOrigin(std::size_t memory)
{
    return memory < 57 ? Origins(64) << memory : 0;
}
inline constexpr Origins idOrigins = 63;
/// Marks a floating-point position that has been divided by a size.
inline constexpr Origins fractionOrigin = Origins(1) << 63;

/// For each axis, the group's size; nothing leaves it a symbol.
using GroupShape = std::array<std::optional<std::int64_t>, 3>;

struct TraceSubject {
    const Kernel& kernel;
    const syntax::SourceIndex* index = nullptr;
    std::span<const Variable> variables;
};

/// "mm" for "ns::mm<16>".
std::string functionName(const Kernel& kernel);
/// Null if the source is not there, or the kernel is not found in it.
const syntax::Function* definitionOf(const TraceSubject& subject);
/// The template's parameters, each with the text of its argument in the kernel's name.
std::map<std::string, std::string> templateArguments(const Kernel& kernel, const syntax::Function& function);

/// Without a definition, it takes each work-item to use one element of each buffer.
KernelTrace traceKernel(const TraceSubject& subject, const GroupShape& group);

} // namespace ks::guessing
