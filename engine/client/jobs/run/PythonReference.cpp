#include "engine/client/jobs/run/PythonReference.h"

#include "engine/client/files/Files.h"
#include "engine/client/jobs/run/Dispatch.h"
#include "engine/client/machines/LargeFile.h"
#include "engine/client/python/Interpreter.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/formats/NpyFile.h"
#include "engine/common/formats/NpyHeader.h"
#include "engine/common/plan/BufferSpec.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>

namespace ks {
namespace {

/// In place of a data file's name.
constexpr const char *inputsName = "inputs()", *expectedName = "expected()";

/// What a function returned under one name. That of a buffer has been converted to the buffer's type.
struct ReturnedArray {
    std::string name, hash;
    std::shared_ptr<const Bytes> file;
    std::vector<std::uint64_t> shape;
};

using ReturnedArrays = std::vector<ReturnedArray>;

void removeKeys(Value::Table& table, std::initializer_list<std::string_view> keys)
{
    std::erase_if(table, [&](const Setting& key) { return std::ranges::count(keys, key.name) > 0; });
}

Value valueOfArray(ByteSpan file)
{
    const NpyHeader header = readNpyHeader(file, inputsName);
    const NpyType& type = header.type;
    if (!type.fields.empty() || type.bigEndian || header.count * type.repeats > 16)
        fail(Cause::Usage, "it is no buffer, so it takes a number or a vector's components");
    Value::List numbers;
    for (std::uint64_t at = 0; at < header.data.size(); at += type.size)
        numbers.push_back({numberText(loadNumber(type.scalar, &header.data[at]))});
    return numbers.size() == 1 ? numbers[0] : Value{numbers};
}

class PythonReference {
public:
    PythonReference(Preparation& prepared, const Draft& draft, double timeout, const Compiler& compiler)
        : m_prepared(prepared),
          m_experiment(prepared.spec.experiment),
          m_draft(draft),
          m_timeout(timeout),
          m_compiler(compiler),
          m_buffers(findBuffers(prepared.spec, compiler.site().limits.backend)),
          m_interpreter(timeout, compiler.stop(), prepared.result.diagnostics)
    {
    }

    void apply()
    {
        const std::string& path = m_experiment.python;
        m_script =
            m_interpreter.ask({{{"path", path}, {"text", pythonScriptOf(m_draft)}}}, "the script", {path})
                .header;
        if (m_script.at("functions").empty())
            fail(Cause::Usage, "the script defines neither inputs() nor expected()", {path, 1});
        m_inputs = call("inputs");
        for (const ReturnedArray& array : m_inputs)
            takeInput(array);
        const ReturnedArrays expected = call("expected");
        checkSizes(expected);
        for (const ReturnedArray& array : expected)
            takeExpected(array);
    }

private:
    Place placeOf(const std::string& function) const
    {
        return {m_experiment.python, m_script.at("functions").at(function).at("line")};
    }

    const BufferSpec* bufferNamed(const std::string& name) const
    {
        const Setting* entry = namedEntry(m_experiment, {name});
        const auto found = std::ranges::find(m_buffers, entry ? entry->name : name, &BufferSpec::name);
        return found == m_buffers.end() ? nullptr : &*found;
    }

    std::string hintFor(const std::string& name) const
    {
        std::vector<std::string> names;
        for (const Setting& entry : m_experiment.args)
            names.push_back(entry.name);
        const std::string hint = didYouMean(name, names);
        return hint.empty() ? "; it has " + join(names, ", ") : hint;
    }

    std::vector<ResolvedValue> resolved(const std::vector<std::string>& names, bool contents) const
    {
        return names.empty()
                   ? std::vector<ResolvedValue>()
                   : resolve(m_prepared, {{.timeout = m_timeout}, names, contents}, m_compiler).values;
    }

    /// A macro such as `T = "float"` is no number, and arrives as text.
    std::optional<std::string> macroText(const std::string& name) const
    {
        Names names(m_experiment, m_prepared.spec.config, m_compiler.site().limits);
        for (const auto& [macro, text] : macrosOf(m_experiment, names)) {
            try {
                if (macro == name)
                    evaluate({text}, {});
            } catch (const Failure&) {
                return text;
            }
        }
        return std::nullopt;
    }

