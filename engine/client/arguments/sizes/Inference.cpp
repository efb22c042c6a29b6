#include "engine/client/arguments/sizes/Planner.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ks::guessing {
namespace {

std::string sizeNumberText(double value)
{
    const auto whole = static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18));
    const auto bits = static_cast<std::uint64_t>(whole);
    return whole >= 1 << 16 && std::has_single_bit(bits) ? concat("1 << ", std::countr_zero(bits))
                                                         : concat(whole);
}

} // namespace

std::optional<std::string> bufferThatSizesLaunch(const TraceSubject& subject, StatedValues& stated,
                                                 bool isAllStated)
{
    std::vector<Parameter> sized;
    std::ranges::copy_if(subject.kernel.parameters, std::back_inserter(sized),
                         [&](const Parameter& parameter) {
                             return parameter.kind == Parameter::Kind::Buffer && parameter.dimensions == 0 &&
                                    !isPointerTable(parameter) && stated.sizeOf(parameter.name);
                         });
    if (sized.empty() || !stated.outer().empty())
        return std::nullopt;
    const KernelTrace trace = traceKernel(subject, {});
    const Axis& axis = trace.axes[0];
    const auto guards = [&](std::size_t index) {
        const Polynomial& value = trace.symbols.fact(index).value;
        return (trace.symbols.originsOf(value) & groupIdOrigin(0)) != 0 &&
               std::ranges::any_of(trace.integers,
                                   [&](const IntegerArgument& integer) { return value.has(integer.symbol); });
    };
    if (trace.uses(idOrigins & ~(localIdOrigin(0) | groupIdOrigin(0))) ||
        std::ranges::any_of(Evidence(trace).facts, guards))
        return std::nullopt;
    const auto memoryOf = [&](const Parameter& parameter) {
        return std::ranges::find(trace.memories, parameter.name, &Memory::name);
    };
    std::ranges::stable_sort(sized, {}, [&](const Parameter& parameter) {
        return std::pair(!memoryOf(parameter)->written, parameter.readOnly);
    });
    for (const Parameter& parameter : sized) {
        const auto memory = memoryOf(parameter);
        std::size_t matches = 0, others = 0;
        for (const Access& access : trace.accesses) {
            if (&trace.memories[access.memory] != &*memory)
                continue;
            const auto [stride, rest] = access.index[0].split(*axis.localId.asSymbol());
            const bool isOwn = stride == memory->elementSize &&
                               rest.split(axis.groupId).second.asConstant() &&
                               (isAllStated || rest.constantTerm() == 0);
            matches += isOwn;
            others += !isOwn && (access.index[0].has(axis.groupId) || stride != 0 || trace.uses(idOrigins));
        }
        // With every argument stated, a kernel that shows no other way runs over its output.
        if (isAllStated ? others == 0 || (matches > 0 && !trace.uses(groupIdOrigin(0)))
                        : matches > 0 && others == 0 && (trace.cooperates || !trace.uses(groupIdOrigin(0))))
            return stated.sizeOf(parameter.name)->name;
    }
    return std::nullopt;
}

Inference infer(const TraceSubject& subject, StatedValues& stated, const InferenceOptions& options)
{
    KernelTrace first = traceKernel(subject, {});
    GroupChoice group = chooseGroup(first, subject.kernel, options.host, stated, options.maxGroupItems);
    KernelTrace second = traceKernel(subject, group.shape());
    return Planner(std::move(second), std::move(group), subject.kernel, stated, options).plan();
}

Planner::Planner(KernelTrace trace, GroupChoice group, const Kernel& kernel, StatedValues& stated,
                 const InferenceOptions& options)
    : m_trace(std::move(trace)),
      m_group(std::move(group)),
      m_kernel(kernel),
      m_stated(stated),
      m_options(options)
{
}

Inference Planner::plan()
{
    takeStated();
    rolesFromLoops();
    for (std::size_t axis = 0; axis < 3; ++axis)
        findGuard(axis);
    assignRoles();
    boundLoadedValues();
    matchLocalGuards();
    for (std::size_t axis = 0; axis < 3; ++axis)
        factorFlatExtent(axis);
    solvePitches();
    followStatedBuffers();
    followStatedLaunch();
    solveQuotients();
    for (std::size_t axis = 0; axis < 3; ++axis)
        defaultExtent(axis);
    settleOffsets();
    capSizes();
    // Which bound is the tightest depends on the sizes, and the sizes on the bounds.
    measure();
    chooseScale();
    settleBranches();
    measure();

    m_result.work = work();
    m_result.variables = m_trace.variables;
    m_result.isCooperative = m_trace.syncsGrid;
    describeLaunch();
    describeBuffers();
    findOverruns();
    describeValues();
    return std::move(m_result);
}

