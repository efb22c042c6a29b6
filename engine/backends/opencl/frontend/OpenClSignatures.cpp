#include "engine/backends/opencl/frontend/OpenClSignatures.h"

#include "engine/backends/opencl/frontend/Clang.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/machines/Buffers.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace ks {
namespace {

using Numbers = std::vector<std::uint64_t>;
using TypesByName = std::map<std::string, Type>;

/// A user's typedef may be called u8 or int32 and mean anything, so only the language's own names count.
std::optional<Type> languageType(const std::string& name)
{
    const auto type = builtinType(name, true);
    return type && (type->name == name || name.starts_with("unsigned ")) &&
                   type->scalar != Scalar::BFloat16 && type->scalar <= Scalar::Double
               ? type
               : std::nullopt;
}

bool needsResolving(const Parameter& parameter)
{
    const std::string& name = parameter.type.name;
    return parameter.kind != Parameter::Kind::Image && parameter.kind != Parameter::Kind::Sampler &&
           !name.empty() && name != "void" && !name.starts_with("image") && !languageType(name);
}

/// Runs statements that fill `ks_out`, after the source. 32-bit words suit any device.
Numbers probe(const Compiler& compiler, Program program, const std::string& statements, std::size_t count)
{
    program.content = toBytes(concat(
        asText(program.content), "\n__kernel void ks_probe(__global uint* ks_out)\n{\n", statements, "}\n"));
    const auto build = compiler.compile(program);
    if (!build->succeeded)
        fail(Cause::Usage, concat("the layout of the kernel's types could not be read from the device: ",
                                  build->log.substr(0, 500)));
    RunSpec spec;
    spec.experiment.args = {{"ks_out", {Value::Table{{"count", {concat(count)}}}}}};
    spec.experiment.launches = {{.global = {{"1"}}}};
    spec.launches = {
        {program.key,
         {"ks_probe", "ks_probe", {{"ks_out", Parameter::Kind::Buffer, scalarType(Scalar::UInt32)}}}}};
    const Executed executed = compiler.machine().call(
        Execute{.site = compiler.site(), .runs = {spec}, .once = true}, {compiler.stop()});
    if (executed.results.empty()) {
        compiler.forget(program.key);
        fail(Cause::Driver, "the worker was replaced while the kernel's types were read; run it again");
    }
    validateReply(executed.results[0]);
    if (executed.results[0].error)
        throw Failure(confined(*executed.results[0].error));
    const Bytes bytes = readWholeBuffer(compiler.machine(), executed.results[0], "ks_out", compiler.stop());
    Numbers numbers;
    for (std::size_t at = 0; at + 4 <= bytes.size(); at += 4)
        numbers.push_back(static_cast<std::uint64_t>(loadDouble(Scalar::UInt32, &bytes[at])));
    numbers.resize(count);
    return numbers;
}

/// Visits a type and all its parts, each with the C expression that names it and the offset to fill in.
void walk(Type& type, const std::string& path,
          const std::function<void(Type&, const std::string&)>& visitSize,
          const std::function<void(Field&, const std::string&, const std::string&)>& visitOffset)
{
    visitSize(type, path);
    for (Field& field : type.fields) {
        const std::string inner =
            type.form == Type::Form::Array ? path + "[0]" : concat(path, '.', field.name);
        visitOffset(field, inner, path);
        walk(field.type, inner, visitSize, visitOffset);
    }
}

void measure(TypesByName& types, const Compiler& compiler, const Program& program)
{
    std::string statements;
    std::size_t count = 0;
    const auto ask = [&](const std::string& expression) {
        statements += concat("ks_out[", count++, "] = (uint)(", expression, ");\n");
    };
    for (auto& [name, type] : types) {
        walk(
            type, concat("(*(__global ", name, "*)ks_out)"),
            [&](Type&, const std::string& path) { ask(concat("sizeof ", path)); },
            [&](Field&, const std::string& inner, const std::string& outer) {
                ask(concat("(__global char*)&", inner, " - (__global char*)&", outer));
            });
    }
    const Numbers numbers = probe(compiler, program, statements, count);
    auto next = numbers.begin();
    const auto takeSize = [&](Type& type, const std::string&) {
        type.size = *next++;
        // size_t and enums are as wide as the device makes them.
        if (type.form == Type::Form::Scalar && sizeOf(type.scalar) != type.size)
            type.scalar = scalarNamed(concat(isFloatingPoint(type.scalar) ? 'f'
                                             : isSigned(type.scalar)      ? 'i'
                                                                          : 'u',
                                             8 * type.size))
                              .value_or(type.scalar);
        if (type.form == Type::Form::Array && type.element().size > 0 &&
            type.length * type.element().size != type.size && type.element().form != Type::Form::Struct)
            type.length = type.size / type.element().size;
    };
    for (auto& [name, type] : types)
        walk(type, "", takeSize,
             [&](Field& field, const std::string&, const std::string&) { field.offset = *next++; });
}

TypesByName resolve(const std::vector<Kernel>& kernels, const Program& program, const Compiler& compiler)
{
    auto parsed = readOpenClTypes(program, deviceMacros(compiler, program));
    TypesByName types, unprobed;
    for (const Kernel& kernel : kernels) {
        const std::vector<Type>& found = parsed[kernel.name];
        for (std::size_t k = 0; found.size() == kernel.parameters.size() && k < found.size(); ++k) {
            const std::string& name = kernel.parameters[k].type.name;
            if (!needsResolving(kernel.parameters[k]) || found[k].form == Type::Form::Opaque)
                continue;
            // The probe cannot spell an array's type or an atomic one, whose layout the language fixes
            // anyway.
            (name.find_first_of("([") == std::string::npos && !name.starts_with("atomic_") ? types
                                                                                           : unprobed)[name] =
                found[k];
        }
    }
    if (!types.empty())
        measure(types, compiler, program);
    std::erase_if(unprobed, [](const auto& entry) {
        return entry.second.form == Type::Form::Struct ||
               (entry.second.form == Type::Form::Array && !entry.second.element().fields.empty());
    });
    types.merge(unprobed);
    return types;
}

/// Some drivers call every pointer `char*`, above all for SPIR-V. If no pointer has another type, the source
/// decides; without one, the experiment must give the types.
void distrustCharPointers(std::vector<Kernel>& kernels, const Program& program)
{
    std::vector<Parameter*> pointers;
    for (Kernel& kernel : kernels) {
        for (Parameter& parameter : kernel.parameters) {
            if (parameter.kind == Parameter::Kind::Buffer || parameter.kind == Parameter::Kind::Local)
                pointers.push_back(&parameter);
        }
    }
    if (pointers.empty() ||
        std::ranges::any_of(pointers, [](const Parameter* pointer) { return pointer->type.name != "char"; }))
        return;
    auto parsed = program.form == Program::Form::Source ? readOpenClTypes(program, {})
                                                        : std::map<std::string, std::vector<Type>>();
    for (Kernel& kernel : kernels) {
        const std::vector<Type>& types = parsed[kernel.name];
        for (std::size_t k = 0; k < kernel.parameters.size(); ++k) {
            if (std::ranges::count(pointers, &kernel.parameters[k]) > 0)
                kernel.parameters[k].type.name =
                    k < types.size() && types[k].fields.empty() ? types[k].name : "void";
        }
    }
}

} // namespace

