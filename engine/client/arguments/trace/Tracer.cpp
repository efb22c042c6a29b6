#include "engine/client/arguments/trace/Tracer.h"

#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks::guessing {

bool KernelTrace::uses(Origins id) const
{
    const auto has = [&](const Polynomial& value) { return (symbols.originsOf(value) & id) != 0; };
    const auto decides = [&](std::size_t fact) { return has(symbols.fact(fact).value); };
    return std::ranges::any_of(accesses,
                               [&](const Access& access) {
                                   return std::ranges::any_of(access.index, has) ||
                                          std::ranges::any_of(access.facts, decides);
                               }) ||
           std::ranges::any_of(limits, has, &Limit::index) || (inAtomics & id) != 0;
}

std::string functionName(const Kernel& kernel)
{
    const std::string name = kernel.name.substr(0, kernel.name.find('<'));
    return name.substr(name.rfind(':') + 1);
}

const syntax::Function* definitionOf(const TraceSubject& subject)
{
    if (!subject.index)
        return nullptr;
    const std::vector<Parameter>& wanted = subject.kernel.parameters;
    const syntax::Function* found = nullptr;
    for (const syntax::Function& function : subject.index->functions(functionName(subject.kernel))) {
        if (function.parameters.size() != wanted.size() || function.body.kind != syntax::Code::Kind::Block)
            continue;
        if (std::ranges::equal(function.parameters, wanted, {}, &syntax::Function::Parameter::name,
                               &Parameter::name))
            return &function;
        found = found ? found : &function;
    }
    return found;
}

std::map<std::string, std::string> templateArguments(const Kernel& kernel, const syntax::Function& function)
{
    std::map<std::string, std::string> arguments;
    std::size_t count = 0;
    for (int depth = 0; const char c : kernel.name) {
        depth -= c == '>';
        if (depth == 1 && c == ',')
            ++count;
        else if (depth > 0 && count < function.templateParameters.size())
            arguments[function.templateParameters[count]] += c;
        depth += c == '<';
    }
    for (std::size_t k = 0; k < function.templateDefaults.size(); ++k) {
        if (!function.templateDefaults[k].empty())
            arguments.emplace(function.templateParameters[k], function.templateDefaults[k]);
    }
    return arguments;
}

KernelTrace traceKernel(const TraceSubject& subject, const GroupShape& group)
{
    return Tracer(subject, group).trace();
}

Tracer::Tracer(const TraceSubject& subject, const GroupShape& group) : m_subject(subject)
{
    for (std::size_t k = 0; k < 3; ++k) {
        Axis& axis = m_trace.axes[k];
        axis.localSize = group[k] ? Polynomial(*group[k]) : Polynomial::of(m_symbols.named("", 16));
        axis.groups = m_symbols.named("");
        axis.groupId = m_symbols.add({.kind = Symbol::Kind::Id,
                                      .lower = 0,
                                      .upper = Polynomial::of(axis.groups) - 1,
                                      .origins = groupIdOrigin(k)});
        if (group[k] != 1)
            axis.localId = Polynomial::of(m_symbols.add({.kind = Symbol::Kind::Id,
                                                         .lower = 0,
                                                         .upper = axis.localSize - 1,
                                                         .origins = localIdOrigin(k)}));
    }
}

KernelTrace Tracer::trace() &&
{
    Arguments arguments;
    for (const Parameter& parameter : m_subject.kernel.parameters)
        arguments.push_back(argument(parameter));
    const syntax::Function* function = definitionOf(m_subject);
    if (!function) {
        assumeOneElementEach(arguments);
        return std::move(m_trace);
    }
    m_frames.push_back({function, templateArguments(m_subject.kernel, *function)});
    m_trace.isPartial = function->hasErrors;
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        bind(function->parameters[k].name, arguments[k],
             arguments[k].isPointer() ? SpeltType() : typeNamed(function->parameters[k].type));
    }
    execute(function->body);
    return std::move(m_trace);
}

void Tracer::assumeOneElementEach(const Arguments& arguments)
{
    const bool hasImage = std::ranges::count(m_trace.memories, Memory::Kind::Image, &Memory::kind) > 0;
    const Operand x = geometry("global_id", 0), y = geometry("global_id", 1);
    const Polynomial index = x.number + (hasImage ? y.number * geometry("global_size", 0).number : 0);
    for (std::size_t k = 0; k < arguments.size(); ++k) {
        const Parameter& parameter = m_subject.kernel.parameters[k];
        if (parameter.kind == Parameter::Kind::Image)
            imageCall(parameter.readOnly ? "read_image" : "write_image",
                      {arguments[k], {.fields = {{"x", x}, {"y", y}}}, {}});
        if (parameter.kind != Parameter::Kind::Buffer)
            continue;
        const Operand pointer = element(arguments[k], {index}).pointer;
        record(pointer, pointer.elementSize, !parameter.readOnly);
    }
    m_trace.isPartial = true;
}