void Planner::takeStated()
{
    for (const IntegerArgument& integer : m_trace.integers) {
        Quantity& quantity = m_quantities[integer.symbol];
        Symbol& symbol = m_symbols[integer.symbol];
        const auto parameter = std::ranges::find(m_kernel.parameters, integer.name, &Parameter::name);
        const auto position = static_cast<std::size_t>(parameter - m_kernel.parameters.begin());
        const auto& given = m_options.host.arguments;
        if (given.size() == m_kernel.parameters.size() && position < given.size() && given[position])
            quantity.hostValue = std::ceil(toDouble(*given[position]));
        symbol.value = 1024;
        if (const auto reference = m_stated.reference(integer.name)) {
            quantity.role = Role::Stated;
            symbol.name = *reference;
            symbol.value = std::ceil(m_stated.number({*reference}).value_or(symbol.value));
        }
        if (isFloatingPoint(integer.type.scalar))
            symbol.name = concat("(int)ceil(", symbol.name, ')');
    }
    const bool isFlat = std::ranges::count(m_group.isAdjustable, true) == 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto size = m_trace.axes[axis].localSize.asSymbol();
        if (!size)
            continue;
        if (axis < m_stated.group().size())
            m_symbols[*size].name = *m_stated.group()[axis].text();
        else if (!m_options.choosesGroup && isFlat)
            m_symbols[*size].name = "local_size";
        else
            helper({isFlat ? "group_size" : std::array{"group_x", "group_y", "group_z"}[axis]},
                   m_group.reason, size);
        if (m_quantities.contains(*size))
            m_quantities[*size].scales = false;
        if (roleOf(*size) != Role::Stated)
            m_symbols[*size].value = static_cast<double>(m_group.sizes[axis]);
    }
    for (const auto& [axis, symbol] : m_trace.askedSizes)
        helper({std::array{"width", "height", "depth", "size"}[std::min<std::size_t>(axis, 3)]},
               "the kernel asks its inputs for this size", symbol);
}

/// A size that no parameter carries. It has the user's value if the experiment states that name.
Polynomial Planner::helper(std::initializer_list<const char*> names, const std::string& reason,
                           std::optional<SymbolId> symbol)
{
    const auto isTaken = [&](const std::string& name) {
        const bool isOtherThing = m_stated.has(name) && !m_stated.isSettled({name});
        return isOtherThing || m_stated.sizeOf(name) ||
               std::ranges::count(m_kernel.parameters, name, &Parameter::name) > 0 ||
               std::ranges::count(m_trace.variables, name, &Parameter::name) > 0 ||
               std::ranges::any_of(m_quantities,
                                   [&](const auto& entry) { return m_symbols[entry.first].name == name; });
    };
    const auto free = std::ranges::find_if_not(names, isTaken);
    std::string name = free == names.end() ? *names.begin() : *free;
    for (int number = 2; isTaken(name); ++number)
        name = concat(*names.begin(), '_', number);
    const SymbolId id = symbol ? *symbol : m_symbols.named("");
    const bool isStated = m_stated.has(name);
    m_symbols[id].name = name;
    m_symbols[id].value = m_stated.number({name}).value_or(1024);
    m_quantities[id] = {.role = isStated ? Role::Stated : Role::Extent,
                        .reason = reason,
                        .isHelper = true,
                        .scales = !isStated};
    return Polynomial::of(id);
}

Planner::Role Planner::roleOf(SymbolId id) const
{
    const auto found = m_quantities.find(id);
    return found == m_quantities.end() ? Role::None : found->second.role;
}

/// An integer that is still ours to choose.
bool Planner::isOpen(SymbolId id) const
{
    return m_quantities.contains(id) && roleOf(id) != Role::Stated && !m_symbols[id].definition &&
           !m_quantities.at(id).isReal &&
           std::ranges::count(m_trace.axes, Polynomial::of(id), &Axis::localSize) == 0;
}

bool Planner::isAxisOpen(SymbolId id) const
{
    return std::ranges::count(m_trace.axes, id, &Axis::groups) > 0 && !m_symbols[id].definition;
}

