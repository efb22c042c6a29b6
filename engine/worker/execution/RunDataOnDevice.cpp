// The part of RunData that hands work to the device.
#include "engine/worker/arrays/DeviceFill.h"
#include "engine/worker/execution/FillPolicy.h"
#include "engine/worker/execution/RunData.h"

#include <algorithm>

namespace ks {
namespace {

/// Each is added up by one work-item, in the host's order, and one work-item is slow.
constexpr std::uint64_t fewestSums = 64;

/// A device's exp() and its like may differ from the host's in the last digit of a double.
bool hidesLastDigit(const Tolerance& tolerance)
{
    return tolerance.isDefault() || tolerance.relative.value_or(0) >= 1e-6 ||
           tolerance.absolute.value_or(0) >= 1e-6;
}

} // namespace

void RunData::decideWhereToFill(const Execute& request, std::uint64_t staged)
{
    if (!m_device)
        return;
    std::uint64_t largest = 0, needed = staged;
    bool suits = true, hasExpectation = !m_spec.references.empty() || !m_spec.peerOutputs.empty();
    for (const Buffer& buffer : m_buffers) {
        const BufferSpec& spec = buffer.spec;
        if (spec.scratch)
            continue;
        suits = suits && !spec.isImage && suitsKernels(spec.type);
        hasExpectation = hasExpectation || spec.expected;
        largest = std::max(largest, buffer.count * columnsOf(spec.type).size());
        // First contents, expected values of each kind, each run's output, and a later execution's.
        const std::uint64_t copies = 1U + bool(spec.expected) + spec.writableByReference +
                                     !m_spec.peerOutputs.empty() +
                                     (buffer.readBack ? request.runs.size() + !request.once : 0);
        needed += buffer.bytes() * copies;
    }
    m_stays = suits && needed <= m_limits.globalMemory / 4 * 3 &&
              paysToStay(m_limits, largest, hasExpectation) && m_device->works();
    m_device->makeRoom(m_stays ? needed : 2 * staged);
}

std::optional<BufferValues> RunData::fromDevice(const Buffer& buffer, const std::optional<Value>& value,
                                                bool isExpectation)
{
    const BufferSpec& spec = buffer.spec;
    if (!m_device || (!m_stays && !value))
        return std::nullopt;
    Scope scope = scopeOf(buffer);
    if (!m_stays &&
        !(paysForTerms(m_limits, termsOf(*value, spec.type, buffer.count, scope)) && m_device->works()))
        return std::nullopt;

    FillOrder order{spec.name, spec.type, buffer.count, Bytes(spec.type.size)};
    if (buffer.poisoned && !isExpectation)
        poisonBuffer(spec.type, 1, order.background.data());
    scope.buffer = [this](const std::string& name, bool after) {
        return readable(name, after)
                   ? std::optional(BufferView{&find(name)->spec.type, nullptr, find(name)->count})
                   : std::nullopt;
    };
    if (value && (order.strokes = codeOf(*value, spec.type, buffer.count, scope, isExpectation)).empty())
        return std::nullopt;
    bool pays = !m_stays || paysForKernels(buffer.values());
    for (const StrokeCode& stroke : order.strokes) {
        if ((!stroke.exact && !(isExpectation && hidesLastDigit(tolerance(buffer)))) ||
            (stroke.hasLoops && buffer.count < fewestSums))
            return std::nullopt;
        std::vector<ArrayPointer>& inputs = order.inputs.emplace_back();
        for (const CodeWriter::Input& input : stroke.inputs) {
            inputs.push_back(*readable(input.buffer, input.after));
            pays = pays || !inputs.back()->isOnHost();
        }
        pays = pays || stroke.hasLoops;
    }
    auto made = pays ? fillOnDevice(*m_device, std::move(order), scope,
                                    isExpectation ? scope.secondsToVerify : HUGE_VAL)
                     : std::nullopt;
    if (made && !m_stays)
        made->array = arrayOf(made->array->host(stop()).bytes());
    return made;
}

} // namespace ks
