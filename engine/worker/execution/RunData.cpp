#include "engine/worker/execution/RunData.h"

#include "engine/common/base/Codec.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/system/HostMemory.h"

#include <algorithm>

namespace ks {
namespace {

std::string typeKey(const Type& type)
{
    return jsonText(encode(type), -1);
}

void collectOutcomes(const Value& value, std::set<std::string>& names)
{
    if (value.text() && contains(*value.text(), "after"))
        names.merge(expressionOf(value).buffers(true));
    for (std::size_t k = 0; value.list() && k < value.list()->size(); ++k)
        collectOutcomes((*value.list())[k], names);
    for (std::size_t k = 0; value.table() && k < value.table()->size(); ++k)
        collectOutcomes((*value.table())[k].value, names);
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

std::shared_ptr<const BufferValues> DataStores::keep(const std::string& key, BufferValues values)
{
    const std::uint64_t weight = std::max<std::uint64_t>(values.array->size(), 16 << 20);
    return arrays.put(key, std::move(values), weight);
}

RunData::RunData(const RunSpec& spec, const DeviceLimits& limits, DataStores& stores, const DataFiles& files,
                 WorkLimit& limit, DeviceArrays* device)
    : m_spec(spec),
      m_limits(limits),
      m_stores(stores),
      m_files(files),
      m_limit(limit),
      m_device(device),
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
    m_names.checkpoint = [&limit] { limit.check(); };
    markReadBack();
    m_names.measure = [this](const std::string& name, const std::string& what) {
        return measure(name, what);
    };
    m_names.buffer = [this](const std::string& name, bool after) -> std::optional<BufferView> {
        const ArrayPointer* array = readable(name, after);
        return array ? std::optional(find(name)->view(**array, stop())) : std::nullopt;
    };
}

/// Null if expressions cannot read it.
const ArrayPointer* RunData::readable(const std::string& name, bool after)
{
    Buffer* found = find(name);
    if (!found || found->spec.scratch || (after && !found->after))
        return nullptr;
    return after ? &found->after : &filled(*found).before;
}

/// A const pointer is no proof that a kernel leaves a buffer alone.
void RunData::markReadBack()
{
    std::set<std::string> outcomes;
    collectOutcomes({m_spec.experiment.checks}, outcomes);
    for (Buffer& buffer : m_buffers) {
        BufferSpec& spec = buffer.spec;
        std::set<std::string> own;
        if (spec.expected.value)
            collectOutcomes(*spec.expected.value, own);
        if (spec.expected && !spec.launched && own.empty()) {
            m_doubts.insert(
                concat("'", spec.name, "' is not verified, since no launch takes it as an argument"));
        }
        outcomes.merge(own);
        buffer.readBack = spec.writable || (spec.expected && spec.launched);
    }
    for (const std::string& name : outcomes) {
        Buffer* buffer = find(name);
        if (buffer && buffer->spec.fixedCount > 0)
            fail(Cause::Usage,
                 concat("'", name, "' is a variable, which is not read back, so after() cannot name it"),
                 buffer->spec.place);
        if (buffer && buffer->spec.launched && !buffer->spec.scratch)
            buffer->readBack = true;
    }
}

/// With every copy that the run may hold at one time.
std::uint64_t RunData::hostBytes(const Buffer& buffer, const Execute& request) const
{
    const BufferSpec& spec = buffer.spec;
    const bool repeats = !request.once;
    const auto peers =
        static_cast<std::uint64_t>(std::ranges::count(m_spec.peerOutputs, spec.name, &PeerOutput::buffer));
    std::uint64_t copies = spec.scratch ? 0U : 1U; // its first contents
    copies +=
        buffer.readBack ? request.runs.size() + repeats : 0; // each run's output, and a later execution's
    copies += std::uint64_t(bool(spec.expected)) + spec.writableByReference + peers;
    copies += spec.initial.file || spec.expected.file || peers > 0; // a file's values as they are converted
    if (spec.taken && m_limits.sharesHostMemory)
        copies += 1U + (spec.writable && repeats); // on the device, and to restore it from
    return buffer.bytes() * copies;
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

void RunData::fill(const Execute& request)
{
    std::uint64_t onDevice = 0, onHost = 0;
    for (Buffer& buffer : m_buffers) {
        const BufferSpec& spec = sized(buffer).spec;
        if (spec.isImage && !m_limits.images)
            fail(Cause::NoDevice, "the device has no images", spec.place);
        onDevice += spec.taken ? buffer.bytes() : 0;
        onHost += hostBytes(buffer, request);
        if (m_limits.globalMemory > 0 && onDevice > m_limits.globalMemory)
            fail(Cause::Usage,
                 concat("with '", spec.name, "' the buffers need ", sizeText(onDevice),
                        ", but the device has ", sizeText(m_limits.globalMemory)),
                 spec.place);
    }
    decideWhereToFill(request, onDevice);
    if (!m_stays && onHost > 256 << 20 && onHost > availableHostMemory())
        fail(Cause::Usage, concat("out of host memory: the buffers and their copies need ", sizeText(onHost),
                                  ", but ", sizeText(availableHostMemory()), " are free"));
    m_limit.begin(Activity::Filling, onDevice);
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
    const std::vector<std::string> reset = m_spec.experiment.loop.value_or(LoopSpec()).reset;
    buffer.poisoned = m_spec.poison && spec.writable && !spec.initial &&
                      std::ranges::count(reset, spec.name) == 0 &&
                      (spec.expected || spec.writableByReference);
    const std::optional<Value>& file = spec.initial.file;
    std::string content = spec.scratch ? concat("scratch ", buffer.bytes())
                          : file ? concat(m_spec.files.at(dataFileKey(spec.name, *file)), typeKey(spec.type),
                                          int(spec.table.separator), ' ', int(spec.table.decimal))
                                 : "";
    buffer.before =
        spec.scratch
            ? arrayOf(Bytes(1))
            : (file ? fromFile(buffer, *file) : fromValue(buffer, spec.initial.value, &content))->array;
    buffer.key = contentHash(
        concat(spec.name, '\n', shapeText(buffer.shape), int(spec.isImage), int(spec.unitRange), content));
    return buffer;
}

std::shared_ptr<const BufferValues> RunData::fromFile(const Buffer& buffer, const Value& name)
{
    auto array = decoded(buffer, m_spec.files.at(dataFileKey(buffer.spec.name, name)), name);
    if (!buffer.shape.empty() && product(array->shape) != buffer.count)
        fail(Cause::Usage,
             concat(*name.text(), " holds ", counted(product(array->shape), "element"), " of ",
                    buffer.spec.type.name, ", but '", buffer.spec.name, "' has ", buffer.count),
             name.place);
    return array;
}

std::shared_ptr<const BufferValues> RunData::decoded(const Buffer& buffer, const std::string& hash,
                                                     const Value& name)
{
    const BufferSpec& spec = buffer.spec;
    const std::string contentKey =
        contentHash(concat(hash, *name.text(), typeKey(spec.type), spec.table.separator, spec.table.decimal));
    auto array = m_stores.arrays.find(contentKey);
    if (!array) {
        const DataArray decoded = decodeData(*m_files.at(hash), *name.text(), spec.type, spec.table);
        if (decoded.count == 0)
            fail(Cause::Usage, concat(*name.text(), " holds no values"), name.place);
        array = m_stores.keep(contentKey, {arrayOf(decoded.bytes), decoded.shape, {}, decoded.doubt});
    }
    if (!array->doubt.empty())
        m_doubts.insert(array->doubt);
    return array;
}

std::shared_ptr<const BufferValues>
RunData::fromValue(const Buffer& buffer, const std::optional<Value>& value, std::string* contentKey)
{
    const BufferSpec& spec = buffer.spec;
    const bool isExpectation = !contentKey;
    std::string description = concat(spec.name, '\n', int(isExpectation), int(buffer.poisoned), m_spec.seed,
                                     ' ', buffer.count, typeKey(spec.type));
    description += isExpectation ? concat(' ', m_limit.timeout(), ' ') : ""; // it decides the sample
    const bool reusable = !value || describeInputs(*value, description += tomlText(*value));
    const std::string hash = contentHash(description);
    if (contentKey)
        *contentKey = hash;
    if (auto known = reusable ? findValues(hash) : nullptr)
        return known;

    std::optional<BufferValues> made = fromDevice(buffer, value, isExpectation);
    if (!made) {
        const auto memory = std::make_shared<SharedMemory>(buffer.bytes());
        made = {std::make_shared<Array>(memory)};
        if (buffer.poisoned && !isExpectation)
            poisonBuffer(spec.type, buffer.count, memory->bytes().data());
        if (value)
            made->coverage = fillBuffer(*value, spec.type, buffer.count, memory->bytes().data(),
                                        scopeOf(buffer), isExpectation);
    }
    return reusable ? keepValues(hash, std::move(*made))
                    : std::make_shared<const BufferValues>(std::move(*made));
}

std::shared_ptr<const BufferValues> RunData::findValues(const std::string& key)
{
    auto values = m_stays ? m_device->find(key) : nullptr;
    return values ? values : m_stores.arrays.find(key);
}

std::shared_ptr<const BufferValues> RunData::keepValues(const std::string& key, BufferValues values)
{
    return values.array->isOnHost() ? m_stores.keep(key, std::move(values))
                                    : m_device->keep(key, std::move(values));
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

Scope RunData::scopeOf(const Buffer& buffer)
{
    Scope scope = m_names.scope();
    scope.seed = shortHash(m_spec.seed == 0 ? buffer.spec.name : concat(buffer.spec.name, ' ', m_spec.seed));
    scope.secondsToVerify = m_limit.timeout() / 2;
    scope.progress = [this](double share) { m_limit.setShare(share); };
    return scope;
}

std::vector<RunData::Expectation> RunData::expectations(Buffer& buffer)
{
    const BufferSpec& spec = buffer.spec;
    std::set<std::string> outcomes;
    if (spec.expected.value)
        collectOutcomes(*spec.expected.value, outcomes);
    std::vector<Expectation> all;
    if (spec.expected && (spec.launched || !outcomes.empty()))
        all.push_back({Oracle::Experiment, spec.expected.file
                                               ? fromFile(buffer, *spec.expected.file)
                                               : fromValue(buffer, spec.expected.value, nullptr)});
    for (const PeerOutput& peer : m_spec.peerOutputs) {
        const auto array = peer.buffer == spec.name
                               ? decoded(buffer, peer.file, {concat("the other run's '", spec.name, "'")})
                               : nullptr;
        // A buffer whose size depends on the configuration or on the device holds partial results.
        if (array && product(array->shape) == buffer.count)
            all.push_back({peer.oracle, array});
        else if (array)
            m_doubts.insert(
                concat("'", spec.name, "' is not compared with the other run's, which has another size"));
    }
    return all;
}

ExactValues RunData::exactValues(const Buffer& buffer)
{
    const BufferSpec& spec = buffer.spec;
    return spec.expected.value ? exactValuesOf(*spec.expected.value, spec.type, buffer.count, scopeOf(buffer))
                               : ExactValues();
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