/// The arguments and asked sizes, but not the group's size.
std::vector<SymbolId> Planner::quantitiesIn(const Polynomial& value) const
{
    std::vector<SymbolId> found;
    std::ranges::copy_if(m_symbols.within(value), std::back_inserter(found), [&](SymbolId id) {
        return m_quantities.contains(id) &&
               std::ranges::count(m_trace.axes, Polynomial::of(id), &Axis::localSize) == 0;
    });
    return found;
}

/// Refuses a definition that would depend on itself.
bool Planner::define(SymbolId id, const Polynomial& definition, const std::string& reason)
{
    if (m_symbols.varies(definition) || m_symbols.within(m_symbols.expanded(definition, {id})).contains(id))
        return false;
    // A long way to write a small number helps nobody.
    const auto value = static_cast<std::int64_t>(std::clamp(m_symbols.evaluate(definition), -1e9, 1e9));
    const bool isConstant = roleOf(id) == Role::Offset && m_symbols.isAlwaysAtLeast(definition, value) &&
                            m_symbols.isAlwaysAtLeast(value, definition) && value <= 4;
    m_symbols[id].definition = isConstant ? value : definition;
    if (m_quantities.contains(id)) {
        m_quantities[id].reason = reason;
        m_quantities[id].scales = false;
    } else if (m_result.launchReason.empty()) {
        m_result.launchReason = reason;
    }
    return true;
}

Polynomial Planner::itemsAlong(std::size_t axis) const
{
    return Polynomial::of(m_trace.axes[axis].groups) * m_trace.axes[axis].localSize;
}

std::size_t Planner::axisCount() const
{
    std::size_t count = 3;
    while (count > 1 && m_symbols[m_trace.axes[count - 1].groups].definition == Polynomial(1) &&
           m_group.sizes[count - 1] == 1)
        --count;
    return count;
}

void Planner::doubt(const std::string& name, const std::string& reason)
{
    if (std::ranges::count(m_result.doubts, name, &Doubt::name) == 0)
        m_result.doubts.push_back({name, reason});
}

Polynomial Planner::withoutAxes(const Polynomial& value, std::set<SymbolId> kept)
{
    for (const auto& [id, quantity] : m_quantities)
        kept.insert(id);
    return m_symbols.expanded(value, kept);
}

/// A stated launch that names a guessed size is followed by buffers, but cannot define that size.
std::string Planner::text(const Polynomial& value, bool followsLaunch)
{
    std::set<SymbolId> kept;
    for (const Axis& axis : m_trace.axes) {
        if (followsLaunch && !m_symbols[axis.groups].name.empty())
            kept.insert(axis.groups);
    }
    const Polynomial plain = withoutAxes(value, kept);
    m_mentioned.merge(m_symbols.within(plain));
    return m_symbols.text(plain);
}

void Planner::describeLaunch()
{
    const bool leavesGroup = std::ranges::any_of(m_trace.axes, [&](const Axis& axis) {
        return axis.localSize.asSymbol() && m_symbols[*axis.localSize.asSymbol()].name == "local_size";
    });
    for (std::size_t axis = 0; axis < axisCount(); ++axis) {
        if (m_stated.outer().empty()) {
            m_result.global.push_back(text(itemsAlong(axis)));
            m_result.groups.push_back(text(Polynomial::of(m_trace.axes[axis].groups)));
        }
        if (m_group.matters && !leavesGroup && m_stated.group().empty())
            m_result.local.push_back(text(m_trace.axes[axis].localSize));
    }
    m_result.groupReason = m_group.reason;
}

void Planner::describeValues()
{
    const auto valueText = [&](SymbolId id) {
        const Symbol& symbol = m_symbols[id];
        return symbol.definition ? text(*symbol.definition, false) : sizeNumberText(symbol.value);
    };
    for (const IntegerArgument& integer : m_trace.integers) {
        if (roleOf(integer.symbol) != Role::Stated && !m_quantities[integer.symbol].isReal)
            m_result.values.push_back(
                {integer.name, valueText(integer.symbol), m_quantities[integer.symbol].reason});
    }
    // A helper's definition may mention another helper.
    for (std::set<SymbolId> done;;) {
        const auto next = std::ranges::find_if(m_quantities, [&](const auto& entry) {
            return entry.second.isHelper && m_mentioned.contains(entry.first) && !done.contains(entry.first);
        });
        if (next == m_quantities.end())
            break;
        done.insert(next->first);
        if (next->second.role != Role::Stated)
            m_result.values.push_back(
                {m_symbols[next->first].name, valueText(next->first), next->second.reason, true});
    }
}

} // namespace ks::guessing
