#include "engine/backends/cuda/facts/CudaBinary.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include <cxxabi.h>
#include <elf.h>

namespace ks {
namespace {

std::string demangled(const std::string& symbol)
{
    if (!symbol.starts_with("_Z"))
        return symbol;
    const std::unique_ptr<char, decltype(&std::free)> text(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? replaced(text.get(), "(anonymous namespace)::", "") : symbol;
}

/// Where the last parameter list of a demangled name opens; npos if it has none.
std::size_t parameterListOf(std::string_view name)
{
    int depth = 0;
    for (std::size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth == 0)
            return at;
    }
    return std::string_view::npos;
}

std::vector<std::string> parameterTypes(const std::string& name)
{
    const std::size_t open = parameterListOf(name);
    std::vector<std::string> types(open != std::string::npos);
    int depth = 0;
    for (std::size_t at = open + 1; !types.empty() && at + 1 < name.size(); ++at) {
        depth += name[at] == '<' || name[at] == '(' ? 1 : name[at] == '>' || name[at] == ')' ? -1 : 0;
        if (name[at] == ',' && depth == 0)
            types.emplace_back();
        else
            types.back() += name[at];
    }
    return types;
}

void applyTypeName(Parameter& parameter, std::string name)
{
    const bool pointer = name.ends_with('*');
    if (pointer) {
        name.pop_back();
        parameter.kind = Parameter::Kind::Buffer;
        parameter.readOnly = contains(name, " const");
    }
    name = trimmed(replaced(replaced(name, " const", ""), " volatile", ""));
    const auto builtin = builtinType(name, false);
    if (builtin && (pointer || builtin->size == parameter.type.size))
        parameter.type = *builtin;
    else
        parameter.type = {Type::Form::Opaque, name, pointer ? 0 : parameter.type.size};
}

/// ".param .u64 name," or ".param .align 8 .b8 name[56]"
Type ptxParameter(std::string_view declaration)
{
    for (const std::string& word : split(declaration, ' ')) {
        if (word == ".f32" || word == ".f64")
            return scalarType(word == ".f32" ? Scalar::Float : Scalar::Double);
        const auto bits = word.size() > 2 && word[0] == '.' ? parseInteger(word.substr(2)) : std::nullopt;
        if (!bits)
            continue;
        const std::size_t open = declaration.find('[');
        const auto count = open == std::string_view::npos
                               ? 1
                               : parseInteger(declaration.substr(open + 1, declaration.find(']') - open - 1));
        return {Type::Form::Opaque, "",
                static_cast<std::uint64_t>(*bits) / 8 * static_cast<std::uint64_t>(count.value_or(1))};
    }
    return {};
}

Kernel ptxKernel(std::string_view entry)
{
    const std::size_t open = entry.find('(');
    std::vector<Type> types;
    std::vector<std::uint64_t> sizes;
    for (const std::string& declaration : split(entry.substr(open + 1, entry.find(')') - open - 1), ',')) {
        if (contains(declaration, ".param"))
            sizes.push_back(types.emplace_back(ptxParameter(replaced(declaration, "\t", " "))).size);
    }
    Kernel kernel = kernelOfSymbol(std::string(trimmed(entry.substr(0, open))), sizes);
    for (std::size_t k = 0; k < types.size(); ++k) {
        if (kernel.parameters[k].type.name.empty())
            kernel.parameters[k].type = types[k];
    }
    return kernel;
}

/// Zeros for what lies outside the bytes.
template <class T>
T readAt(ByteSpan bytes, std::uint64_t offset)
{
    T value{};
    if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
        std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

ByteSpan contentOf(ByteSpan file, const Elf64_Shdr& section)
{
    const ByteSpan rest = file.subspan(std::min<std::uint64_t>(section.sh_offset, file.size()));
    return rest.first(std::min<std::uint64_t>(section.sh_size, rest.size()));
}

std::string stringAt(ByteSpan table, std::uint64_t offset)
{
    const std::string_view rest = asText(table).substr(std::min<std::uint64_t>(offset, table.size()));
    return std::string(rest.substr(0, rest.find('\0')));
}

/// A kernel's .nv.info section lists attributes: a format, a number and a value or a length. Number 0x17
/// describes one parameter.
std::vector<std::uint64_t> parameterSizes(ByteSpan info)
{
    std::vector<std::uint64_t> sizes;
    for (std::uint64_t at = 0; at + 4 <= info.size(); at += 4) {
        if (readAt<std::uint8_t>(info, at) != 4)
            continue;
        if (readAt<std::uint8_t>(info, at + 1) == 0x17) {
            const std::size_t ordinal = readAt<std::uint16_t>(info, at + 8);
            sizes.resize(std::max(sizes.size(), ordinal + 1));
            sizes[ordinal] = readAt<std::uint32_t>(info, at + 12) >> 18;
        }
        at += readAt<std::uint16_t>(info, at + 2);
    }
    return sizes;
}

/// Has no sections if the bytes are no cubin.
class CubinFile {
public:
    explicit CubinFile(ByteSpan bytes) : m_bytes(bytes), m_header(readAt<Elf64_Ehdr>(bytes, 0))
    {
        const bool isCubin = asText(bytes).starts_with(ELFMAG) && m_header.e_machine == EM_CUDA;
        for (std::uint64_t index = 0; isCubin && index < m_header.e_shnum; ++index)
            m_sections[sectionName(index)] = section(index);
    }

    std::string sectionName(std::uint64_t index) const
    {
        return stringAt(contentOf(m_bytes, section(m_header.e_shstrndx)), section(index).sh_name);
    }

    ByteSpan content(const std::string& name) const
    {
        const auto found = m_sections.find(name);
        return found == m_sections.end() ? ByteSpan() : contentOf(m_bytes, found->second);
    }

    std::vector<std::pair<std::string, Elf64_Sym>> symbols() const
    {
        std::vector<std::pair<std::string, Elf64_Sym>> all;
        const ByteSpan table = content(".symtab"), names = content(".strtab");
        for (std::uint64_t at = 0; at < table.size(); at += sizeof(Elf64_Sym)) {
            const auto symbol = readAt<Elf64_Sym>(table, at);
            all.emplace_back(stringAt(names, symbol.st_name), symbol);
        }
        return all;
    }

private:
    Elf64_Shdr section(std::uint64_t index) const
    {
        return readAt<Elf64_Shdr>(m_bytes, m_header.e_shoff + index * sizeof(Elf64_Shdr));
    }

    ByteSpan m_bytes;
    Elf64_Ehdr m_header;
    std::map<std::string, Elf64_Shdr> m_sections;
};

bool isEntry(const Elf64_Sym& symbol)
{
    constexpr unsigned entryFlag = 0x10;
    return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & entryFlag) != 0;
}

bool isVariable(const std::string& name, const Elf64_Sym& symbol)
{
    return ELF64_ST_TYPE(symbol.st_info) != STT_FUNC && symbol.st_size > 0 &&
           name.find_first_of("$.") == std::string::npos;
}

} // namespace

CudaModule readPtx(std::string_view ptx)
{
    CudaModule module;
    for (std::size_t at = 0, end = 0; at < ptx.size(); at = end + 1) {
        end = std::min(ptx.find('\n', at), ptx.size());
        std::string_view line = trimmed(ptx.substr(at, end - at));
        for (const std::string_view linkage : {".visible ", ".weak "})
            line.remove_prefix(line.starts_with(linkage) ? linkage.size() : 0);
        if (line.starts_with(".entry ")) {
            const std::string_view rest = ptx.substr(static_cast<std::size_t>(line.data() - ptx.data()) + 7);
            end = std::max(end, std::min(ptx.find('{', at), ptx.size()));
            module.kernels.push_back(ptxKernel(rest.substr(0, rest.find('{'))));
        } else if (line.starts_with(".global ") || line.starts_with(".const ")) {
            line = trimmed(line.substr(0, line.find_first_of("[=;")));
            line.remove_prefix(line.rfind(' ') + 1);
            if (!line.starts_with('$') && !line.starts_with("__"))
                module.variables.emplace_back(line);
        }
    }
    return module;
}

CudaModule readCubin(ByteSpan cubin)
{
    CudaModule module;
    const CubinFile file(cubin);
    for (const auto& [name, symbol] : file.symbols()) {
        if (isEntry(symbol))
            module.kernels.push_back(kernelOfSymbol(name, parameterSizes(file.content(".nv.info." + name))));
        else if (isVariable(name, symbol))
            module.variables.push_back(name);
    }
    return module;
}

std::vector<CubinVariable> variablesOf(ByteSpan cubin)
{
    std::vector<CubinVariable> variables;
    const CubinFile file(cubin);
    for (const auto& [name, symbol] : file.symbols()) {
        const std::string section = isVariable(name, symbol) ? file.sectionName(symbol.st_shndx) : "";
        if (!section.starts_with(".nv.global") && !section.starts_with(".nv.constant"))
            continue;
        CubinVariable& variable = variables.emplace_back(CubinVariable{name, symbol.st_size});
        if (const ByteSpan content = section == ".nv.global" ? ByteSpan() : file.content(section);
            symbol.st_value <= content.size() && symbol.st_size <= content.size() - symbol.st_value)
            variable.initial = content.subspan(symbol.st_value, symbol.st_size);
        for (const auto& [prefix, step] :
             {std::pair(".rel", sizeof(Elf64_Rel)), {".rela", sizeof(Elf64_Rela)}}) {
            const ByteSpan relocations = file.content(prefix + section);
            for (std::uint64_t at = 0; at < relocations.size(); at += step)
                variable.relocated |= readAt<Elf64_Addr>(relocations, at) - symbol.st_value < symbol.st_size;
        }
    }
    return variables;
}

std::vector<std::string> entriesOf(ByteSpan cubin)
{
    std::vector<std::string> entries;
    for (const auto& [name, symbol] : CubinFile(cubin).symbols()) {
        if (isEntry(symbol))
            entries.push_back(name);
    }
    return entries;
}

Kernel kernelOfSymbol(const std::string& symbol, const std::vector<std::uint64_t>& sizes)
{
    Kernel kernel{plainName(symbol), symbol};
    const std::vector<std::string> types = parameterTypes(demangled(symbol));
    for (std::size_t k = 0; k < sizes.size(); ++k) {
        Parameter& parameter = kernel.parameters.emplace_back();
        parameter.name = concat("arg", k);
        parameter.type.size = sizes[k];
        if (types.size() == sizes.size())
            applyTypeName(parameter, types[k]);
    }
    return kernel;
}

std::string plainName(const std::string& symbol)
{
    std::string name = demangled(symbol);
    name.erase(std::min(parameterListOf(name), name.size()));
    name.erase(0, name.starts_with("void ") ? 5 : 0);
    // Static symbols are mangled with a namespace that is named after the file.
    if (const std::size_t end = name.find("::"); name.starts_with("_INTERNAL_") && end != std::string::npos)
        name.erase(0, end + 2);
    return name;
}

} // namespace ks
