#include "engine/worker/arrays/DeviceVerify.h"

#include <bit>
#include <cstring>

namespace ks {
namespace {

std::vector<std::uint64_t> numbersOf(const Column& column, const Type& type)
{
    return {formOf(column.scalar), type.size, column.offset};
}

double leastOfOctave(std::size_t octave)
{
    return std::bit_cast<double>(std::uint64_t(octave) << 52);
}

/// With each value taken as the least of its octave, this is never more than the host would allow.
std::vector<double> allowedErrors(DeviceArrays& device, const std::string& name, const Type& type,
                                  const Column& column, const ArrayPointer& expected)
{
    std::vector<std::uint32_t> counts(octaveCount);
    const ArrayPointer zero = arrayOf(Bytes(4));
    const ArrayPointer counted =
        device.make(4 * octaveCount, name, [&](DeviceArrays& on, const Array& array) {
            on.run("repeat", octaveCount, {{4, 1}, {array.key(), on.place(zero, name)}});
            on.run("countOctaves", expected->size() / type.size,
                   {numbersOf(column, type), {array.key(), on.place(expected, name)}});
            return true;
        });
    std::memcpy(counts.data(), counted->host().bytes().data(), counted->size());
    std::vector<Octave> octaves;
    for (std::size_t k = 0; k < octaveCount; ++k)
        octaves.push_back({counts[k], leastOfOctave(k), leastOfOctave(k)});
    const Populations populations(octaves);
    std::vector<double> allowed;
    for (std::size_t k = 0; k < octaveCount; ++k)
        allowed.push_back(populations.allowedAround(leastOfOctave(k), column.scalar));
    return allowed;
}

} // namespace

std::optional<Verdict> verifyOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                                      const ArrayPointer& actual, const BufferValues& expected,
                                      const Tolerance& tolerance)
{
    const Coverage& coverage = expected.coverage;
    if (!coverage.elements.empty() || coverage.hasMisfits)
        return std::nullopt;
    const std::uint64_t count = actual->size() / type.size;
    const std::vector<Column> columns = columnsOf(type);
    Tally all;
    for (std::size_t k = 0; k < columns.size(); ++k) {
        if (!coverage.columns.empty() && !coverage.columns[k])
            continue;
        const Bounds bounds = boundsOf(tolerance, columns[k].scalar);
        const auto compare = [&](const ArrayPointer& allowed) {
            DeviceArrays::Arguments arguments{numbersOf(columns[k], type),
                                              {device.place(actual, name), device.place(expected.array, name),
                                               allowed ? device.place(allowed, name) : ""}};
            for (const double bound : {bounds.relative, bounds.absolute, bounds.ulp})
                arguments.numbers.push_back(std::bit_cast<std::uint64_t>(bound));
            arguments.numbers.push_back(allowed != nullptr);
            return device.run("compare", count, arguments);
        };
        Tally tally = sameBytes(*actual, *expected.array) ? Tally() : compare(nullptr);
        if (tally.count > 0 && tolerance.isDefault() && isFloatingPoint(columns[k].scalar) &&
            count <= UINT32_MAX) {
            const std::vector<double> allowed = allowedErrors(device, name, type, columns[k], expected.array);
            tally = compare(arrayOf(std::as_bytes(std::span(allowed))));
        }
        if (tally.count > 0)
            return std::nullopt;
        tally.sum = count;
        all.add(tally);
    }
    return Verdict{.checked = all.sum,
                   .worstAbsolute = all.worstAbsolute,
                   .worstRelative = all.worstRelative,
                   .worstUlp = all.worstUlp,
                   .onDevice = true};
}

std::uint64_t countNansOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                                const ArrayPointer& array)
{
    std::uint64_t nans = 0;
    for (const Column& column : columnsOf(type)) {
        if (isFloatingPoint(column.scalar))
            nans += device
                        .run("countNans", array->size() / type.size,
                             {numbersOf(column, type), {device.place(array, name)}})
                        .count;
    }
    return nans;
}

ArrayPointer sampleOnDevice(DeviceArrays& device, const std::string& name, const Type& type,
                            const ArrayPointer& array, std::uint64_t samples, std::uint64_t distance)
{
    return device.make(samples * type.size, name, [&](DeviceArrays& on, const Array& sample) {
        on.run("pick", samples,
               {{type.size, array->size() / type.size, distance}, {sample.key(), on.place(array, name)}});
        return true;
    });
}

} // namespace ks
