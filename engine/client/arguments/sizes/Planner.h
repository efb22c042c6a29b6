// The steps of infer(). Each gives some of the trace's Named symbols a value or a definition.
#pragma once

#include "engine/client/arguments/sizes/Evidence.h"
#include "engine/client/arguments/sizes/GroupSize.h"
#include "engine/client/arguments/sizes/Inference.h"

namespace ks::guessing {

class Planner {
public:
    Planner(KernelTrace trace, GroupChoice group, const Kernel& kernel, StatedValues& stated,
            const InferenceOptions& options);
    Inference plan();

private:
    /// What an integer does in the kernel. Where several apply, the last counts.
    enum class Role {
        None,
        Setting, ///< A branch depends on it.
        Offset,  ///< It is added to an index.
        Limit,   ///< An index is compared with it, or clamped to it.
        Pitch,   ///< It multiplies an index.
        Repeats, ///< It bounds a loop whose counter is in no index.
        Divisor, ///< An index is divided by it.
        Length,  ///< It bounds a loop over a buffer.
        Window,  ///< It bounds a loop over a work-item's neighbours.
        Extent,  ///< It bounds an id.
        Stated,
    };

    struct Quantity {
        Role role = Role::None;
        std::string reason;
        bool isHelper = false;
        bool isReal =
            false; ///< A floating-point argument that is no size; its symbol is its value rounded up.
        bool scales = false; ///< It is a size that is free to choose.
        double cap = 1 << 20;
        std::optional<double> hostValue;
        double usualValue = 3; ///< Of a window.
    };

    /// A guard of the form `step * group + … < extent`.
    struct Guard {
        Polynomial extent, step;
    };

    /// How far the accesses to one memory reach.
    struct Reach {
        std::vector<std::optional<Polynomial>> ends; ///< In elements; with dimensions, one for each.
        std::optional<Polynomial> start;             ///< Of the lowest access, if that is before the buffer.
        std::optional<Origins> unbounded;            ///< What the indices with no bound are made of.
    };

    // Inference.cpp
    void takeStated();
    Polynomial helper(std::initializer_list<const char*> names, const std::string& reason,
                      std::optional<SymbolId> symbol = {});
    bool isOpen(SymbolId id) const;
    bool isAxisOpen(SymbolId id) const;
    Role roleOf(SymbolId id) const;
    std::vector<SymbolId> quantitiesIn(const Polynomial& value) const;
    bool define(SymbolId id, const Polynomial& definition, const std::string& reason);
    Polynomial itemsAlong(std::size_t axis) const;
    std::size_t axisCount() const;
    void doubt(const std::string& name, const std::string& reason);
    /// With the numbers of groups replaced by their definitions, but for those that `kept` names.
    Polynomial withoutAxes(const Polynomial& value, std::set<SymbolId> kept = {});
    std::string text(const Polynomial& value, bool followsLaunch = true);
    void describeLaunch();
    void describeValues();

    // Roles.cpp
    void assignRoles();
    void promote(const Polynomial& value, Role role, int sign = 0);
    void rolesFromIndices();
    void rolesFromConditions();
    void rolesFromLoops();
    void findStarts();
    bool slidesOverNeighbours(const Loop& loop) const;
    bool convolves() const;
    void applyNameHints();
    bool indexesBuffer(SymbolId id) const;
    void giveFirstValues();
    void settleOffsets();
    void settleBranches();

    // Extents.cpp
    std::optional<Guard> guardIn(const Fact& fact, std::size_t axis) const;
    void findGuard(std::size_t axis);
    void matchLocalGuards();
    void factorFlatExtent(std::size_t axis);
    void defaultExtent(std::size_t axis);
    std::optional<Polynomial> extentFromConstants(std::size_t axis) const;
    bool extentFromSharedBuffer(std::size_t axis);
    Polynomial itemsPerGroup(std::size_t axis) const;
    bool isSpareSize(const IntegerArgument& integer) const;
    std::optional<SymbolId> sizeNamedFor(std::size_t axis) const;
    std::optional<SymbolId> unusedSize();

    // Pitches.cpp
    void solvePitches();
    std::optional<SymbolId> pitchInBytes(SymbolId id) const;
    void solvePitch(SymbolId pitch);
    bool solveAxis(SymbolId argument, const Polynomial& length, const Polynomial& available);
    void definePitch(SymbolId pitch, Polynomial needed);
    std::optional<std::pair<Polynomial, Polynomial>> rowOf(SymbolId pitch, const Polynomial& index,
                                                           const Facts& facts);
    void solveQuotients();
    bool solve(const Polynomial& needed, const Polynomial& available, bool onlyIfAlone,
               const std::string& reason);
    void followStatedBuffers();
    void followStatedBuffer(std::size_t memory, const StatedSize& size, bool onlyIfAlone);
    void followStatedLaunch();

    // LoadedValues.cpp
    void boundLoadedValues();
    std::set<SymbolId> unwrappedInIndices() const;
    void findRowStarts();
    std::optional<SymbolId> rowLengthAround(SymbolId column, const Polynomial& sum) const;
    bool isFlag(std::size_t memory) const;
    void describeContents(std::size_t memory, InferredBuffer& buffer);

    // Buffers.cpp
    void measure();
    void extend(Reach& reach, const Access& access, const Polynomial& lowest);
    std::vector<Polynomial> shapeOf(std::size_t memory);
    std::vector<Polynomial> inRows(const Polynomial& count, const std::vector<Polynomial>& pitches);
    std::vector<Polynomial> pitchesOf(std::size_t memory) const;
    void describeBuffers();
    void doubtReach(std::size_t memory);
    void findOverruns();

    // Scale.cpp
    void capSizes();
    void chooseScale();
    void setScale(double scale, bool takesHostValues);
    bool fitsBudget(double slack) const;
    double work() const;

    KernelTrace m_trace;
    Symbols& m_symbols = m_trace.symbols;
    const Evidence m_evidence{m_trace};
    GroupChoice m_group;
    const Kernel& m_kernel;
    StatedValues& m_stated;
    const InferenceOptions& m_options;
    std::map<SymbolId, Quantity> m_quantities;
    std::array<std::optional<Guard>, 3> m_guards, m_partialGuards;
    std::vector<Reach> m_reaches; ///< One for each memory.
    std::map<std::size_t, std::pair<Polynomial, bool>>
        m_fills;                       ///< The bound of a buffer's values, and whether they index.
    std::set<std::size_t> m_rowStarts; ///< Buffers that hold where each row of a sparse matrix starts.
    std::set<std::size_t> m_keys;      ///< Buffers whose values index only through a remainder.
    std::vector<std::optional<Polynomial>> m_passes; ///< Of each loop.
    std::set<SymbolId> m_mentioned;                  ///< By the texts of the result.
    Inference m_result;
};

} // namespace ks::guessing
