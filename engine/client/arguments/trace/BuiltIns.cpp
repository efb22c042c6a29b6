// Traces the built-in functions that give ids, compute indices or reach memory.
#include "engine/client/arguments/trace/Tracer.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>

namespace ks::guessing {
namespace {

/// The 4 of "vload4" or "vstore_half4_rte"; 1 if there is none.
std::int64_t widthIn(const std::string& name)
{
    const std::size_t digits = name.find_first_of("123456789");
    return digits == std::string::npos ? 1 : std::min(std::strtol(name.c_str() + digits, nullptr, 10), 16L);
}

} // namespace

Operand Tracer::geometry(std::string_view what, std::size_t index)
{
    const Axis& axis = m_trace.axes[index];
    const Polynomial group = Polynomial::of(axis.groupId), groups = Polynomial::of(axis.groups);
    return {what == "local_id"        ? axis.localId
            : what == "group_id"      ? group
            : what == "global_id"     ? group * axis.localSize + axis.localId
            : what == "num_groups"    ? groups
            : what == "global_size"   ? groups * axis.localSize
            : what == "global_offset" ? 0
                                      : axis.localSize};
}

/// A cooperative group is a struct of the numbers that its methods give.
std::optional<Operand> Tracer::groupCall(const Code& callee, const Arguments& arguments)
{
    const std::string& name = callee.text;
    const auto group = [](const Operand& rank, const Operand& size) {
        return Operand{.fields = {{"thread_rank", rank}, {"size", size}, {"num_threads", size}}};
    };
    const bool ofGroup = !arguments.empty() && arguments[0].fields.contains("thread_rank");
    if (ofGroup && arguments[0].fields.contains(name))
        return arguments[0].fields.at(name);
    if (ofGroup && name == "sync" && arguments[0].fields.contains("is_valid"))
        m_trace.syncsGrid = true;
    if (contains(name, "barrier") || contains(name, "__sync") || contains(name, "shfl") ||
        name.starts_with("work_group_") || name.starts_with("sub_group_") || name.ends_with("_sync") ||
        (ofGroup && (name == "sync" || name == "reduce")))
        m_trace.cooperates = true;
    if (name == "this_grid") {
        Operand grid = group(geometry("global_id", 0), geometry("global_size", 0));
        grid.fields["is_valid"] = {1};
        return grid;
    }
    if (name == "this_thread_block") {
        Operand block = group(geometry("local_id", 0), geometry("local_size", 0));
        block.fields["group_index"] = named({Kind::Name, "blockIdx"});
        block.fields["thread_index"] = named({Kind::Name, "threadIdx"});
        block.fields["group_dim"] = named({Kind::Name, "blockDim"});
        return block;
    }
    if (name == "tiled_partition" && ofGroup) {
        const Operand size =
            callee.parts.empty() ? arguments.back() : evaluate(syntax::parseExpression(callee.parts[0].text));
        const Operand& rank = arguments[0].fields.at("thread_rank");
        Operand tile = group(arithmetic("%", rank, size), size);
        tile.fields["meta_group_rank"] = arithmetic("/", rank, size);
        tile.fields["meta_group_size"] = arithmetic("/", member(arguments[0], "size"), size);
        return tile;
    }
    if (name == "get_global_linear_id" || name == "get_local_linear_id")
        return geometry(contains(name, "global") ? "global_id" : "local_id", 0);
    const auto axis =
        arguments.size() == 1 && name.starts_with("get_") ? arguments[0].number.asConstant() : std::nullopt;
    if (axis >= 0 && axis < 3 &&
        mentions(
            "local_id group_id global_id num_groups global_size global_offset local_size enqueued_local_size",
            name.substr(4)))
        return geometry(name.substr(4), static_cast<std::size_t>(*axis));
    return std::nullopt;
}

std::optional<Operand> Tracer::integerCall(const std::string& name, const Arguments& arguments)
{
    if (arguments.empty() || std::ranges::any_of(arguments, &Operand::isPointer))
        return std::nullopt;
    const bool isMinimum = mentions("min fmin fminf umin", name),
               isMaximum = mentions("max fmax fmaxf umax", name);
    if (name == "clamp" && arguments.size() == 3)
        return integerCall("min", {*integerCall("max", {arguments[0], arguments[1]}), arguments[2]});
    const Operand &a = arguments[0], &b = arguments.back();
    if ((isMinimum || isMaximum) && arguments.size() == 2) {
        Operand result{isMinimum ? m_symbols.minimum(a.number, b.number)
                                 : m_symbols.maximum(a.number, b.number),
                       a.isReal || b.isReal};
        for (const auto& [field, part] : a.fields)
            result.fields[field] = *integerCall(name, {part, b.fields.empty() ? b : member(b, field)});
        return result;
    }
    if (mentions("mul24 __mul24 __umul24", name) && arguments.size() == 2)
        return arithmetic("*", a, b);
    if (name == "mad24" && arguments.size() == 3)
        return arithmetic("+", arithmetic("*", a, arguments[1]), b);
    if (name == "select" && arguments.size() == 3 && b.outcomes)
        return either(arguments[1], b.outcomes->first, a, b.outcomes->second);
    if (name == "abs" && a.fields.empty() && !a.isReal)
        return Operand{m_symbols.maximum(a.number, -a.number)};
    if (mentions("ceil ceilf floor floorf trunc truncf round roundf rint rintf __builtin_expect", name))
        return a;
    // Another lane's value has the same range as this lane's.
    if (name.starts_with("__shfl") && arguments.size() > 1)
        return arguments[name.ends_with("_sync")];
    return std::nullopt;
}

std::optional<Operand> Tracer::memoryCall(const std::string& name, const Arguments& arguments)
{
    const auto pointer =
        std::ranges::find_if(arguments, [](const Operand& argument) { return argument.memory.has_value(); });
    if (pointer == arguments.end())
        return std::nullopt;
    const auto position = static_cast<std::size_t>(pointer - arguments.begin());
    const auto below = [&](const Polynomial& count) { return Operand{m_symbols.unknown(0, 0, count - 1)}; };
    if (contains(lowered(name), "atom")) {
        record(*pointer, pointer->elementSize, true);
        m_trace.memories[*pointer->memory].atomic = true;
        m_trace.inAtomics |= originsOf(arguments.back());
        return unknown(memoryOrigin(*pointer->memory));
    }
    if (name.starts_with("__ld"))
        return load({*pointer});
    if (name.starts_with("__st") ||
        mentions("sincos sincosf __sincosf modf modff frexp frexpf fract", name)) {
        for (const Operand& argument : arguments)
            store({argument}, unknown(0, true));
        return unknown(0, true);
    }
    if ((name.starts_with("vload") || name.starts_with("vstore")) && position > 0) {
        const std::int64_t width = widthIn(name), size = width * pointer->elementSize;
        Operand first = *pointer;
        first.number += arguments[position - 1].number * size;
        record(first, size, name[1] == 's');
        return unknown(memoryOrigin(*pointer->memory),
                       isFloatingPoint(m_trace.memories[*pointer->memory].type.scalar));
    }
    if (name.ends_with("_matrix_sync") && position + 1 < arguments.size()) {
        const Operand& pitch =
            arguments[name.starts_with("store") ? std::min<std::size_t>(2, arguments.size() - 1)
                                                : position + 1];
        record(element(*pointer, {below(16).number * pitch.number + below(16).number}).pointer,
               pointer->elementSize, name.starts_with("store"));
        return unknown(0);
    }
    const bool countsBytes = contains(name, "memcpy");
    if ((countsBytes || name == "async_work_group_copy") && position + 2 < arguments.size()) {
        const Operand index = below(arguments[position + 2].number);
        for (std::size_t k = 0; k < 2; ++k) {
            Operand side = arguments[position + k];
            side.elementSize = countsBytes ? 1 : side.elementSize;
            side.number += index.number * side.elementSize;
            record(side, side.elementSize, k == 0);
        }
        return unknown(0);
    }
    return std::nullopt;
}

Operand Tracer::askedSize(std::size_t axis)
{
    const auto [entry, isNew] = m_trace.askedSizes.try_emplace(axis);
    return {Polynomial::of(isNew ? entry->second = m_symbols.named("") : entry->second)};
}

std::optional<Operand> Tracer::imageCall(const std::string& name, const Arguments& arguments)
{
    const auto image = std::ranges::find_if(arguments, [&](const Operand& argument) {
        return argument.memory && m_trace.memories[*argument.memory].kind == Memory::Kind::Image;
    });
    if (image == arguments.end())
        return std::nullopt;
    Memory& memory = m_trace.memories[*image->memory];
    if (name.starts_with("get_image_")) {
        if (name.ends_with("dim"))
            return Operand{.fields = {{"x", askedSize(0)}, {"y", askedSize(1)}, {"z", askedSize(2)}}};
        return name.ends_with("width")    ? askedSize(0)
               : name.ends_with("height") ? askedSize(1)
               : name.ends_with("depth")  ? askedSize(2)
                                          : unknown(0);
    }
    Access access{.memory = *image->memory, .writes = contains(name, "write"), .facts = m_state.facts};
    memory.isSampledByFractions |=
        !access.writes && std::ranges::any_of(image + 1, arguments.end(), [&](const Operand& place) {
            return (originsOf(place) & fractionOrigin) != 0;
        });
    if (contains(name, "_image") && arguments.size() > 1) {
        const Operand& place = access.writes ? arguments[1] : arguments.back();
        for (std::size_t axis = 0; axis < std::min<std::size_t>(memory.dimensions, 3); ++axis)
            access.index.push_back(memory.dimensions == 1 ? place.number
                                                          : member(place, {"xyz"[axis]}).number);
    } else {
        memory.dimensions = static_cast<std::size_t>(std::min<std::int64_t>(widthIn(name), 3));
        for (auto place = image + 1; place != arguments.end() && access.index.size() < memory.dimensions;
             ++place)
            access.index.push_back(place->number);
    }
    (access.writes ? memory.written : memory.read) = true;
    memory.pixelType = name.ends_with("imageui") ? "uint" : name.ends_with("imagei") ? "int" : "";
    if (m_rehearsals == 0)
        m_trace.accesses.push_back(std::move(access));
    return unknown(memoryOrigin(*image->memory), !name.ends_with('i'));
}

} // namespace ks::guessing
