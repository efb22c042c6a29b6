#include "engine/backends/cuda/frontend/Dwarf.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <memory>

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <libelf.h>

namespace ks {
namespace {

constexpr int maxDepth = 32, maxMembers = 200'000;
constexpr std::uint64_t constantSpace = 4, globalSpace = 5; // NVIDIA's values of DW_AT_address_class

std::string textOf(Dwarf_Die die, unsigned name)
{
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
    return text ? text : "";
}

/// An offset may also be an expression that adds it.
std::optional<std::uint64_t> numberOf(Dwarf_Die die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (!dwarf_attr(&die, name, &attribute))
        return std::nullopt;
    if (dwarf_formudata(&attribute, &value) == 0)
        return value;
    if (dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_plus_uconst)
        return operations->number;
    return std::nullopt;
}

std::optional<Dwarf_Die> typeOf(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    return dwarf_formref_die(dwarf_attr_integrate(&die, DW_AT_type, &attribute), &type) ? std::optional(type)
                                                                                        : std::nullopt;
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die die)
{
    std::vector<Dwarf_Die> children;
    Dwarf_Die child;
    for (int ended = dwarf_child(&die, &child); ended == 0; ended = dwarf_siblingof(&child, &child))
        children.push_back(child);
    return children;
}

/// Some names are mangled, and none is wanted with its namespace.
std::string nameOf(Dwarf_Die die)
{
    const std::string name = plainName(textOf(die, DW_AT_name));
    const std::size_t colons = name.rfind("::", name.find('<'));
    return colons == std::string::npos ? name : name.substr(colons + 2);
}

bool isStruct(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/// A type with its typedefs and qualifiers taken off.
struct Stripped {
    std::optional<Dwarf_Die> die;
    bool isConst = false;
    std::vector<std::string> aliases;

    explicit Stripped(std::optional<Dwarf_Die> type) : die(type)
    {
        for (int steps = 0; die && steps < 100; die = typeOf(*die), ++steps) {
            if (tag() == DW_TAG_typedef)
                aliases.push_back(nameOf(*die));
            else if (tag() == DW_TAG_const_type)
                isConst = true;
            else if (tag() != DW_TAG_volatile_type && tag() != DW_TAG_restrict_type)
                return;
        }
    }

    int tag() { return die ? dwarf_tag(&*die) : 0; }
};

Type numberType(Dwarf_Die die, std::uint64_t encoding)
{
    const std::uint64_t size = numberOf(die, DW_AT_byte_size).value_or(0);
    const char letter = encoding == DW_ATE_float                                      ? 'f'
                        : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? 'i'
                                                                                      : 'u';
    const auto scalar = encoding == DW_ATE_boolean ? Scalar::Bool : scalarNamed(concat(letter, 8 * size));
    return scalar ? scalarType(*scalar) : Type{Type::Form::Opaque, nameOf(die), size};
}

/// The toolkit's vectors and 16-bit floats are structs.
std::optional<Type> toolkitType(const std::string& name, const Type& plain)
{
    if (name.starts_with("__nv_fp8") && (name.ends_with("_e4m3") || name.ends_with("_e5m2")) &&
        plain.size > 0) {
        const Scalar scalar = *scalarNamed(name.substr(name.size() - 4));
        return plain.size == 1 ? scalarType(scalar) : vectorType(scalar, plain.size, false);
    }
    if ((name == "Half" || name == "BFloat16") && plain.size == 2) // PyTorch's
        return scalarType(name == "Half" ? Scalar::Half : Scalar::BFloat16);
    if (name.starts_with("CUtensorMap"))
        return Type{Type::Form::Opaque, tensorMapTypeName, plain.size};
    if (name == "__nv_bfloat162")
        return vectorType(Scalar::BFloat16, 2, false);
    const bool reserved = name == "__half" || name == "__half2" || name == "__nv_bfloat16";
    const auto builtin = builtinType(name == "dim3" ? "uint3" : name.substr(0, name.find('_', 4)), false);
    if (reserved)
        return builtinType(name, false);
    const bool matches = builtin && builtin->form == Type::Form::Vector && builtin->size == plain.size &&
                         plain.fields.size() == builtin->length && plain.fields[0].name == "x";
    return matches ? builtin : std::nullopt;
}

/// PyTorch's packed accessor is a pointer, then the sizes and the strides of its tensor.
void recogniseAccessor(Parameter& parameter)
{
    const std::vector<Field> fields = parameter.type.fields;
    if (fields.size() != 3 || fields[0].name != "data_" || fields[1].name != "sizes_" ||
        fields[2].name != "strides_" || fields[0].type.form != Type::Form::Pointer ||
        fields[1].type.form != Type::Form::Array)
        return;
    parameter.kind = Parameter::Kind::Buffer;
    parameter.readOnly = contains(parameter.type.name.substr(0, parameter.type.name.find(',')), "const");
    parameter.dimensions = static_cast<int>(fields[1].type.length);
    parameter.indexBytes = static_cast<int>(fields[1].type.element().size);
    parameter.type = fields[0].type.element();
}

class Reader {
public:
    Signatures result;

    void readUnit(Dwarf_Die unit)
    {
        std::vector<Dwarf_Die> entries = childrenOf(unit);
        for (std::size_t k = 0; k < entries.size(); ++k) {
            Dwarf_Die entry = entries[k];
            if (dwarf_tag(&entry) == DW_TAG_namespace)
                std::ranges::copy(childrenOf(entry), std::back_inserter(entries));
            else if (isStruct(dwarf_tag(&entry)) && numberOf(entry, DW_AT_byte_size) > 0U)
                m_complete.emplace(nameOf(entry), entry);
        }
        for (Dwarf_Die entry : entries) {
            const std::string linked =
                textOf(entry, DW_AT_MIPS_linkage_name) + textOf(entry, DW_AT_linkage_name);
            const std::string symbol = linked.empty() ? textOf(entry, DW_AT_name) : linked;
            if (dwarf_tag(&entry) == DW_TAG_variable)
                readVariable(entry, symbol);
            else if (dwarf_tag(&entry) == DW_TAG_subprogram && m_entries.contains(symbol))
                readKernel(entry, result.kernels[symbol]);
        }
    }

    void noteKernel(const std::string& symbol) { m_entries.insert(symbol); }

private:
    void readKernel(Dwarf_Die function, std::vector<Parameter>& parameters)
    {
        parameters.clear();
        for (Dwarf_Die child : childrenOf(function)) {
            if (dwarf_tag(&child) != DW_TAG_formal_parameter)
                continue;
            Parameter parameter{textOf(child, DW_AT_name)};
            if (parameter.name.empty() || parameter.name.starts_with("__T"))
                parameter.name = concat("arg", parameters.size());
            Stripped type(typeOf(child));
            const std::string aliases = join(type.aliases, " ");
            const bool isTexture =
                contains(aliases, "cudaTextureObject_t") || contains(aliases, "CUtexObject");
            if (isTexture || contains(aliases, "cudaSurfaceObject_t") || contains(aliases, "CUsurfObject")) {
                parameter.kind = Parameter::Kind::Image;
                parameter.readOnly = isTexture;
                parameter.type.name = parameter.readOnly ? "cudaTextureObject_t" : "cudaSurfaceObject_t";
            } else if (type.tag() == DW_TAG_pointer_type) {
                parameter.kind = Parameter::Kind::Buffer;
                parameter.readOnly = Stripped(typeOf(*type.die)).isConst;
                parameter.type =
                    read(typeOf(*type.die), 0, Stripped(typeOf(*type.die)).tag() == DW_TAG_pointer_type);
            } else {
                parameter.type = read(typeOf(child), 0, true);
                recogniseAccessor(parameter);
            }
            parameters.push_back(std::move(parameter));
        }
    }

    void readVariable(Dwarf_Die die, const std::string& symbol)
    {
        const auto space = numberOf(die, DW_AT_address_class);
        Variable variable{
            "", symbol, {nameOf(die), Parameter::Kind::Scalar, read(typeOf(die), 0, true), true}};
        Type& type = variable.parameter.type;
        for (; type.form == Type::Form::Array; type = Type(type.element())) {
            variable.count = std::max<std::uint64_t>(variable.count, 1) * type.length;
            variable.parameter.kind = Parameter::Kind::Buffer;
        }
        if (space == constantSpace)
            result.constants.insert(variable.parameter.name);
        if (space == constantSpace || space == globalSpace)
            result.variables.push_back(std::move(variable));
    }

    /// Only what is passed by value has its pointers followed, so a linked list ends.
    Type read(std::optional<Dwarf_Die> stated, int depth, bool followPointers)
    {
        // Bounds the work, which grows exponentially when each struct holds two of the next.
        if (++m_members > maxMembers)
            fail(Cause::Usage, concat("the kernels' parameters have more than ", groupedText(maxMembers),
                                      " members in all"));
        Stripped type(stated);
        if (!type.die || type.tag() == DW_TAG_unspecified_type || depth > maxDepth)
            return {Type::Form::Opaque, "void"};
        const Dwarf_Die die = *type.die;
        if (type.tag() == DW_TAG_base_type)
            return numberType(die, numberOf(die, DW_AT_encoding).value_or(0));
        if (type.tag() == DW_TAG_enumeration_type)
            return readEnum(die);
        if (isStruct(type.tag()))
            return readStruct(die, type.aliases, depth, followPointers);
        if (type.tag() == DW_TAG_pointer_type) {
            const Type element =
                followPointers ? read(typeOf(die), depth + 1, false) : Type{Type::Form::Opaque, "void"};
            return {Type::Form::Pointer, element.name + '*', 8, Scalar::UInt64, 1, {{"", 0, element}}};
        }
        if (type.tag() != DW_TAG_array_type)
            return {Type::Form::Opaque, nameOf(die), numberOf(die, DW_AT_byte_size).value_or(0)};
        Type array = read(typeOf(die), depth + 1, followPointers);
        const std::vector<Dwarf_Die> ranges = childrenOf(die);
        for (auto range = ranges.rbegin(); range != ranges.rend(); ++range)
            array = arrayType(
                std::move(array),
                numberOf(*range, DW_AT_count).value_or(numberOf(*range, DW_AT_upper_bound).value_or(0) + 1));
        return array;
    }

    static Type readEnum(Dwarf_Die die)
    {
        Type type = numberType(die, DW_ATE_signed);
        type.name = nameOf(die).empty() ? type.name : nameOf(die);
        for (Dwarf_Die child : childrenOf(die)) {
            Dwarf_Attribute attribute;
            Dwarf_Sword value = 0;
            dwarf_formsdata(dwarf_attr(&child, DW_AT_const_value, &attribute), &value);
            type.enumerators.push_back({nameOf(child), value});
            if (!fits(type.scalar, value))
                type.scalar = numberType(die, DW_ATE_unsigned).scalar;
        }
        return type;
    }

    Type readStruct(Dwarf_Die die, const std::vector<std::string>& aliases, int depth, bool followPointers)
    {
        const std::string own = nameOf(die);
        const std::string name =
            (own.empty() || own.starts_with("_Z") || own.starts_with("__C")) && !aliases.empty()
                ? aliases.back()
                : own;
        if (numberOf(die, DW_AT_byte_size).value_or(0) == 0) {
            if (const auto found = m_complete.find(own); found != m_complete.end())
                return readStruct(found->second, aliases, depth, followPointers);
            const auto builtin = builtinType(replaced(name, "__nv_bfloat162", "?"), false);
            if (builtin &&
                (name.starts_with("__") || (builtin->form == Type::Form::Vector && builtin->length <= 4 &&
                                            builtin->scalar != Scalar::Half)))
                return *builtin;
            result.incomplete.insert(name);
            return {Type::Form::Opaque, name};
        }
        Type type{Type::Form::Struct, name, *numberOf(die, DW_AT_byte_size)};
        for (Dwarf_Die member : childrenOf(die)) {
            const auto offset = numberOf(member, DW_AT_data_member_location);
            if ((dwarf_tag(&member) != DW_TAG_member && dwarf_tag(&member) != DW_TAG_inheritance) ||
                (!offset && dwarf_tag(&die) != DW_TAG_union_type))
                continue;
            Field field{textOf(member, DW_AT_name), offset.value_or(0),
                        read(typeOf(member), depth + 1, followPointers)};
            if (numberOf(member, DW_AT_bit_size))
                field.type = {Type::Form::Opaque, "a bit-field"};
            // The members of a base class or of an anonymous struct count as direct members.
            const bool inlined =
                field.name.empty() || field.name.starts_with("__b_") || field.name.starts_with("__T");
            for (Field& inner : field.type.fields)
                inner.offset += inlined ? field.offset : 0;
            if (inlined)
                std::ranges::move(field.type.fields, std::back_inserter(type.fields));
            else if (!field.name.starts_with("__nv_no_debug"))
                type.fields.push_back(std::move(field));
        }
        return toolkitType(name, type).value_or(type);
    }

    int m_members = 0;
    std::set<std::string> m_entries;
    std::map<std::string, Dwarf_Die> m_complete;
};

/// `dwarf` is null if the cubin has none.
struct OpenDwarf {
    explicit OpenDwarf(Bytes& cubin)
        : elf(elf_version(EV_CURRENT) == EV_NONE
                  ? nullptr
                  : elf_memory(reinterpret_cast<char*>(cubin.data()), cubin.size()),
              elf_end),
          dwarf(elf ? dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end)
    {
    }

    std::unique_ptr<Elf, decltype(&elf_end)> elf;
    std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf;
};

} // namespace

std::set<std::string> filesInLineTables(Bytes cubin)
{
    const OpenDwarf file(cubin);
    std::set<std::string> paths;
    Dwarf_CU* unit = nullptr;
    Dwarf_Files* files = nullptr;
    std::size_t count = 0;
    for (Dwarf_Off at = 0; file.dwarf && dwarf_next_lines(file.dwarf.get(), at, &at, &unit, &files, &count,
                                                          nullptr, nullptr) == 0;) {
        for (std::size_t k = 0; k < count; ++k) {
            if (const char* path = dwarf_filesrc(files, k, nullptr, nullptr))
                paths.insert(path);
        }
    }
    return paths;
}

Signatures readDwarf(Bytes cubin)
{
    Reader reader;
    for (const Kernel& kernel : readCubin(cubin).kernels)
        reader.noteKernel(kernel.symbol);
    const OpenDwarf file(cubin);
    const auto& dwarf = file.dwarf;
    Dwarf_Off next = 0;
    std::size_t headerSize = 0;
    for (Dwarf_Off offset = 0;
         dwarf && dwarf_nextcu(dwarf.get(), offset, &next, &headerSize, nullptr, nullptr, nullptr) == 0;
         offset = next) {
        if (Dwarf_Die unit; dwarf_offdie(dwarf.get(), offset + headerSize, &unit))
            reader.readUnit(unit);
    }
    return std::move(reader.result);
}

} // namespace ks
