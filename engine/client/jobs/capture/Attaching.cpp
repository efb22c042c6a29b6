#include "engine/client/jobs/capture/Attaching.h"

#include "engine/client/arguments/Binding.h"
#include "engine/client/capture/TypedValue.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/capture/Capture.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/Fill.h"
#include "engine/common/plan/BufferSpec.h"

namespace ks {
namespace {

class SourceAttacher {
public:
    SourceAttacher(const RunSpec& binary, const DeviceLimits& limits, std::string toml)
        : m_binary(binary), m_names(binary.experiment, binary.config, limits), m_toml(std::move(toml))
    {
    }

    const std::string& toml() const { return m_toml; }

    void takeLaunch(std::size_t index, const Kernel& kernel)
    {
        const std::vector<Parameter>& old = m_binary.launches.at(index).kernel.parameters;
        if (old.size() != kernel.parameters.size())
            fail(Cause::Usage,
                 concat("'", kernel.name, "' takes ", counted(kernel.parameters.size(), "argument"),
                        " in the source, and ", old.size(), " in the binary"));
        Value::Table bindings;
        for (std::size_t k = 0; k < old.size(); ++k) {
            const Value bound = boundValue(m_binary.experiment.launches.at(index), old[k]);
            const Parameter& parameter = kernel.parameters[k];
            if (const Setting* entry = namedEntry(m_binary.experiment, bound);
                entry && parameter.kind == Parameter::Kind::Scalar)
                retypeValue(*entry, old[k].type, parameter.type);
            else if (parameter.kind == Parameter::Kind::Buffer)
                retypeBuffer(bound, parameter.type);
            if (!bound.text() || *bound.text() != parameter.name)
                bindings.push_back({parameter.name, bound});
        }
        m_toml = withSetting(withoutSetting(m_toml, {"launch", concat(index), "args"}),
                             {"launch", concat(index), "kernel"}, {kernel.name});
        if (!bindings.empty())
            m_toml = withSetting(m_toml, {"launch", concat(index), "args"}, {bindings});
    }

    /// A binary's variable goes by its symbol, and is a file of bytes.
    void takeVariable(const Variable& variable)
    {
        const Value* stated = findSetting(m_binary.experiment.args, variable.symbol);
        const Value* file = stated && stated->table() ? findSetting(*stated->table(), "file") : nullptr;
        if (!file || !file->text())
            return;
        const std::string bytes =
            readFile(absolutePath(*file->text(), m_binary.experiment.folder), maxDataBytes);
        const auto none = [](std::uint64_t, const std::string&, const Type&) { return Value{"null"}; };
        m_toml =
            withSetting(withoutSetting(m_toml, {"args", variable.symbol}), {"args", variable.parameter.name},
                        variable.count > 0 ? *stated
                                           : typedValue(variable.parameter.type, asBytes(bytes), 0,
                                                        variable.parameter.name, none));
    }

private:
    void retypeValue(const Setting& entry, const Type& old, const Type& type)
    {
        if (old.size != type.size)
            fail(Cause::Usage, concat("'", entry.name, "' has ", counted(old.size, "byte"),
                                      " in the binary, and ", type.size, " in the source"));
        if (old.form == Type::Form::Opaque || old.name == type.name)
            return;
        const PackedValue packed = packValue(entry.value, old, m_names.scope());
        const Value value = typedValue(type, packed.bytes, 0, entry.name,
                                       [&](std::uint64_t at, const std::string&, const Type& element) {
                                           const auto pointer = packed.pointers.find(at);
                                           if (pointer == packed.pointers.end())
                                               return Value{"null"};
                                           retypeBuffer(pointer->second, element);
                                           return pointer->second;
                                       });
        m_toml = withSetting(m_toml, {"args", entry.name}, value);
    }

    /// Raw files of bytes can be read as the source's type, unless other pointers count bytes from their
    /// start.
    void retypeBuffer(const Value& name, const Type& element)
    {
        const Setting* entry = namedEntry(m_binary.experiment, name);
        const auto key = [&](const char* wanted) {
            const Value* value =
                entry && entry->value.table() ? findSetting(*entry->value.table(), wanted) : nullptr;
            return value && value->text() ? *value->text() : "";
        };
        const auto bytes = static_cast<std::uint64_t>(parseInteger(key("count")).value_or(0));
        const auto isRaw = [&](const char* file, const char* value) {
            return key(file).ends_with(".bin") ||
                   (key(file).empty() && (key(value).empty() || key(value) == "0"));
        };
        if (key("type") != "uchar" || element.form >= Type::Form::Pointer || bytes == 0 ||
            bytes % element.size != 0 || !isRaw("file", "fill") || !isRaw("expect_file", "expect") ||
            contains(m_toml, concat("buffer = \"", entry->name, '"')))
            return;
        m_toml = withSetting(withoutSetting(m_toml, {"args", entry->name, "type"}),
                             {"args", entry->name, "count"}, {concat(bytes / element.size)});
    }

    const RunSpec& m_binary;
    Names m_names;
    std::string m_toml;
};

} // namespace

std::string withAttachedSource(const Target& target, const Draft& draft, const std::string& toml,
                               const std::string& stated, const std::stop_token& stop)
{
    const std::string path = absolutePath(stated, draft.experiment.folder);
    checkAttachedSource(path);
    const Compiler compiler(target, stop);
    const Preparation binary = prepareRun(draft, {.readsFiles = false}, compiler);
    if (binary.result.error)
        throw Failure(*binary.result.error);
    BuildOrder order{{path}};
    for (const BuiltKernel& launch : binary.spec.launches)
        order.kernels.push_back(launch.kernel.name);
    Names names(draft.experiment, {}, compiler.site().limits);
    const BuiltProgram built = buildProgram(draft, order, names, compiler);
    if (!built.succeeded) {
        const Diagnostic& first =
            *std::ranges::find(built.diagnostics, Severity::Error, &Diagnostic::severity);
        fail(Cause::Build, first.message, first.place);
    }
    SourceAttacher attacher(binary.spec, compiler.site().limits, withSetting(toml, {"source"}, {stated}));
    for (std::size_t k = 0; k < order.kernels.size(); ++k)
        attacher.takeLaunch(k, chooseKernel(built.kernels, order.kernels[k], {path}));
    for (const Variable& variable : built.variables)
        attacher.takeVariable(variable);
    return attacher.toml();
}

} // namespace ks
