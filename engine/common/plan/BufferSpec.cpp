#include "engine/common/plan/BufferSpec.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/StatedType.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

const std::vector<std::string> bufferKeys = {"count",   "shape",       "type",   "fill", "file",
                                             "expect",  "expect_file", "rtol",   "atol", "ulp",
                                             "scratch", "separator",   "decimal"};
const std::vector<std::string> imageKeys = {"channels", "filter", "address", "normalized"};

std::size_t choiceOf(const Value& value, const std::vector<std::string>& choices)
{
    const std::string text = value.text() ? replaced(lowered(*value.text()), "-", "_") : "";
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end())
        fail(Cause::Usage, concat("expected one of ", join(choices, ", "), didYouMean(text, choices)),
             value.place);
    return static_cast<std::size_t>(found - choices.begin());
}

void readKeys(BufferSpec& buffer, const Value::Table& keys)
{
    const auto read = [&](std::string_view key) {
        const Value* value = findSetting(keys, key);
        return value ? std::optional(*value) : std::nullopt;
    };
    const auto contents = [&](std::string_view valueKey, std::string_view fileKey) {
        Contents given{read(valueKey), read(fileKey)};
        if (given.file && !given.file->text())
            fail(Cause::Usage, "expected the name of a file", given.file->place);
        if (given.file && given.value)
            fail(Cause::Usage, concat("give one of ", valueKey, " and ", fileKey), given.file->place);
        return given;
    };
    buffer.sampler = samplerOf(keys);
    buffer.count = read("count");
    buffer.shape = read("shape");
    buffer.initial = contents("fill", "file");
    buffer.expected = contents("expect", "expect_file");
    buffer.rtol = read("rtol");
    buffer.atol = read("atol");
    buffer.ulp = read("ulp");
    if (const std::optional<Value> separator = read("separator"))
        buffer.table.separator =
            ",;\t\t|  "[choiceOf(*separator, {",", ";", "\t", "tab", "|", " ", "space"})];
    if (const std::optional<Value> decimal = read("decimal"))
        buffer.table.decimal = ".,"[choiceOf(*decimal, {".", ","})];
}

class BufferFinder {
public:
    BufferFinder(const RunSpec& run, Backend backend) : m_experiment(run.experiment), m_backend(backend)
    {
        for (std::size_t k = 0; k < run.launches.size(); ++k)
            noteLaunch(m_experiment.launches.at(k), run.launches[k].kernel, &BufferSpec::writable);
        for (std::size_t k = 0; k < run.references.size(); ++k)
            noteLaunch(m_experiment.references.at(k), run.references[k].kernel,
                       &BufferSpec::writableByReference);
        for (const Variable& variable : run.variables) {
            const Value name{variable.parameter.name};
            if (variable.count == 0)
                noteValue(name, variable.parameter.type, &BufferSpec::writable);
            else if (const Setting* entry = namedEntry(m_experiment, name))
                use(*entry, variable.parameter).fixedCount = variable.count;
        }
    }

    std::vector<BufferSpec> find()
    {
        std::vector<BufferSpec> buffers;
        for (const Setting& entry : m_experiment.args) {
            const Value::Table* keys = entry.value.table();
            const auto holdsData = [](const Setting& key) {
                return key.name == "fill" || key.name == "file";
            };
            const bool serves =
                keys && !m_values.contains(entry.name) && std::ranges::any_of(*keys, holdsData);
            if (serves || m_buffers.contains(entry.name))
                buffers.push_back(finished(entry));
        }
        for (const std::vector<std::string>& pair :
             m_experiment.loop ? m_experiment.loop->swap : decltype(LoopSpec::swap)()) {
            const auto first = std::ranges::find(buffers, pair.at(0), &BufferSpec::name),
                       second = std::ranges::find(buffers, pair.at(1), &BufferSpec::name);
            if (first == buffers.end() || second == buffers.end())
                continue;
            for (const auto flag : {&BufferSpec::taken, &BufferSpec::launched, &BufferSpec::writable,
                                    &BufferSpec::writableByReference})
                (*first).*flag = (*second).*flag = (*first).*flag || (*second).*flag;
        }
        return buffers;
    }

private:
    using Flag = bool BufferSpec::*;

