#include "engine/client/capture/CapturedArguments.h"

#include "engine/client/capture/TypedValue.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ks {
namespace {

using capture::Datum;
using capture::Pointer;
using Form = Type::Form;

ByteSpan bytesOf(const Datum& datum)
{
    return std::as_bytes(std::span(datum.bytes));
}

Value::Table samplerKeys(const Sampler& sampler)
{
    constexpr std::array modes = {"none", "clamp", "border", "repeat", "mirror"};
    return {{"filter", {sampler.linear ? "linear" : "nearest"}},
            {"address", {modes.at(static_cast<std::size_t>(sampler.address))}},
            {"normalized", {sampler.normalized ? "true" : "false"}}};
}

/// Of a binary's parameter: a floating-point value if it looks like one, and otherwise an integer.
Value untypedNumber(ByteSpan bytes)
{
    const Scalar real = bytes.size() == 4 ? Scalar::Float : Scalar::Double;
    if (const double size = bytes.size() >= 4 ? std::abs(loadDouble(real, bytes.data())) : 0;
        size > 1e-12 && size < 1e12)
        return typedValue(scalarType(real), bytes, 0, "", {});
    return typedValue(scalarType(*scalarNamed(concat('i', 8 * bytes.size()))), bytes, 0, "", {});
}

/// A binary names the types of its pointers, and does not describe them.
Type elementType(const Type& type)
{
    if (type.form == Form::Opaque && type.name.ends_with("::Half"))
        return scalarType(Scalar::Half);
    return type.form == Form::Opaque && type.name.ends_with("::BFloat16") ? scalarType(Scalar::BFloat16)
                                                                          : type;
}

class ArgumentWriter {
public:
    ArgumentWriter(const Recording& recording, const capture::Launch& launch, bool splitsPools,
                   CaptureFolder& folder)
        : m_recording(recording), m_launch(launch), m_splitsPools(splitsPools), m_folder(folder)
    {
    }

    void addParameter(const Parameter& parameter, const Datum& datum)
    {
        m_result.args.push_back({parameter.name, {}});
        const std::size_t position = m_result.args.size() - 1;
        Value value = parameterValue(parameter, datum);
        m_result.args[position].value = std::move(value);
    }

    void addVariable(const Variable& variable, const Datum& datum)
    {
        const Parameter& parameter = variable.parameter;
        const ByteSpan bytes = bytesOf(datum);
        if (bytes.size() != std::max<std::uint64_t>(variable.count, 1) * parameter.type.size)
            fail(Cause::Usage, concat("the variable '", parameter.name, "' has another size in the program"));
        if (variable.count == 0)
            return addParameter({parameter.name, Parameter::Kind::Scalar, parameter.type}, datum);
        m_result.args.push_back(
            {parameter.name,
             {Value::Table{{"file",
                            {m_folder.addData(parameter.name, bytes,
                                              parameter.type.name == "uchar" ? Type() : parameter.type,
                                              {variable.count})}}}}});
    }

    CapturedArguments finish()
    {
        std::ranges::stable_sort(
            m_uses, {}, [](const Use& use) { return std::pair(use.pointer.memory, use.pointer.offset); });
        for (auto first = m_uses.begin(); first != m_uses.end();) {
            const capture::Memory& memory = memoryOf(first->pointer);
            const bool splits = m_splitsPools && memory.isPool;
            const auto last = std::find_if(first, m_uses.end(), [&](const Use& use) {
                return use.pointer.memory != first->pointer.memory ||
                       (splits && use.pointer.offset != first->pointer.offset &&
                        use.pointer.offset < memory.size);
            });
            const bool endsEarly = last != m_uses.end() && last->pointer.memory == first->pointer.memory;
            addBuffer({first, last},
                      splits && first->pointer.offset < memory.size ? first->pointer.offset : 0,
                      endsEarly ? last->pointer.offset : memory.size);
            first = last;
        }
        return std::move(m_result);
    }

private:
    /// An entry of [args] that stands for a pointer.
    struct Use {
        std::string name;
        Pointer pointer;
        Type element;
        bool readOnly = false;
    };

    const capture::Memory& memoryOf(const Pointer& pointer) const
    {
        return m_launch.memories.at(pointer.memory);
    }

    std::string freeName(std::string name) const
    {
        while (findSetting(m_result.args, name))
            name += '_';
        return name;
    }

    /// For a pointer that is no parameter itself.
    Value addPointer(const std::string& wanted, const Pointer& pointer, const Type& element)
    {
        const std::string name = freeName(wanted);
        m_result.args.push_back({name, {}});
        m_uses.push_back({name, pointer, elementType(element)});
        return {name};
    }

