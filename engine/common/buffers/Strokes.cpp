#include "engine/common/buffers/Strokes.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

/// The same part of a run of elements.
struct Region {
    const Type& type;
    std::uint64_t offset = 0; ///< Within an element.
    std::uint64_t first = 0, count = 0;
    std::string field; ///< Its name, which unlike its offset is the same on every device.
};

void flatten(const Value& value, std::vector<const Value*>& items)
{
    if (!value.list())
        return items.push_back(&value);
    for (const Value& item : *value.list())
        flatten(item, items);
}

/// The fields of a struct, or the components of a vector.
std::vector<Field> partsOf(const Type& type)
{
    std::vector<Field> parts = type.form == Type::Form::Struct ? type.fields : std::vector<Field>();
    for (std::uint64_t component = 0; type.form == Type::Form::Vector && component < type.length; ++component)
        parts.push_back({componentName(component, type.length), component * sizeOf(type.scalar),
                         scalarType(type.scalar)});
    return parts;
}

class Tracer : public Strokes {
public:
    void trace(const Value& value, const Region& region)
    {
        if (region.type.form == Type::Form::Pointer)
            pointers[region.offset] = value;
        else if (region.type.form == Type::Form::Opaque)
            fail(Cause::Usage, concat("values of type '", region.type.name, "' cannot be set"), value.place);
        else if (value.table())
            traceTable(value, region);
        else if (value.list())
            traceList(value, region);
        else
            traceColumns(region, [&](std::uint64_t) { return &value; });
    }

private:
    template <class ValueOf>
    void traceColumns(const Region& region, ValueOf valueOf)
    {
        const std::vector<Column> columns = columnsOf(region.type);
        const bool countsComponents = region.type.form != Type::Form::Struct;
        for (std::uint64_t k = 0; k < columns.size(); ++k) {
            strokes.push_back({valueOf(k), columns[k].scalar, region.offset + columns[k].offset, region.first,
                               region.count, countsComponents ? columns.size() : 1, countsComponents ? k : 0,
                               countsComponents ? region.field : concat(region.field, '.', columns[k].name)});
        }
    }

    void traceTable(const Value& value, const Region& region)
    {
        const std::vector<Field> parts = partsOf(region.type);
        for (const Setting& setting : *value.table()) {
            const auto part = std::ranges::find(parts, setting.name, &Field::name);
            if (part != parts.end()) {
                trace(setting.value, {part->type, region.offset + part->offset, region.first, region.count,
                                      concat(region.field, '.', part->name)});
                continue;
            }
            std::vector<std::string> names;
            for (const Field& field : parts)
                names.push_back(field.name);
            fail(Cause::Usage,
                 concat("'", region.type.name, "' has no field '", setting.name, "'",
                        didYouMean(setting.name, names)),
                 setting.value.place);
        }
    }

    void traceList(const Value& value, const Region& region)
    {
        std::vector<const Value*> items;
        flatten(value, items);
        if (!items.empty() && items[0]->table())
            return traceTables(items, value.place, region);
        const std::uint64_t width = columnsOf(region.type).size();
        if (width > 1 && items.size() == width)
            return traceColumns(region, [&](std::uint64_t k) { return items[k]; });
        if (items.size() != width * region.count)
            fail(Cause::Usage,
                 concat("the array has ", counted(items.size(), "value"), ", but ",
                        region.count == 1 ? "one" : concat(region.count, " of"), " '", region.type.name, "' ",
                        region.count == 1 ? "takes " : "take ", width * region.count),
                 value.place);
        for (std::uint64_t element = 0; element < region.count; ++element)
            traceColumns({region.type, region.offset, region.first + element, 1, region.field},
                         [&](std::uint64_t k) { return items[element * width + k]; });
    }

    /// One table for each element, or for each entry of an array within it.
    void traceTables(const std::vector<const Value*>& items, const Place& place, const Region& region)
    {
        const bool isArray = region.type.form == Type::Form::Array;
        const std::uint64_t wanted = isArray ? region.type.length : region.count;
        if (items.size() != wanted)
            fail(Cause::Usage,
                 concat("the array has ", counted(items.size(), "table"), ", but needs ", wanted), place);
        for (std::uint64_t k = 0; k < wanted; ++k) {
            if (isArray)
                trace(*items[k], {region.type.element(), region.offset + k * region.type.element().size,
                                  region.first, region.count, concat(region.field, '[', k, ']')});
            else
                trace(*items[k], {region.type, region.offset, region.first + k, 1, region.field});
        }
    }
};

} // namespace

Strokes strokesOf(const Value& value, const Type& type, std::uint64_t count)
{
    Tracer tracer;
    tracer.trace(value, {type, 0, 0, count});
    return {std::move(tracer.strokes), std::move(tracer.pointers)};
}

std::uint64_t listedCount(const Value& value, const Type& type)
{
    if (value.list()) {
        std::vector<const Value*> items;
        flatten(value, items);
        const std::uint64_t width =
            !items.empty() && items[0]->table() ? 1 : std::max<std::size_t>(columnsOf(type).size(), 1);
        return (items.size() + width - 1) / width;
    }
    std::uint64_t count = 0;
    for (const Field& part : value.table() ? partsOf(type) : std::vector<Field>()) {
        if (const Value* inner = findSetting(*value.table(), part.name))
            count = std::max(count, listedCount(*inner, part.type));
    }
    return count;
}

Scope withEnumerators(Scope scope, const Type& type)
{
    scope.number = [outer = scope.number,
                    enumerators = enumeratorsIn(type)](const std::string& name) -> std::optional<Number> {
        const auto found = std::ranges::find(enumerators, name, &Enumerator::name);
        return found != enumerators.end() ? found->value : outer ? outer(name) : std::nullopt;
    };
    return scope;
}

/// Fields differ in their random numbers; components differ already by `i`.
Evaluator evaluatorOf(const Stroke& stroke, Scope scope)
{
    scope.seed += shortHash(stroke.field);
    return {expressionOf(*stroke.value), scope, true};
}

} // namespace ks