Operand Tracer::addMemory(Memory memory)
{
    if (memory.type.size > 0)
        memory.elementSize = static_cast<std::int64_t>(memory.type.size);
    m_trace.memories.push_back(std::move(memory));
    return {.memory = m_trace.memories.size() - 1, .elementSize = m_trace.memories.back().elementSize};
}

Operand Tracer::argument(const Parameter& parameter)
{
    switch (parameter.kind) {
    case Parameter::Kind::Scalar: return argument(parameter.name, parameter.type);
    case Parameter::Kind::Buffer:
        if (isPointerTable(parameter)) {
            constexpr std::int64_t usualPointers = 8;
            const Operand target =
                addMemory({Memory::Kind::Buffer, parameter.name + "[]", parameter.type.element()});
            return addMemory({.kind = Memory::Kind::Buffer,
                              .name = parameter.name,
                              .type = parameter.type,
                              .elementSize = 8,
                              .bytes = usualPointers * 8,
                              .target = target.memory});
        }
        return addMemory({.kind = Memory::Kind::Buffer,
                          .name = parameter.name,
                          .type = parameter.type,
                          .dimensions = static_cast<std::size_t>(parameter.dimensions)});
    case Parameter::Kind::Local: return addMemory({Memory::Kind::Local, parameter.name, parameter.type});
    case Parameter::Kind::Image:
        return addMemory({.kind = Memory::Kind::Image,
                          .name = parameter.name,
                          .dimensions = static_cast<std::size_t>(parameter.dimensions)});
    default: return unknown(0);
    }
}

Operand Tracer::argument(const std::string& name, const Type& type)
{
    if (type.form == Type::Form::Pointer)
        return addMemory({Memory::Kind::Buffer, name, type.element()});
    const bool isInteger = !isFloatingPoint(type.scalar);
    if (type.form == Type::Form::Scalar) {
        m_trace.integers.push_back({name, m_symbols.named(name), type});
        return {Polynomial::of(m_trace.integers.back().symbol), !isInteger};
    }
    Operand whole = unknown(0, !isInteger);
    for (std::size_t k = 0;
         type.form == Type::Form::Vector && isInteger && type.length <= 4 && k < type.length; ++k)
        whole.fields[{"xyzw"[k]}] = argument(concat(name, '.', "xyzw"[k]), scalarType(type.scalar));
    for (const Field& field : type.form == Type::Form::Struct ? type.fields : std::vector<Field>())
        whole.fields[field.name] = argument(concat(name, '.', field.name), field.type);
    return whole;
}

std::optional<Operand> Tracer::globalNamed(const std::string& name)
{
    if (const auto known = m_globals.find(name); known != m_globals.end())
        return known->second;
    const auto declared = m_subject.index->variable(name);
    if (!declared)
        return std::nullopt;
    const auto variable = std::ranges::find_if(
        m_subject.variables, [&](const Variable& one) { return one.parameter.name == name; });
    if (declared->isUnsized)
        return m_globals[name] =
                   addMemory({.kind = Memory::Kind::Shared,
                              .elementSize = std::max<std::int64_t>(typeNamed(declared->type).size, 1)});
    if (variable == m_subject.variables.end() || declared->hasInitialValue)
        return m_globals[name] = unknown(0);
    const Type& type = variable->parameter.type;
    m_trace.variables.push_back(variable->parameter);
    if (variable->count == 0)
        return m_globals[name] = argument(name, type);
    return m_globals[name] = addMemory({.kind = Memory::Kind::Buffer,
                                        .name = name,
                                        .type = type,
                                        .bytes = static_cast<std::int64_t>(variable->count * type.size),
                                        .isVariable = true});
}

Tracer::Binding* Tracer::bindingOf(const std::string& name)
{
    std::vector<Binding>& names = frame().names;
    const auto found = std::find_if(names.rbegin(), names.rend(),
                                    [&](const Binding& binding) { return binding.name == name; });
    return found == names.rend() || found->slot >= m_state.slots.size() ? nullptr : &*found;
}

void Tracer::bind(const std::string& name, Operand value, const SpeltType& type, bool isAlias)
{
    frame().names.push_back({name, m_state.slots.size(), type, isAlias});
    m_state.slots.push_back(std::make_shared<const Operand>(std::move(value)));
}

SpeltType Tracer::typeNamed(const std::string& spelling)
{
    if (!frame().types.empty())
        return readType(spelling, frame().types, *m_subject.index);
    const auto [entry, isNew] = m_types.try_emplace(spelling);
    return isNew ? entry->second = readType(spelling, {}, *m_subject.index) : entry->second;
}

Operand Tracer::unknown(Origins origins, bool isReal)
{
    return {m_symbols.unknown(origins), isReal};
}

Origins Tracer::originsOf(const Operand& value) const
{
    Origins origins = m_symbols.originsOf(value.number);
    for (const auto& [name, field] : value.fields)
        origins |= originsOf(field);
    return origins;
}

} // namespace ks::guessing
