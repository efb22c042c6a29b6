#include "engine/client/instrument/Trace.h"

#include "engine/client/instrument/TraceLog.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

/// The path to the outermost part of that size at the offset: ".pos.x".
std::string partName(const Type& type, std::uint64_t offset, std::uint64_t size)
{
    if (size >= type.size)
        return {};
    if (type.form == Type::Form::Vector)
        return size == sizeOf(type.scalar) && offset / size < type.length
                   ? '.' + componentName(offset / size, type.length)
                   : "";
    if (type.form == Type::Form::Array && type.element().size > 0)
        return concat('[', offset / type.element().size, ']',
                      partName(type.element(), offset % type.element().size, size));
    for (const Field& field : type.form == Type::Form::Struct ? type.fields : std::vector<Field>()) {
        if (field.offset <= offset && offset < field.offset + field.type.size)
            return concat('.', field.name, partName(field.type, offset - field.offset, size));
    }
    return {};
}

} // namespace

FileLine Trace::lineOf(std::size_t step) const
{
    const Probe& probe = probes[steps.at(step).probe];
    return {probe.file, probe.statementLine};
}

Place Trace::placeOf(std::size_t step) const
{
    return {files.at(lineOf(step).first), lineOf(step).second};
}

std::span<const TraceValue> Trace::valuesOf(std::size_t step) const
{
    const std::size_t first = steps.at(step).firstValue;
    return std::span(values).subspan(
        first, (step + 1 < steps.size() ? steps[step + 1].firstValue : values.size()) - first);
}

std::size_t Trace::entryProbeOf(std::size_t probe) const
{
    while (probes[probe].kind != Probe::Kind::Enter && probes[probe].parent >= 0)
        probe = static_cast<std::size_t>(probes[probe].parent);
    return probe;
}

const std::string& Trace::functionOf(std::size_t step) const
{
    return probes[entryProbeOf(steps.at(step).probe)].name;
}

bool Trace::isLoad(const TraceValue& value) const
{
    return probes[value.probe].kind == Probe::Kind::Access && probes[value.probe].access == AccessKind::Load;
}

std::int64_t Trace::indexOf(const TraceValue& value) const
{
    const std::uint64_t known = arrays.at(static_cast<std::size_t>(value.array)).element.size;
    const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(known > 0 ? known : value.size, 1));
    return (value.offset < 0 ? value.offset - size + 1 : value.offset) / size;
}

std::string Trace::nameOf(const TraceValue& value) const
{
    if (const Probe& probe = probes[value.probe]; probe.space == AddressSpace::Image) {
        std::string name = probe.array;
        for (std::uint64_t axis = probe.size; axis-- > 0;)
            name += concat(
                '[', value.offset >> axis * tracelog::coordinateBits & ((1 << tracelog::coordinateBits) - 1),
                ']');
        return name;
    }
    if (value.array < 0)
        return probes[value.probe].name;
    const TracedArray& array = arrays[static_cast<std::size_t>(value.array)];
    std::int64_t index = indexOf(value);
    const auto within =
        static_cast<std::uint64_t>(value.offset - index * static_cast<std::int64_t>(array.element.size));
    std::string indices;
    for (std::size_t axis = array.shape.size(); axis-- > 1;) {
        const auto extent = static_cast<std::int64_t>(array.shape[axis]);
        indices.insert(0, concat('[', index % extent, ']'));
        index /= extent;
    }
    const bool isScalar = array.space != AddressSpace::Global && array.shape.empty() &&
                          (array.element.size > 0 || array.bytes == value.size);
    return concat(array.name, isScalar ? "" : concat('[', index, ']', indices),
                  probes[value.probe].swizzle.empty()
                      ? partName(array.element, within, value.size)
                      : partName(array.element, within, probes[value.probe].size) +
                            probes[value.probe].swizzle);
}

Type Trace::typeOf(const TraceValue& value) const
{
    const Type& stated = probes[value.probe].type;
    const std::uint64_t size = std::min<std::uint64_t>(value.size, tracelog::maxValueBytes);
    if (value.tag == tracelog::pointerTag || (value.tag == 0 && stated.form == Type::Form::Pointer))
        return {Type::Form::Pointer, "pointer", size};
    const bool isTagged = value.tag > 0 && value.tag <= static_cast<int>(Scalar::E5m2) + 1;
    const Scalar scalar = isTagged        ? static_cast<Scalar>(value.tag - 1)
                          : size % 4 == 0 ? Scalar::UInt32
                                          : Scalar::UInt8;
    if (isTagged && sizeOf(scalar) == size && stated.form != Type::Form::Struct)
        return scalarType(scalar);
    if (stated.form != Type::Form::Opaque && stated.size == size)
        return stated;
    if (value.array >= 0) {
        if (const Type& element = arrays[static_cast<std::size_t>(value.array)].element;
            element.size == size && element.form != Type::Form::Opaque)
            return element;
    }
    if (isTagged && size % sizeOf(scalar) == 0)
        return vectorType(scalar, size / sizeOf(scalar), false);
    const Scalar word = size % 4 == 0 ? Scalar::UInt32 : Scalar::UInt8;
    Type raw = arrayType(scalarType(word), size / sizeOf(word));
    raw.name = "bytes";
    return raw;
}

std::optional<std::size_t> Trace::arrayAt(std::uint64_t address, AddressSpace space, bool nearest) const
{
    std::optional<std::size_t> best;
    std::uint64_t bestDistance = UINT64_MAX;
    for (std::size_t k = arrays.size(); k-- > 0;) {
        const TracedArray& array = arrays[k];
        if (array.space != space && !(space == AddressSpace::Constant && array.space == AddressSpace::Global))
            continue;
        if (address - array.address < array.bytes)
            return k;
        const std::uint64_t distance =
            std::min(address - array.address - array.bytes, nearest ? array.address - address : UINT64_MAX);
        if ((nearest || (array.bytes == 0 && distance < 1 << 20)) && distance < bestDistance)
            best = k, bestDistance = distance;
    }
    return best;
}

std::string describe(const ItemId& id, std::size_t dimensions)
{
    const std::string list = join(std::span(id).first(std::clamp<std::size_t>(dimensions, 1, 3)), ", ");
    return dimensions > 1 ? concat('(', list, ')') : list;
}

} // namespace ks
