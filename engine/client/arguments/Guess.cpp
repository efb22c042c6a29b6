#include "engine/client/arguments/Guess.h"

#include "engine/client/compile/Declarations.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <array>

namespace ks {
namespace {

using Kind = Parameter::Kind;

bool isOneOf(const std::string& name, std::string_view list)
{
    return mentions(list, lowered(name));
}

bool hasPart(const std::string& name, std::initializer_list<std::string_view> parts)
{
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(lowered(name), part); });
}

bool isInteger(const Type& type)
{
    return type.form == Type::Form::Scalar && !isFloatingPoint(type.scalar) && sizeOf(type.scalar) >= 4 &&
           type.enumerators.empty();
}
bool isWidth(const std::string& name)
{
    return isOneOf(name, "w nx cols ncols columns") || hasPart(name, {"width"});
}
bool isHeight(const std::string& name)
{
    return isOneOf(name, "h ny rows nrows") || hasPart(name, {"height"});
}
bool isDepth(const std::string& name)
{
    return isOneOf(name, "nz depth");
}
bool isLength(const std::string& name)
{
    return isOneOf(name, "n m k len total") || hasPart(name, {"size", "count", "length", "num", "elem"});
}
bool isOutputName(const std::string& name)
{
    return hasPart(name, {"out", "dst", "dest", "res", "sum", "hist", "count", "odata"});
}

/// An array, or a table by field that holds one.
bool listsValues(const Value& value)
{
    const auto isList = [](const Setting& field) { return field.value.list() != nullptr; };
    return value.list() || (value.table() && std::ranges::any_of(*value.table(), isList));
}

bool statesSize(const Value& buffer)
{
    const auto givesSize = [](const Setting& key) {
        return isOneOf(key.name, "count shape file expect_file") ||
               (isOneOf(key.name, "fill expect") && listsValues(key.value));
    };
    return buffer.list() || (buffer.table() && std::ranges::any_of(*buffer.table(), givesSize));
}

/// What one launch's kernel suggests.
class Guesser {
public:
    Guesser(Experiment& experiment, LaunchSpec& launch, const Kernel& kernel, std::string_view body,
            Value::Table& guessed)
        : m_experiment(experiment), m_launch(launch), m_kernel(kernel), m_body(body), m_guessed(guessed)
    {
        const auto uses = [&](int axis) {
            return std::ranges::any_of(
                std::initializer_list<std::string>{concat("_id(", axis, ")"), concat("Idx.", "xyz"[axis])},
                [&](const std::string& mark) { return contains(body, mark); });
        };
        m_dimensions = uses(2) ? 3 : uses(1) ? 2 : 1;
        for (const Parameter& parameter : kernel.parameters) {
            if (parameter.kind == Kind::Scalar && isInteger(parameter.type) &&
                !findSetting(launch.args, parameter.name))
                m_integers.push_back(parameter.name);
        }
        findExtent();
    }

    void guess()
    {
        for (const Parameter& parameter : m_kernel.parameters) {
            const Value bound = boundValue(m_launch, parameter);
            const Setting* entry = namedEntry(m_experiment, bound);
            if (!entry && (findSetting(m_launch.args, parameter.name) || isStatedElsewhere(parameter.name)))
                continue;
            if (!entry) {
                const bool keyed = parameter.kind != Kind::Scalar;
                state(parameter.name,
                      keyed ? Value{Value::Table()} : valueFor(parameter.name, parameter.type));
            }
            completeKeys(entry ? entry->name : parameter.name, parameter,
                         !entry || m_experiment.path.empty());
        }
        guessLaunch();
    }

private:
    std::string integerWhere(bool (*test)(const std::string&)) const
    {
        const auto found = std::ranges::find_if(m_integers, test);
        return found == m_integers.end() ? "" : *found;
    }

    bool isStatedElsewhere(const std::string& name) const
    {
        return findSetting(m_experiment.sweep, name) || findSetting(m_experiment.tunables, name) ||
               findSetting(m_experiment.defines, name);
    }

    /// The first of the kernel's buffers whose size the user has stated; outputs first.
    std::string sizedBuffer() const
    {
        for (const bool readOnly : {false, true}) {
            for (const Parameter& parameter : m_kernel.parameters) {
                const bool holdsData = parameter.kind == Kind::Buffer || parameter.kind == Kind::Image;
                const Setting* entry = holdsData && parameter.readOnly == readOnly
                                           ? namedEntry(m_experiment, boundValue(m_launch, parameter))
                                           : nullptr;
                if (entry && statesSize(entry->value))
                    return entry->name;
            }
        }
        return {};
    }