    ReturnedArrays call(const std::string& function)
    {
        static Memo<ReturnedArrays> known(1ULL << 30);
        if (!m_script.at("functions").contains(function))
            return {};
        python::Packet request{{{"path", m_experiment.python},
                                {"function", function},
                                {"names", Json::array()},
                                {"texts", Json::object()}}};
        std::string key = m_script.at("version");
        const std::vector<std::string> asked = addKnownArguments(function, request, key);
        std::vector<ResolvedValue> values = resolved(asked, false);
        requireArguments(function, asked, values, request.header["texts"]);
        key += jsonText(request.header, -1);
        for (const ResolvedValue& value : values)
            key += concat(value.name, '=', value.type.name, value.key, asText(value.bytes));
        for (const BufferSpec& buffer : m_buffers)
            key += buffer.name + jsonText(encode(buffer.type), -1);
        if (const auto found = known.find(key))
            return *found;

        for (const ResolvedValue& value : values) {
            request.header["names"].push_back(value.name);
            request.files.push_back(fileOf(value, placeOf(function)));
        }
        const python::Packet reply =
            m_interpreter.ask(std::move(request), function + "()", placeOf(function));
        ReturnedArrays arrays;
        std::uint64_t weight = 4096;
        for (const auto& file : reply.files) {
            arrays.push_back(converted(function, reply.header.at("names").at(arrays.size()), file));
            weight += arrays.back().file->size();
        }
        return *known.put(key, std::move(arrays), weight);
    }

    /// A buffer is fetched again only when its contents have changed, so that dragging a number stays quick.
    std::shared_ptr<const Bytes> fileOf(const ResolvedValue& value, const Place& place) const
    {
        static Memo<Bytes> fetched(256 << 20);
        const auto encoded = [](const ResolvedValue& whole) {
            return encodeNpy({&whole.type, whole.bytes.data(), product(whole.shape)}, whole.shape);
        };
        if (value.shape.empty())
            return std::make_shared<const Bytes>(encoded(value));
        if (auto file = fetched.find(value.key))
            return file;
        const ResolvedValue whole = resolved({value.name}, true).at(0);
        if (whole.bytes.empty())
            fail(Cause::Usage, concat("'", value.name, "' is a scratch buffer, which has no contents"),
                 place);
        return fetched.put(value.key, encoded(whole), whole.bytes.size() + 4096);
    }

    /// Gives the names that the worker must evaluate.
    std::vector<std::string> addKnownArguments(const std::string& function, python::Packet& request,
                                               std::string& key) const
    {
        std::vector<std::string> others;
        for (const std::string name : m_script.at("functions").at(function).at("parameters")) {
            const auto input = std::ranges::find(m_inputs, name, &ReturnedArray::name);
            if (input != m_inputs.end() && m_keepsShape.contains(name)) {
                request.header["names"].push_back(name);
                request.files.push_back(input->file);
                key += input->hash;
            } else if (const std::optional<std::string> text = macroText(name)) {
                request.header["texts"][name] = *text;
            } else {
                others.push_back(name);
            }
        }
        return others;
    }

    void requireArguments(const std::string& function, const std::vector<std::string>& asked,
                          const std::vector<ResolvedValue>& values, Json& texts) const
    {
        const Json& required = m_script.at("functions").at(function).at("required");
        for (const std::string& name : asked) {
            if (std::ranges::count(values, name, &ResolvedValue::name) > 0)
                continue;
            if (name == "seed")
                texts[name] = m_prepared.spec.seed;
            else if (std::count(required.begin(), required.end(), name) > 0)
                fail(Cause::Usage,
                     concat(function, "() takes '", name, "', for which [args] has no value", hintFor(name)),
                     placeOf(function));
        }
    }

    ReturnedArray converted(const std::string& function, const std::string& name,
                            std::shared_ptr<const Bytes> file) const
    {
        const BufferSpec* buffer = bufferNamed(name);
        if (!buffer && (function == "expected" || !findSetting(m_experiment.args, name)))
            fail(Cause::Usage,
                 concat(function, "() gives '", name, "', but the experiment has no such buffer",
                        hintFor(name)),
                 placeOf(function));
        try {
            if (!buffer) {
                valueOfArray(*file);
                return {name, "", std::move(file)};
            }
            if (buffer->scratch)
                fail(Cause::Usage, "a scratch buffer has no contents");
            const DataArray array = decodeData(*file, name, buffer->type);
            file = std::make_shared<const Bytes>(
                encodeNpy({&buffer->type, array.bytes.data(), array.count}, array.shape));
            return {buffer->name, contentHash(asText(*file)), file, array.shape};
        } catch (const Failure& failure) {
            fail(Cause::Usage, concat("'", name, "' of ", function, "(): ", failure.error().message),
                 placeOf(function));
        }
    }

    Value::Table& keysOf(const std::string& buffer)
    {
        Value& value = std::ranges::find(m_experiment.args, buffer, &Setting::name)->value;
        if (!value.table())
            value.content = Value::Table{{"fill", value}};
        return std::get<Value::Table>(value.content);
    }

    bool isGuessed(const std::string& buffer, std::string_view key) const
    {
        const Value* guess = findSetting(m_prepared.result.guessed, buffer);
        return guess && guess->table() && findSetting(*guess->table(), key);
    }