    BufferSpec& use(const Setting& entry, const Parameter& parameter)
    {
        BufferSpec& buffer = m_buffers[entry.name];
        if (buffer.type.form == Type::Form::Opaque)
            buffer.type = parameter.type;
        return buffer;
    }

    void noteBuffer(const Value& value, const Parameter& parameter, Flag writable)
    {
        const Setting* entry = namedEntry(m_experiment, value);
        if (isNull(m_experiment, value))
            return;
        if (!entry || entry->value.text()) {
            fail(Cause::Usage,
                 concat("'", parameter.name,
                        "' is a pointer: give a buffer such as { count = 1024 }, another buffer's name, or "
                        "\"null\""),
                 entry ? entry->value.place : value.place);
        }
        const bool isImage = parameter.kind == Parameter::Kind::Image;
        if (const std::optional<InnerPointer> inner = innerPointerOf(m_experiment, value)) {
            if (isImage || innerPointerOf(m_experiment, inner->buffer) || isNull(m_experiment, inner->buffer))
                fail(Cause::Usage, "`buffer` names a plain buffer, into which a pointer points",
                     inner->buffer.place);
            return noteBuffer(inner->buffer, parameter, writable);
        }
        BufferSpec& buffer = use(*entry, parameter);
        if (buffer.taken && buffer.isImage != isImage)
            fail(Cause::Usage, concat("'", entry->name, "' cannot be both an image and a buffer"),
                 entry->value.place);
        buffer.taken = true;
        if (writable == &BufferSpec::writable) {
            buffer.launched = true;
            buffer.intermediate = buffer.intermediate || (buffer.writable && parameter.readOnly);
        }
        buffer.*writable = buffer.*writable || !parameter.readOnly;
        buffer.isImage = isImage;
        buffer.dimensions = parameter.dimensions;
    }

    /// A struct's pointer fields name buffers.
    void noteValue(const Value& value, const Type& type, Flag writable)
    {
        if (type.form == Type::Form::Pointer)
            return noteBuffer(value, {type.name, Parameter::Kind::Buffer, type.element()}, writable);
        const Setting* entry = namedEntry(m_experiment, value);
        if (entry)
            m_values.insert(entry->name);
        const Value& stated = entry ? entry->value : value;
        for (const Field& field : type.fields) {
            if (const Value* part = stated.table() ? findSetting(*stated.table(), field.name) : nullptr)
                noteValue(*part, field.type, writable);
            for (const Value& item :
                 stated.list() && type.form == Type::Form::Array ? *stated.list() : Value::List())
                noteValue(item, field.type, writable);
        }
    }

    /// What the entry that the value names states, for an argument that is not itself a buffer.
    const Value& statedArgument(const Value& value)
    {
        const Setting* entry = namedEntry(m_experiment, value);
        if (entry)
            m_values.insert(entry->name);
        return entry ? entry->value : value;
    }

    void notePointerTable(const Value& value, const Parameter& parameter, Flag writable)
    {
        const Value& stated = statedArgument(value);
        if (!stated.list() || stated.list()->empty())
            fail(Cause::Usage,
                 concat("'", parameter.name,
                        "' is an array of pointers: give a list of buffers' names, as in [\"a\", \"b\"]"),
                 stated.place);
        for (const Value& item : *stated.list())
            noteBuffer(item, {parameter.name, Parameter::Kind::Buffer, parameter.type.element()}, writable);
    }

