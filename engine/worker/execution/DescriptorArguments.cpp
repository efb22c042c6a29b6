#include "engine/worker/execution/DescriptorArguments.h"

#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"

namespace ks {
namespace {

constexpr std::size_t addressBytes = 8;

} // namespace

ValueArgument pointerTableArgument(const std::vector<BufferArgument>& pointers)
{
    ValueArgument argument{.bytes = Bytes(pointers.size() * addressBytes), .indirect = true};
    for (std::size_t k = 0; k < pointers.size(); ++k) {
        if (!pointers[k].buffer.empty())
            argument.pointers.push_back({k * addressBytes, pointers[k].buffer, pointers[k].start});
    }
    return argument;
}

ValueArgument accessorArgument(const Parameter& parameter, const RunData::Buffer& buffer)
{
    const std::size_t axes = buffer.shape.size();
    const Scalar index = parameter.indexBytes == 4 ? Scalar::Int32 : Scalar::Int64;
    if (std::cmp_not_equal(axes, parameter.dimensions))
        fail(Cause::Usage,
             concat("'", parameter.name, "' is an accessor of a tensor with ",
                    counted(static_cast<std::uint64_t>(parameter.dimensions), "dimension"),
                    ", so its buffer needs a shape with as many"),
             buffer.spec.place);
    if (!fits(index, static_cast<std::int64_t>(buffer.count)))
        fail(Cause::Usage, concat("'", buffer.spec.name, "' has too many elements for a 32-bit accessor"),
             buffer.spec.place);
    ValueArgument argument{Bytes(addressBytes + 2 * axes * sizeOf(index)), {{0, buffer.key}}};
    std::int64_t stride = 1;
    for (std::size_t axis = axes; axis-- > 0;) {
        const auto size = static_cast<std::int64_t>(buffer.shape[axis]);
        storeNumber(index, size, &argument.bytes[addressBytes + axis * sizeOf(index)]);
        storeNumber(index, stride, &argument.bytes[addressBytes + (axes + axis) * sizeOf(index)]);
        stride *= size;
    }
    return argument;
}

ValueArgument tensorMapArgument(const Value::Table& keys, const RunData::Buffer& buffer, const Scope& scope)
{
    const Value &box = *findSetting(keys, "box"), *swizzle = findSetting(keys, "swizzle");
    TensorMap map{buffer.spec.type.scalar,
                  {buffer.shape.rbegin(), buffer.shape.rend()},
                  {},
                  swizzle ? evaluateCount(*swizzle, scope, 0) : 0};
    for (const Value& size : box.list() ? *box.list() : Value::List{box})
        map.box.insert(map.box.begin(), evaluateCount(size, scope));
    const auto require = [](bool holds, const std::string& rule, const Place& place) {
        if (!holds)
            fail(Cause::Usage, "in a tensor map, " + rule, place);
    };
    const std::uint64_t element = sizeOf(map.scalar);
    require(buffer.spec.type.form == Type::Form::Scalar, "the buffer holds scalars", buffer.spec.place);
    require(
        map.box.size() == map.extent.size() && map.box.size() <= 5,
        concat("the box has a size for each of the buffer's axes (", map.extent.size(), "), and at most 5"),
        box.place);
    require(std::ranges::max(map.box) <= 256, "no side of the box exceeds 256", box.place);
    require(map.box[0] * element % 16 == 0, "a row of the box is a multiple of 16 bytes", box.place);
    require(map.extent.size() == 1 || map.extent[0] * element % 16 == 0,
            "a row of the buffer is a multiple of 16 bytes", buffer.spec.place);
    if (map.swizzleBytes != 0) {
        require(map.swizzleBytes == 32 || map.swizzleBytes == 64 || map.swizzleBytes == 128,
                "swizzle is 0, 32, 64 or 128", swizzle->place);
        require(map.box[0] * element <= map.swizzleBytes,
                concat("a row of the box (", map.box[0] * element, " bytes) is no longer than the swizzle"),
                box.place);
    }
    return {Bytes(addressBytes), {{0, buffer.key}}, false, std::move(map)};
}

} // namespace ks
