#include "engine/worker/execution/RunData.h"

#include "engine/common/base/Codec.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>

namespace ks {
namespace {

std::string typeKey(const Type& type)
{
    return jsonText(encode(type), -1);
}

/// Marks a buffer while something of it is being worked out, to catch one that needs itself.
class Pending {
public:
    explicit Pending(RunData::Buffer& buffer) : m_buffer(buffer)
    {
        if (std::exchange(buffer.pending, true))
            fail(Cause::Usage, concat("the size or the fill of '", buffer.spec.name, "' depends on itself"),
                 buffer.spec.place);
    }
    ~Pending() { m_buffer.pending = false; }

private:
    RunData::Buffer& m_buffer;
};

} // namespace

std::shared_ptr<const HostArray> DataStores::keep(const std::string& key, HostArray array)
{
    const std::uint64_t weight = std::max<std::uint64_t>(array.memory->bytes().size(), 16 << 20);
    return arrays.put(key, std::move(array), weight);
}

RunData::RunData(const RunSpec& spec, const DeviceLimits& limits, DataStores& stores, const DataFiles& files,
                 std::function<void()> checkpoint)
    : m_spec(spec),
      m_limits(limits),
      m_stores(stores),
      m_files(files),
      m_names(spec.experiment, spec.config, limits)
{
    for (BufferSpec& buffer : findBuffers(spec, limits.backend))
        m_buffers.push_back({std::move(buffer)});
    const auto noteType = [&](const LaunchSpec& launch, const Parameter& parameter) {
        if (parameter.kind == Parameter::Kind::Scalar && parameter.type.form != Type::Form::Opaque &&
            !findSetting(launch.args, parameter.name))
            m_names.types.emplace(parameter.name, parameter.type);
    };
    for (std::size_t k = 0; k < spec.launches.size(); ++k) {
        for (const Parameter& parameter : spec.launches[k].kernel.parameters)
            noteType(spec.experiment.launches.at(k), parameter);
    }
    for (const Variable& variable : spec.variables)
        noteType({}, variable.parameter);
    if (spec.experiment.loop)
        m_names.setIteration(0);
    m_names.checkpoint = std::move(checkpoint);
    m_names.measure = [this](const std::string& name, const std::string& what) {
        return measure(name, what);
    };
    m_names.buffer = [this](const std::string& name, bool after) -> std::optional<BufferView> {
        Buffer* found = find(name);
        if (!found || found->spec.scratch || (after && !found->after))
            return std::nullopt;
        return found->view(after ? *found->after : *filled(*found).before);
    };
}

RunData::Buffer* RunData::find(const std::string& name)
{
    const Setting* entry = namedEntry(m_spec.experiment, {name});
    const auto found = std::ranges::find_if(
        m_buffers, [&](const Buffer& buffer) { return entry && buffer.spec.name == entry->name; });
    return found == m_buffers.end() ? nullptr : &*found;
}

RunData::Buffer& RunData::buffer(const std::string& name, const Place& place)
{
    if (Buffer* found = find(name))
        return *found;
    std::vector<std::string> names;
    for (const Buffer& buffer : m_buffers)
        names.push_back(buffer.spec.name);
    fail(Cause::Usage, concat("there is no buffer '", name, "'", didYouMean(name, names)), place);
}

void RunData::fill()
{
    std::uint64_t onDevice = 0, onHost = 0;
    for (Buffer& buffer : m_buffers) {
        const BufferSpec& spec = sized(buffer).spec;
        if (spec.isImage && !m_limits.images)
            fail(Cause::NoDevice, "the device has no images", spec.place);
        onDevice += spec.taken ? buffer.bytes() : 0;
        onHost += buffer.bytes() *
                  (1U - spec.scratch + spec.writable + (spec.expected || spec.writableByReference) +
                   (spec.taken && m_limits.sharesHostMemory));
        if (m_limits.globalMemory > 0 && onDevice > m_limits.globalMemory)
            fail(Cause::Usage,
                 concat("with '", spec.name, "' the buffers need ", sizeText(onDevice),
                        ", but the device has ", sizeText(m_limits.globalMemory)),
                 spec.place);
    }
    if (onHost > 256 << 20 && onHost > availableHostMemory())
        fail(Cause::Usage, concat("out of host memory: the buffers and their copies need ", sizeText(onHost),
                                  ", but ", sizeText(availableHostMemory()), " are free"));
    for (Buffer& buffer : m_buffers)
        filled(buffer);
}

std::vector<std::uint64_t> RunData::statedShape(Buffer& buffer)
{
    const BufferSpec& spec = buffer.spec;
    std::vector<std::uint64_t> shape;
    if (const std::optional<Value>& stated = spec.shape) {
        for (const Value& size : stated->list() ? *stated->list() : Value::List{*stated})
            shape.push_back(evaluateCount(size, m_names.scope()));
    }
    if (const std::optional<Value>& stated = spec.count) {
        const std::uint64_t count = evaluateCount(*stated, m_names.scope());
        if (!shape.empty() && product(shape) != count)
            fail(Cause::Usage,
                 concat("the count is ", count, ", but the shape ", shapeText(shape), " makes ",
                        product(shape)),
                 stated->place);
        if (shape.empty())
            shape = {count};
    }
    if (!shape.empty())
        return shape;
    for (const Contents& contents : {spec.initial, spec.expected}) {
        if (contents.file)
            return fromFile(buffer, *contents.file)->shape;
        if (const std::uint64_t listed = contents.value ? listedCount(*contents.value, spec.type) : 0)
            return {listed};
    }
    if (spec.fixedCount == 0)
        fail(Cause::Usage, concat("'", spec.name, "' needs a count or a shape"), spec.place);
    return {spec.fixedCount};
}

RunData::Buffer& RunData::sized(Buffer& buffer)
{
    if (!buffer.shape.empty())
        return buffer;
    const Pending pending(buffer);
    const BufferSpec& spec = buffer.spec;
    std::vector<std::uint64_t> shape = statedShape(buffer);
    buffer.count = product(shape);
    const std::uint64_t bytes = product({buffer.count, spec.type.size});
    const std::uint64_t most = spec.taken && m_limits.largestBuffer > 0 ? m_limits.largestBuffer : 1ULL << 44;
    if (bytes > most)
        fail(Cause::Usage,
             concat("'", spec.name, "' needs ", sizeText(bytes), ", but the device's largest buffer has ",
                    sizeText(most)),
             spec.place);
    if (spec.fixedCount > 0 && buffer.count > spec.fixedCount)
        fail(Cause::Usage,
             concat("'", spec.name, "' is declared with ", counted(spec.fixedCount, "element"), ", not ",
                    buffer.count),
             spec.place);
    if (spec.isImage && (shape.size() > 3 || (spec.dimensions > 0 && std::ssize(shape) != spec.dimensions)))
        fail(Cause::Usage,
             concat("the image '", spec.name, "' needs a shape of ",
                    spec.dimensions ? concat(spec.dimensions) : "1 to 3",
                    " sizes, slowest first: [height, width]"),
             spec.place);
    buffer.shape = std::move(shape);
    return buffer;
}

RunData::Buffer& RunData::filled(Buffer& buffer)
{
    if (buffer.before)
        return buffer;
    const BufferSpec& spec = sized(buffer).spec;
    const Pending pending(buffer);
    const std::optional<Value>& file = spec.initial.file;
    std::string content = spec.scratch ? concat("scratch ", buffer.bytes())
                          : file       ? m_spec.files.at(dataFileKey(spec.name, *file)) + typeKey(spec.type)
                                       : "";
    buffer.before =
        spec.scratch
            ? std::make_shared<SharedMemory>(1)
            : (file ? fromFile(buffer, *file) : fromValue(buffer, spec.initial.value, &content))->memory;
    buffer.key = contentHash(
        concat(spec.name, '\n', shapeText(buffer.shape), int(spec.isImage), int(spec.unitRange), content));
    return buffer;
}

std::shared_ptr<const HostArray> RunData::fromFile(const Buffer& buffer, const Value& name)
{
    const BufferSpec& spec = buffer.spec;
    const std::string& hash = m_spec.files.at(dataFileKey(spec.name, name));
    const std::string contentKey = contentHash(hash + *name.text() + typeKey(spec.type));
    auto array = m_stores.arrays.find(contentKey);
    if (!array) {
        const DataArray decoded = decodeData(*m_files.at(hash), *name.text(), spec.type);
        if (decoded.count == 0)
            fail(Cause::Usage, concat(*name.text(), " holds no values"), name.place);
        const auto memory = std::make_shared<SharedMemory>(decoded.bytes.size());
        std::ranges::copy(decoded.bytes, memory->bytes().begin());
        array = m_stores.keep(contentKey, {memory, decoded.shape, {}, decoded.doubt});
    }
    if (!array->doubt.empty())
        m_doubts.insert(array->doubt);
    if (!buffer.shape.empty() && product(array->shape) != buffer.count)
        fail(Cause::Usage,
             concat(*name.text(), " holds ", counted(product(array->shape), "element"), " of ",
                    spec.type.name, ", but '", spec.name, "' has ", buffer.count),
             name.place);
    return array;
}

std::shared_ptr<const HostArray> RunData::fromValue(const Buffer& buffer, const std::optional<Value>& value,
                                                    std::string* contentKey)
{
    const BufferSpec& spec = buffer.spec;
    const bool isExpectation = !contentKey;
    std::string description = concat(spec.name, '\n', int(isExpectation), buffer.count, typeKey(spec.type));
    const bool reusable = !value || describeInputs(*value, description += tomlText(*value));
    const std::string hash = contentHash(description);
    if (contentKey)
        *contentKey = hash;
    if (auto known = reusable ? m_stores.arrays.find(hash) : nullptr)
        return known;

    const auto memory = std::make_shared<SharedMemory>(buffer.bytes());
    HostArray array{memory, buffer.shape};
    Scope scope = m_names.scope();
    scope.seed = shortHash(spec.name);
    if (value)
        array.coverage =
            fillBuffer(*value, spec.type, buffer.count, memory->bytes().data(), scope, isExpectation);
    return reusable ? m_stores.keep(hash, std::move(array))
                    : std::make_shared<const HostArray>(std::move(array));
}

bool RunData::describeInputs(const Value& value, std::string& description)
{
    bool reusable = true;
    for (std::size_t k = 0; value.list() && k < value.list()->size(); ++k)
        reusable &= describeInputs((*value.list())[k], description);
    for (std::size_t k = 0; value.table() && k < value.table()->size(); ++k)
        reusable &= describeInputs((*value.table())[k].value, description);
    if (!value.text() || parseDouble(*value.text()))
        return reusable;
    const Expression expression = expressionOf(value);
    for (const std::string& name : expression.names()) {
        if (const auto number = name == "i" ? std::nullopt : m_names.number(name))
            description += concat(' ', name, '=', numberText(*number));
    }
    for (const std::string& name : expression.buffers(false)) {
        if (Buffer* source = find(name))
            description += filled(*source).key;
    }
    return expression.buffers(true).empty();
}

std::optional<Number> RunData::measure(const std::string& name, const std::string& what)
{
    const std::vector<std::string> axes = {"width", "height", "depth"};
    const auto axis = static_cast<std::size_t>(std::ranges::find(axes, what) - axes.begin());
    Buffer* buffer = what == "count" || axis < axes.size() ? find(name) : nullptr;
    if (!buffer)
        return std::nullopt;
    const std::vector<std::uint64_t>& shape = sized(*buffer).shape;
    return static_cast<std::int64_t>(what == "count"       ? buffer->count
                                     : axis < shape.size() ? shape[shape.size() - 1 - axis]
                                                           : 1);
}

std::shared_ptr<const HostArray> RunData::expectation(Buffer& buffer)
{
    const Contents& expected = buffer.spec.expected;
    return expected.file    ? fromFile(buffer, *expected.file)
           : expected.value ? fromValue(buffer, expected.value, nullptr)
                            : nullptr;
}

Tolerance RunData::tolerance(const Buffer& buffer)
{
    const auto read = [&](const std::optional<Value>& value) -> std::optional<double> {
        const double number = value ? toDouble(evaluate(*value, m_names.scope())) : 0;
        if (!(number >= 0))
            fail(Cause::Usage, "a tolerance cannot be negative", value->place);
        return value ? std::optional(number) : std::nullopt;
    };
    return {read(buffer.spec.rtol), read(buffer.spec.atol), read(buffer.spec.ulp)};
}

} // namespace ks