    /// Sets m_extent, the expressions for the problem's width, height and depth, and m_sizes.
    void findExtent()
    {
        const std::string width = integerWhere(isWidth), height = integerWhere(isHeight),
                          depth = integerWhere(isDepth);
        const std::string length = integerWhere(isLength), buffer = sizedBuffer();
        const Setting* entry = namedEntry(m_experiment, {buffer});
        const bool shaped =
            entry && entry->value.table() &&
            (findSetting(*entry->value.table(), "shape") || findSetting(*entry->value.table(), "file"));
        const std::size_t axes = !width.empty() && !height.empty()
                                     ? std::max<std::size_t>(m_dimensions, depth.empty() ? 2 : 3)
                                     : m_dimensions;
        m_sizes.assign(axes, axes == 1 ? "1 << 20" : axes == 2 ? "512" : "64");
        for (std::size_t axis = 0; axis < axes; ++axis) {
            if (!buffer.empty() && (axes == 1 || shaped))
                m_sizes[axis] =
                    concat(buffer, '.', axes == 1 ? "count" : std::array{"width", "height", "depth"}[axis]);
            else if (axis < m_launch.global.size() && m_launch.global[axis].text() &&
                     !mentionsInteger(*m_launch.global[axis].text()))
                m_sizes[axis] = *m_launch.global[axis].text();
        }
        m_extent = m_sizes;
        const std::array byAxis = {width, height, depth};
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const std::string& named = byAxis[axis].empty() ? length : byAxis[axis];
            if (!named.empty())
                m_extent[axis] = named;
        }
    }

    bool mentionsInteger(const std::string& text) const
    {
        return std::ranges::any_of(m_integers, [&](const std::string& name) { return mentions(text, name); });
    }

    Value valueFor(const std::string& name, const Type& type) const
    {
        if (type.form == Type::Form::Struct) {
            Value::Table fields;
            for (const Field& field : type.fields) {
                // Names come from a worker, and a guess under such a key could be taken for a file's name.
                if (field.name == "file" || field.name == "expect_file")
                    fields.push_back({field.name, {"0"}});
                else if (field.type.form != Type::Form::Opaque)
                    fields.push_back({field.name, field.type.form == Type::Form::Pointer
                                                      ? Value{"null"}
                                                      : valueFor("", field.type)});
            }
            return {fields};
        }
        if (type.form == Type::Form::Array && type.element().form == Type::Form::Struct)
            return {Value::List(type.length, valueFor("", type.element()))};
        if (!type.enumerators.empty())
            return {type.enumerators[0].name};
        if (isFloatingPoint(type.scalar))
            return {isOneOf(name, "a alpha scale") ? "2.0" : hasPart(name, {"dt", "eps"}) ? "0.01" : "1.0"};
        if (!isInteger(type) || name.empty())
            return {"1"};
        const std::size_t axis = isHeight(name) ? 1 : isDepth(name) ? 2 : 0;
        if (isWidth(name) || isLength(name) || axis > 0)
            return {m_sizes[std::min(axis, m_sizes.size() - 1)]};
        return {hasPart(name, {"offset", "start", "first", "begin"}) ? "0"
                : hasPart(name, {"iter", "steps"})                   ? "100"
                                                                     : "1"};
    }

    void state(const std::string& name, Value value)
    {
        value.place.key = "args." + name;
        putSetting(m_experiment.args, name, value);
        putSetting(m_guessed, name, value);
    }

    void stateKey(const std::string& name, const std::string& key, Value value)
    {
        value.place.key = concat("args.", name, '.', key);
        for (Value::Table* table : {&m_experiment.args, &m_guessed}) {
            if (!findSetting(*table, name))
                putSetting(*table, name, {Value::Table()});
            putSetting(std::get<Value::Table>(std::ranges::find(*table, name, &Setting::name)->value.content),
                       key, value);
        }
    }

    /// With `invent`, an input also gets contents; in a file, no `fill` means zeros.
    void completeKeys(const std::string name, const Parameter& parameter, bool invent)
    {
        const Value stated = *findSetting(m_experiment.args, name);
        if (!stated.table() || parameter.kind == Kind::Scalar || parameter.kind == Kind::Sampler)
            return;
        const auto has = [&](std::string_view key) { return findSetting(*stated.table(), key) != nullptr; };
        const bool isImage = parameter.kind == Kind::Image;
        if (parameter.kind == Kind::Local) {
            if (!statesSize(stated) && !m_launch.shared)
                stateKey(name, "count", {"local_size"});
            return;
        }
        if (!statesSize(stated)) {
            Value::List shape;
            for (std::size_t axis =
                     isImage ? static_cast<std::size_t>(parameter.dimensions ? parameter.dimensions : 2)
                             : m_extent.size();
                 axis-- > 0;)
                shape.push_back(
                    {axis < m_extent.size() && (!isImage || m_extent.size() > 1) ? m_extent[axis] : "512"});
            stateKey(name, shape.size() > 1 ? "shape" : "count", shape.size() > 1 ? Value{shape} : shape[0]);
        }
        if (!invent)
            return;
        if (!has("type") && !isImage && parameter.type.name == "void")
            stateKey(name, "type", {"float"});
        const bool hasInputs = std::ranges::any_of(m_kernel.parameters, [](const Parameter& other) {
            return other.readOnly && other.kind != Kind::Scalar;
        });
        if (!has("fill") && !has("file") &&
            (parameter.readOnly || (!hasInputs && !isOutputName(parameter.name))))
            stateKey(name, "fill",
                     {isImage || isFloatingPoint(parameter.type.scalar) ||
                              parameter.type.form >= Type::Form::Struct
                          ? "random(0, 1)"
                          : "randint(0, 100)"});
    }

    void guessLaunch()
    {
        if (m_launch.global.empty() && m_launch.grid.empty()) {
            const bool flat = m_dimensions == 1 && m_extent.size() > 1;
            for (const std::string& size : flat ? std::vector{join(m_extent, " * ")} : m_extent)
                m_launch.global.push_back({size});
            // A kernel that is told its size checks its bounds, so a stated group need not divide it.
            const Value::List& group = m_launch.block.empty() ? m_launch.local : m_launch.block;
            for (std::size_t axis = 0; axis < std::min(group.size(), m_launch.global.size()); ++axis) {
                if (group[axis].text() && mentionsInteger(*m_launch.global[axis].text()))
                    m_launch.global[axis] = {
                        concat("round_up(", *m_launch.global[axis].text(), ", ", *group[axis].text(), ")")};
            }
            putSetting(m_guessed, "global",
                       m_launch.global.size() > 1 ? Value{m_launch.global} : m_launch.global[0]);
        }
        if (!m_launch.shared && mentions(m_body, "extern") && mentions(m_body, "__shared__")) {
            m_launch.shared = Value{"16 * local_size"};
            putSetting(m_guessed, "shared", *m_launch.shared);
        }
        // Under a plain launch, a grid-wide sync traps.
        if (mentions(m_body, "this_grid") &&
            (contains(m_body, "grid.sync") || contains(m_body, "grid().sync") ||
             contains(m_body, "sync(grid")))
            m_launch.cooperative = true;
    }

    Experiment& m_experiment;
    LaunchSpec& m_launch;
    const Kernel& m_kernel;
    std::string_view m_body;
    Value::Table& m_guessed;
    std::size_t m_dimensions = 1;
    std::vector<std::string> m_integers; ///< Parameters that may be sizes.
    std::vector<std::string> m_sizes;    ///< For each axis, the value of such a parameter.
    std::vector<std::string> m_extent;   ///< For each axis, that parameter, or else its value.
};

/// The whole source if the kernel cannot be found in it, as when a macro defines it.
std::string_view bodyOf(const Kernel& kernel, std::string_view source,
                        const std::vector<Declaration>& declarations)
{
    std::string name = kernel.name.substr(0, kernel.name.find('<'));
    name.erase(0, name.rfind(':') + 1);
    for (const Declaration& declaration : declarations) {
        if (declaration.name == name && declaration.bodyBegin > 0)
            return source.substr(declaration.bodyBegin, declaration.bodyEnd - declaration.bodyBegin);
    }
    return source;
}

} // namespace

Value::Table guessMissing(RunSpec& run, std::string_view source)
{
    Value::Table guessed;
    Experiment& experiment = run.experiment;
    const std::vector<Declaration> declarations = findDeclarations(source);
    const auto guessAll = [&](std::vector<LaunchSpec>& launches, const std::vector<BuiltKernel>& kernels) {
        for (std::size_t k = 0; k < kernels.size(); ++k)
            Guesser(experiment, launches.at(k), kernels[k].kernel,
                    bodyOf(kernels[k].kernel, source, declarations), guessed)
                .guess();
    };
    guessAll(experiment.launches, run.launches);
    guessAll(experiment.references, run.references);
    return guessed;
}

} // namespace ks