    void noteTensorMap(const Value& value, const Parameter& parameter, Flag writable)
    {
        const Value& stated = statedArgument(value);
        const Value* tensor = stated.table() ? findSetting(*stated.table(), "tensor") : nullptr;
        if (!tensor || !findSetting(*stated.table(), "box"))
            fail(Cause::Usage,
                 concat("'", parameter.name,
                        "' is a tensor map: give its buffer and its box, as in { tensor = \"a\", box = [64, "
                        "64] }"),
                 stated.place);
        refuseUnknownKeys(*stated.table(), {"tensor", "box", "swizzle"}, "a tensor map");
        noteBuffer(*tensor, {parameter.name, Parameter::Kind::Buffer}, writable);
    }

    void noteLaunch(const LaunchSpec& launch, const Kernel& kernel, Flag writable)
    {
        for (const Parameter& parameter : kernel.parameters) {
            m_known.push_back(parameter.type);
            if (isPointerTable(parameter) && !isNull(m_experiment, boundValue(launch, parameter)))
                notePointerTable(boundValue(launch, parameter), parameter, writable);
            else if (parameter.type.name == tensorMapTypeName)
                noteTensorMap(boundValue(launch, parameter), parameter, writable);
            else if (parameter.kind == Parameter::Kind::Buffer || parameter.kind == Parameter::Kind::Image)
                noteBuffer(boundValue(launch, parameter), parameter, writable);
            else
                noteValue(boundValue(launch, parameter), parameter.type, writable);
        }
    }

    BufferSpec finished(const Setting& entry)
    {
        BufferSpec buffer = m_buffers[entry.name];
        buffer.name = entry.name;
        buffer.place = entry.value.place;
        const Value::Table keys =
            entry.value.table() ? *entry.value.table() : Value::Table{{"fill", entry.value}};
        std::vector<std::string> allowed = bufferKeys;
        allowed.insert(allowed.end(), imageKeys.begin(),
                       buffer.isImage ? imageKeys.end() : imageKeys.begin() + 1);
        refuseUnknownKeys(keys, allowed, buffer.isImage ? "an image" : "a buffer");
        readKeys(buffer, keys);

        if (const Value* scratch = findSetting(keys, "scratch");
            scratch && choiceOf(*scratch, {"false", "true"}) == 1) {
            refuseUnknownKeys(keys, {"count", "shape", "type", "scratch"}, "a scratch buffer");
            buffer.scratch = true;
            buffer.writable = buffer.writableByReference = false;
        }
        if (const Value* type = findSetting(keys, "type")) {
            const std::map<std::string, Scalar> units = {{"unorm8", Scalar::UInt8},
                                                         {"unorm16", Scalar::UInt16},
                                                         {"snorm8", Scalar::Int8},
                                                         {"snorm16", Scalar::Int16}};
            buffer.unitRange = type->text() && units.contains(*type->text());
            buffer.type = buffer.unitRange
                              ? scalarType(units.at(*type->text()))
                              : statedType(*type, factsOf(m_backend).padsVectorsOfThree, m_known);
        } else if (buffer.isImage || (!buffer.taken && buffer.fixedCount == 0)) {
            buffer.type = scalarType(buffer.isImage ? Scalar::Float : Scalar::Double);
        }
        if (buffer.type.form == Type::Form::Opaque || buffer.type.size == 0) {
            fail(Cause::Usage,
                 concat("the signature does not say what '", entry.name, "' holds",
                        buffer.type.name.empty() ? "" : concat(" (", buffer.type.name, ")"),
                        "; give its type, as in type = \"float\""),
                 buffer.place);
        }
        if (const Value* channels = findSetting(keys, "channels");
            channels && buffer.type.form == Type::Form::Scalar) {
            const std::uint64_t components = choiceOf(*channels, {"1", "2", "3", "4"}) + 1;
            buffer.type = components == 1 ? buffer.type : vectorType(buffer.type.scalar, components, false);
        }
        if (buffer.isImage && (buffer.type.form > Type::Form::Vector || buffer.type.length == 3 ||
                               buffer.type.length > 4 || sizeOf(buffer.type.scalar) > 4))
            fail(Cause::Usage,
                 concat("an image has 1, 2 or 4 channels of up to 32 bits, so it cannot hold ",
                        buffer.type.name),
                 buffer.place);
        return buffer;
    }