    Value parameterValue(const Parameter& parameter, const Datum& datum)
    {
        using Kind = Parameter::Kind;
        const ByteSpan bytes = bytesOf(datum);
        const Type& type = parameter.type;
        if (datum.sampler)
            return {samplerKeys(*datum.sampler)};
        if (parameter.kind == Kind::Local) {
            const std::uint64_t size = std::max<std::uint64_t>(type.size, 1);
            return {Value::Table{{"count", {concat((datum.localBytes + size - 1) / size)}}}};
        }
        if (parameter.indexBytes > 0 ||
            (type.name == tensorMapTypeName && !parameter.name.starts_with("arg")))
            fail(Cause::Usage, concat("the parameter '", parameter.name, "' is a descriptor"));
        if (isPointerTable(parameter) && !datum.table.empty()) {
            Value::List names;
            for (const Pointer& pointer : datum.table)
                names.push_back(
                    addPointer(concat(parameter.name, '_', names.size()), pointer, type.element()));
            return {names};
        }
        const Pointer* whole = bytes.size() == 8 && !datum.pointers.empty() ? &datum.pointers[0] : nullptr;
        const bool isUntyped = parameter.kind == Kind::Scalar && type.form == Form::Opaque;
        const bool mayBeTexture = parameter.name.starts_with("arg") && type.name == "ulong";
        if (whole &&
            (parameter.kind != Kind::Scalar || (memoryOf(*whole).image ? mayBeTexture : isUntyped))) {
            m_uses.push_back(
                {parameter.name, *whole, isUntyped ? Type() : elementType(type), parameter.readOnly});
            return {};
        }
        // Programs pass stale pointers that the kernel never follows; the replay shows whether it does.
        if (parameter.kind == Kind::Buffer)
            return {"null"};
        if (parameter.kind != Kind::Scalar || bytes.empty() || (type.size != 0 && type.size != bytes.size()))
            fail(Cause::Usage, concat("the program passes something else for '", parameter.name,
                                      "' than the kernel takes"));
        if (!isUntyped)
            return typedArgument(type, datum, parameter.name);
        return bytes.size() <= 8 && std::has_single_bit(bytes.size()) ? untypedNumber(bytes)
                                                                      : untypedStruct(datum, parameter.name);
    }

    Value typedArgument(const Type& type, const Datum& datum, const std::string& name)
    {
        return typedValue(type, bytesOf(datum), 0, name,
                          [&](std::uint64_t at, const std::string& field, const Type& element) {
                              const auto pointer = std::ranges::find(datum.pointers, at, &Pointer::at);
                              return pointer == datum.pointers.end() ? Value{"null"}
                                                                     : addPointer(field, *pointer, element);
                          });
    }

    /// Its fields are its pointers and the words between them, each named after its offset.
    Value untypedStruct(const Datum& datum, const std::string& name)
    {
        const ByteSpan bytes = bytesOf(datum);
        const Scalar word = bytes.size() % 4 == 0 ? Scalar::UInt32 : Scalar::UInt8;
        Value::Table types, values;
        auto pointer = datum.pointers.begin();
        for (std::uint64_t at = 0; at < bytes.size();) {
            const std::string field = concat("at", at);
            const std::uint64_t end = pointer == datum.pointers.end() ? bytes.size() : pointer->at;
            if (at == end) {
                types.push_back({field, {"void*"}});
                values.push_back({field, addPointer(concat(name, '_', field), *pointer++, {})});
                at += 8;
                continue;
            }
            // Long runs of zeros need no values.
            const auto nonZero = [](std::byte byte) { return byte != std::byte(); };
            const auto leading = static_cast<std::uint64_t>(
                std::find_if(&bytes[at], bytes.data() + end, nonZero) - &bytes[at]);
            const std::uint64_t size =
                leading >= 32 ? leading / 4 * 4 : std::min<std::uint64_t>(end - at, 64);
            const Type run = arrayType(scalarType(word), size / sizeOf(word));
            types.push_back({field, {concat(nameOf(word), '[', run.length, ']')}});
            if (leading < size)
                values.push_back({field, typedValue(run, bytes, at, field, {})});
            at += size;
        }
        return {Value::Table{{"type", {types}}, {"value", {values}}}};
    }

    /// The type that all its pointers have, if that fits the bounds and the offsets.
    static std::optional<Type> commonType(std::span<const Use> uses, std::uint64_t begin, std::uint64_t end)
    {
        const auto typed =
            std::ranges::find_if(uses, [](const Use& use) { return use.element.form != Form::Opaque; });
        if (typed == uses.end() || typed->element.form == Form::Pointer || typed->element.size == 0 ||
            columnsOf(typed->element).empty())
            return std::nullopt;
        const Type& type = typed->element;
        const auto suits = [&](const Use& use) {
            return (use.pointer.offset - begin) % type.size == 0 &&
                   (use.element.form == Form::Opaque || use.element.name == type.name);
        };
        if (!std::ranges::all_of(uses, suits))
            return std::nullopt;
        if ((end - begin) % type.size == 0)
            return type;
        return type.form == Form::Vector && (end - begin) % sizeOf(type.scalar) == 0
                   ? std::optional(scalarType(type.scalar))
                   : std::nullopt;
    }