std::vector<std::string> deviceMacros(const Compiler& compiler, const Program& program)
{
    std::map<std::string_view, bool> tested; // and whether for its value
    std::set<std::string_view> own = {"defined"};
    const std::string code = allCode(program);
    for (const Token& token : tokenize(code)) {
        const Directive directive = directiveOf(token);
        const std::vector<Token> words = tokenize(directive.rest);
        if (directive.name == "define" && !words.empty())
            own.insert(words[0].text);
        for (std::size_t k = 0;
             (directive.name.starts_with("if") || directive.name == "elif") && k < words.size(); ++k) {
            const bool presence = directive.name.ends_with("def") ||
                                  (k > 0 && words[k - 1].text == "defined") ||
                                  (k > 1 && words[k - 2].text == "defined");
            if (words[k].kind == Token::Kind::Word && !words[k].text.starts_with("__has_"))
                tested[words[k].text] |= !presence;
        }
    }
    const std::string options = join(program.options, " ") + ' ';
    std::erase_if(tested, [&](const auto& entry) {
        return own.contains(entry.first) || contains(options, concat("-D", entry.first, '='));
    });
    if (tested.empty())
        return {};
    std::string statements;
    for (std::size_t at = 0; const auto& [name, byValue] : tested) {
        statements += concat("#ifdef ", name, "\nks_out[", at, "] = 1; ks_out[", at + 1,
                             "] = ", byValue ? concat("(uint)(", name, " + 0)") : "1", ";\n#endif\n");
        at += 2;
    }
    const Numbers numbers = probe(compiler, {.options = program.options}, statements, 2 * tested.size());
    std::vector<std::string> macros;
    for (std::size_t at = 0; const auto& [name, byValue] : tested) {
        macros.push_back(numbers[at] ? concat("-D", name, '=', numbers[at + 1]) : concat("-U", name));
        at += 2;
    }
    return macros;
}

void resolveOpenClTypes(std::vector<Kernel>& kernels, const Program& program, const Compiler& compiler)
{
    static Memo<TypesByName> known(256);
    distrustCharPointers(kernels, program);
    std::shared_ptr<const TypesByName> types;
    const auto unresolved = [](const Kernel& kernel) {
        return std::ranges::any_of(kernel.parameters, needsResolving);
    };
    if (program.form == Program::Form::Source && std::ranges::any_of(kernels, unresolved)) {
        const std::string key =
            compiler.keyOf({.content = toBytes(outlineHash(program, findDeclarations(program))),
                            .options = program.options});
        if (!(types = known.find(key)))
            types = known.put(key, resolve(kernels, program, compiler));
    }
    for (Kernel& kernel : kernels) {
        for (Parameter& parameter : kernel.parameters) {
            if (types && types->contains(parameter.type.name))
                parameter.type = types->at(parameter.type.name);
            else
                parameter.type = languageType(parameter.type.name).value_or(parameter.type);
        }
    }
}

} // namespace ks