    const Experiment& m_experiment;
    Backend m_backend;
    std::map<std::string, BufferSpec> m_buffers;
    std::set<std::string> m_values; ///< Entries that are passed by value.
    std::vector<Type> m_known;
};

} // namespace

std::vector<BufferSpec> findBuffers(const RunSpec& run, Backend backend)
{
    return BufferFinder(run, backend).find();
}

Value boundValue(const LaunchSpec& launch, const Parameter& parameter)
{
    const Value* own = findSetting(launch.args, parameter.name);
    return own ? *own : Value{parameter.name, launch.place};
}

const Setting* namedEntry(const Experiment& experiment, const Value& value)
{
    const Setting* entry = nullptr;
    const Value* name = &value;
    for (std::size_t steps = 0; name->text() && steps < 16; ++steps) {
        const auto found = std::ranges::find(experiment.args, trimmed(*name->text()), &Setting::name);
        if (found == experiment.args.end())
            break;
        entry = &*found;
        name = &entry->value;
    }
    return entry;
}

std::optional<InnerPointer> innerPointerOf(const Experiment& experiment, const Value& value)
{
    const Setting* entry = namedEntry(experiment, value);
    const Value::Table* keys = entry ? entry->value.table() : nullptr;
    const Value* buffer = keys ? findSetting(*keys, "buffer") : nullptr;
    if (!buffer)
        return std::nullopt;
    refuseUnknownKeys(*keys, {"buffer", "offset"}, "a pointer into a buffer");
    const Value* offset = findSetting(*keys, "offset");
    return InnerPointer{*buffer, offset ? *offset : Value{"0"}};
}

bool isNull(const Experiment& experiment, const Value& value)
{
    const Setting* entry = namedEntry(experiment, value);
    const std::string* text = (entry ? entry->value : value).text();
    return text && (lowered(*text) == "null" || *text == "nullptr");
}

Sampler samplerOf(const Value::Table& keys)
{
    using Address = Sampler::Address;
    Sampler sampler;
    if (const Value* filter = findSetting(keys, "filter"))
        sampler.linear = choiceOf(*filter, {"nearest", "point", "linear"}) == 2;
    if (const Value* normalized = findSetting(keys, "normalized"))
        sampler.normalized = choiceOf(*normalized, {"false", "true", "0", "1"}) % 2 == 1;
    if (const Value* address = findSetting(keys, "address")) {
        constexpr Address modes[] = {Address::None,   Address::ClampToEdge, Address::ClampToEdge,
                                     Address::Border, Address::Repeat,      Address::Repeat,
                                     Address::Mirror, Address::Mirror};
        sampler.address = modes[choiceOf(*address, {"none", "clamp", "clamp_to_edge", "border", "repeat",
                                                    "wrap", "mirror", "mirrored_repeat"})];
        if (sampler.address >= Address::Repeat && !sampler.normalized)
            fail(Cause::Usage, "repeating and mirroring need normalized = true", address->place);
    }
    return sampler;
}

void refuseUnknownKeys(const Value::Table& keys, const std::vector<std::string>& allowed,
                       std::string_view what)
{
    for (const Setting& key : keys) {
        if (std::ranges::find(allowed, key.name) != allowed.end())
            continue;
        const std::string hint = didYouMean(key.name, allowed);
        fail(Cause::Usage,
             concat(what, " has no '", key.name, "'",
                    hint.empty() && !allowed.empty() ? concat("; it has ", join(allowed, ", ")) : hint),
             key.value.place);
    }
}

} // namespace ks