    /// Gives the shape.
    static std::vector<std::uint64_t> describeImage(const ImageLayout& image, const Use& use,
                                                    Value::Table& keys)
    {
        keys = {
            {"type",
             {image.unitRange ? concat(isSigned(image.scalar) ? "snorm" : "unorm", 8 * sizeOf(image.scalar))
                              : std::string(nameOf(image.scalar))}},
            {"channels", {concat(image.channels)}}};
        Value::List sizes;
        for (const std::uint64_t side : image.extent)
            sizes.insert(sizes.begin(), {concat(side)});
        keys.push_back({"shape", {sizes}});
        if (use.pointer.sampler)
            std::ranges::copy(samplerKeys(*use.pointer.sampler), std::back_inserter(keys));
        return {image.extent.rbegin(), image.extent.rend()};
    }

    void addBuffer(std::span<const Use> uses, std::uint64_t begin, std::uint64_t end)
    {
        const Use& first = uses[0];
        const capture::Memory& memory = memoryOf(first.pointer);
        std::optional<Type> type = commonType(uses, begin, end);
        if (const std::optional<ImageLayout>& image = memory.image)
            type = image->channels == 1 ? scalarType(image->scalar)
                                        : vectorType(image->scalar, image->channels, false);
        CapturedBuffer buffer{first.pointer.offset == begin ? first.name : freeName(first.name + "_pool"),
                              first.pointer.memory,
                              begin,
                              end,
                              type.value_or(scalarType(Scalar::UInt8)),
                              type.has_value(),
                              !std::ranges::all_of(uses, &Use::readOnly)};
        std::vector<std::uint64_t> shape = {(end - begin) / buffer.type.size};
        Value::Table keys = {{"count", {concat(shape[0])}}};
        if (memory.image)
            shape = describeImage(*memory.image, first, keys);
        else if (buffer.type.form == Form::Scalar)
            keys.insert(keys.begin(), {"type", {std::string(nameOf(buffer.type.scalar))}});

        const Bytes before = m_recording.blob(memory.before, begin, end - begin);
        const Bytes after =
            memory.after == memory.before ? Bytes() : m_recording.blob(memory.after, begin, end - begin);
        buffer.changed = !after.empty() && asText(after) != asText(before);
        const auto state = [&](ByteSpan bytes, const char* valueKey, const char* fileKey) {
            if (buffer.type.form != Form::Struct &&
                asText(bytes).find_first_not_of('\0') == std::string_view::npos)
                keys.push_back({valueKey, {"0"}});
            else
                keys.push_back(
                    {fileKey, {m_folder.addData(buffer.name, bytes, type.value_or(Type()), shape)}});
        };
        state(before, "fill", "file");
        if (buffer.changed || buffer.writable)
            state(buffer.changed ? after : before, "expect", "expect_file");
        putSetting(m_result.args, buffer.name, {keys});
        for (const Use& use : uses) {
            const std::uint64_t offset = (use.pointer.offset - begin) / buffer.type.size;
            if (use.name != buffer.name)
                putSetting(m_result.args, use.name,
                           offset == 0 ? Value{buffer.name}
                                       : Value{Value::Table{{"buffer", {buffer.name}},
                                                            {"offset", {concat(offset)}}}});
        }
        m_result.buffers.push_back(std::move(buffer));
    }

    const Recording& m_recording;
    const capture::Launch& m_launch;
    bool m_splitsPools;
    CaptureFolder& m_folder;
    std::vector<Use> m_uses;
    CapturedArguments m_result;
};

} // namespace

CapturedArguments stateArguments(const Recording& recording, const capture::Launch& launch,
                                 const Kernel& kernel, const std::vector<Variable>& variables,
                                 bool splitsPools, CaptureFolder& folder)
{
    if (kernel.parameters.size() != launch.arguments.size())
        fail(Cause::Usage, concat("the kernel takes ", counted(kernel.parameters.size(), "argument"),
                                  ", and the program passes ", launch.arguments.size()));
    ArgumentWriter writer(recording, launch, splitsPools, folder);
    for (std::size_t k = 0; k < kernel.parameters.size(); ++k)
        writer.addParameter(kernel.parameters[k], launch.arguments[k]);
    for (const Variable& variable : variables) {
        // The symbol of a static variable holds a hash of its file, which differs between builds.
        const auto recorded = std::ranges::find_if(launch.variables, [&](const auto& entry) {
            const std::string& name = variable.parameter.name;
            return entry.first == variable.symbol || entry.first == name ||
                   entry.first.ends_with(concat(name.size(), name, 'E'));
        });
        if (recorded != launch.variables.end())
            writer.addVariable(variable, recorded->second);
    }
    return writer.finish();
}

bool pointsIntoPools(const capture::Launch& launch)
{
    const auto isInner = [&](const Pointer& pointer) {
        return pointer.offset > 0 && launch.memories.at(pointer.memory).isPool;
    };
    const auto hasInner = [&](const Datum& datum) {
        return std::ranges::any_of(datum.pointers, isInner) || std::ranges::any_of(datum.table, isInner);
    };
    return std::ranges::any_of(launch.arguments, hasInner) ||
           std::ranges::any_of(launch.variables, [&](const auto& entry) { return hasInner(entry.second); });
}

} // namespace ks
