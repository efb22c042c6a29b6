#include "engine/common/base/Codec.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

namespace ks::codec {

std::string takeName(std::string_view& names)
{
    const std::size_t comma = names.find(',');
    std::string name(trimmed(names.substr(0, comma)));
    names.remove_prefix(comma == std::string_view::npos ? names.size() : comma + 1);
    return name;
}

std::size_t positionOf(const Json& json, std::string_view names)
{
    if (json.is_number_integer())
        return json.get<std::size_t>();
    for (std::size_t position = 0;; ++position) {
        expectShape(!names.empty());
        if (json == takeName(names))
            return position;
    }
}

std::string nameAt(std::size_t position, std::string_view names)
{
    return std::string(trimmed(split(names, ',').at(position)));
}

Json encodeBytes(const Bytes& bytes, Bytes& payload)
{
    Json range = Json::array({payload.size(), bytes.size()});
    payload.insert(payload.end(), bytes.begin(), bytes.end());
    return range;
}

Bytes decodeBytes(const Json& json, ByteSpan payload)
{
    std::vector<std::uint64_t> range;
    decode(json, payload, range);
    expectShape(range.size() == 2 && range[0] <= payload.size() && range[1] <= payload.size() - range[0]);
    const ByteSpan bytes = payload.subspan(range[0], range[1]);
    return {bytes.begin(), bytes.end()};
}

void expectShape(bool holds)
{
    if (!holds)
        fail(Cause::Driver, "malformed data: a value has the wrong type");
}

} // namespace ks::codec
