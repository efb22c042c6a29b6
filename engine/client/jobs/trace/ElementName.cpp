#include "engine/client/jobs/trace/ElementName.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {

ElementName parseElementName(std::string_view text)
{
    const std::size_t open = std::min(text.find('['), text.size()),
                      dot = std::min(text.find("]."), text.size());
    ElementName name{std::string(trimmed(text.substr(0, open))),
                     {},
                     std::string(trimmed(text.substr(std::min(dot + 2, text.size()))))};
    const std::string list =
        replaced(std::string(trimmed(text.substr(open, dot + 1 - std::min(open, dot)))), "][", ",");
    for (const std::string& part :
         split(list.size() > 2 && list.ends_with(']') ? list.substr(1, list.size() - 2) : "", ',')) {
        const std::optional<std::int64_t> index = parseInteger(trimmed(part));
        if (!index || !isIdentifier(name.buffer) || *index > 1LL << 40 || *index < -(1LL << 40))
            fail(Cause::Usage,
                 concat("'", text, "' names no element; write it as y[21], m[3][4] or p[2].mass"));
        name.indices.push_back(*index);
    }
    return name;
}

ByteRange bytesOf(const ElementName& name, const Type& type, const std::vector<std::uint64_t>& shape)
{
    std::int64_t index = name.indices.size() == 1 ? name.indices[0] : 0;
    for (std::size_t axis = 0; name.indices.size() > 1 && axis < name.indices.size(); ++axis) {
        if (name.indices.size() != shape.size() ||
            static_cast<std::uint64_t>(name.indices[axis]) >= shape[axis])
            fail(Cause::Usage,
                 concat("'", name.buffer, "' has no such element; its shape is [", join(shape, ", "), ']'));
        index = index * static_cast<std::int64_t>(shape[axis]) + name.indices[axis];
    }
    const auto size = static_cast<std::int64_t>(type.size);
    if (name.field.empty() && (type.form != Type::Form::Vector || name.indices.size() > 1))
        return {index * size, type.size};
    if (name.field.empty()) {
        const auto length = static_cast<std::int64_t>(type.length);
        return {index / length * size + index % length * static_cast<std::int64_t>(sizeOf(type.scalar)),
                sizeOf(type.scalar)};
    }
    std::vector<std::string> names;
    for (const Column& column : columnsOf(type)) {
        if (column.name == name.field)
            return {index * size + static_cast<std::int64_t>(column.offset), sizeOf(column.scalar)};
        names.push_back(column.name);
    }
    fail(Cause::Usage,
         concat("'", name.buffer, "' has no field '", name.field, "'", didYouMean(name.field, names)));
}

} // namespace ks