    /// Removes those of the keys that were guessed.
    void dropGuesses(const std::string& buffer, std::initializer_list<std::string_view> keys)
    {
        RunResult& result = m_prepared.result;
        for (const std::string_view key : keys) {
            if (!isGuessed(buffer, key))
                continue;
            removeKeys(keysOf(buffer), {key});
            const auto guess = std::ranges::find(result.guessed, buffer, &Setting::name);
            removeKeys(std::get<Value::Table>(guess->value.content), {key});
            if (guess->value.table()->empty())
                result.guessed.erase(guess);
        }
        if (std::erase(result.unresolved, buffer) > 0)
            std::erase_if(result.warnings, [&](const std::string& warning) {
                return contains(warning, concat('\'', buffer, '\'')) &&
                       std::ranges::none_of(result.unresolved, [&](const std::string& other) {
                           return contains(warning, concat('\'', other, '\''));
                       });
            });
    }

    void send(const ReturnedArray& array)
    {
        const auto read = [&](std::uint64_t offset, std::span<std::byte> part) {
            std::ranges::copy(std::span(*array.file).subspan(offset, part.size()), part.begin());
        };
        if (array.file->size() <= 16 * filePartBytes)
            m_prepared.files[array.hash] = array.file;
        else
            sendLargeFile(m_compiler.machine(), array.hash, array.file->size(), read, m_compiler.stop());
    }

    void attach(const ReturnedArray& array, const std::string& key, const Value& name)
    {
        Value::Table& keys = keysOf(array.name);
        putSetting(keys, key, name);
        if (!findSetting(keys, "shape") && array.shape.size() > 1) {
            Value::List sizes;
            for (const std::uint64_t size : array.shape)
                sizes.push_back({concat(size), name.place});
            putSetting(keys, "shape", {sizes, name.place});
        }
        m_prepared.spec.files[dataFileKey(array.name, name)] = array.hash;
        send(array);
    }

    void takeInput(const ReturnedArray& array)
    {
        if (array.hash.empty()) {
            putSetting(m_experiment.args, array.name, {valueOfArray(*array.file).content, placeOf("inputs")});
            removeKeys(m_prepared.result.guessed, {array.name});
            std::erase(m_prepared.result.unresolved, array.name);
            return;
        }
        dropGuesses(array.name, {"fill", "count", "shape"});
        Value::Table& keys = keysOf(array.name);
        if (findSetting(keys, "fill") || findSetting(keys, "file"))
            m_prepared.result.diagnostics.push_back(
                {Severity::Note, placeOf("inputs"),
                 concat("inputs() replaces the contents that the experiment states for '", array.name, "'")});
        removeKeys(keys, {"fill"});
        if (!findSetting(keys, "shape"))
            m_keepsShape.insert(array.name);
        attach(array, "file", {inputsName, placeOf("inputs")});
    }

    /// Beside a stated expectation, the script's is compared as another run's output, whose size may differ.
    void checkSizes(const ReturnedArrays& expected) const
    {
        std::vector<std::string> names;
        for (const ReturnedArray& array : expected) {
            if (bufferNamed(array.name)->expected)
                names.push_back(array.name);
        }
        for (const ResolvedValue& value : resolved(names, false)) {
            const auto array = std::ranges::find(expected, value.name, &ReturnedArray::name);
            if (array != expected.end() && product(array->shape) != product(value.shape))
                fail(Cause::Usage,
                     concat("expected() gives ", counted(product(array->shape), "element"), ", but '",
                            value.name, "' has ", product(value.shape)),
                     placeOf("expected"));
        }
    }

    void takeExpected(const ReturnedArray& array)
    {
        const BufferSpec& buffer = *bufferNamed(array.name);
        if (buffer.expected) {
            m_prepared.spec.peerOutputs.push_back({array.name, array.hash, Oracle::Reference});
            return send(array);
        }
        if (!findSetting(keysOf(array.name), "fill"))
            dropGuesses(array.name, {"count", "shape"});
        attach(array, "expect_file", {expectedName, placeOf("expected")});
    }

    Preparation& m_prepared;
    Experiment& m_experiment;
    const Draft& m_draft;
    double m_timeout;
    const Compiler& m_compiler;
    std::vector<BufferSpec> m_buffers;
    python::Interpreter m_interpreter;
    Json m_script; ///< Its version and its functions.
    ReturnedArrays m_inputs;
    std::set<std::string> m_keepsShape; ///< Inputs that expected() gets just as inputs() gave them.
};

} // namespace

std::string pythonScriptOf(const Draft& draft)
{
    const auto open = draft.openFiles.find(draft.experiment.python);
    return open != draft.openFiles.end() ? open->second : readText(draft.experiment.python, maxSourceBytes);
}

void applyPythonReference(Preparation& prepared, const Draft& draft, double timeout, const Compiler& compiler)
{
    PythonReference(prepared, draft, timeout, compiler).apply();
}

bool hasPythonExpectation(const std::map<std::string, std::string>& files)
{
    return std::ranges::any_of(files, [](const auto& file) { return file.first.ends_with(expectedName); });
}

} // namespace ks
