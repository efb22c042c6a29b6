#include "engine/worker/arrays/DeviceFill.h"

#include "engine/common/base/Clock.h"

#include <algorithm>

namespace ks {
namespace {

/// Launches with loops grow until they take this many seconds.
constexpr double usualLaunch = 0.03;

std::vector<bool> paintedColumns(const FillOrder& order)
{
    std::vector<bool> painted;
    for (const Column& column : columnsOf(order.type))
        painted.push_back(std::ranges::count(order.strokes, column.offset, &StrokeCode::offset) > 0);
    return painted;
}

void paintBackground(DeviceArrays& device, const FillOrder& order, const Array& array)
{
    const std::vector<Column> columns = columnsOf(order.type);
    const std::vector<bool> painted = paintedColumns(order);
    std::vector<bool> covered(order.type.size);
    for (std::size_t k = 0; k < columns.size(); ++k) {
        for (std::size_t byte = 0; painted[k] && byte < sizeOf(columns[k].scalar); ++byte)
            covered[columns[k].offset + byte] = true;
    }
    if (std::ranges::count(covered, false) == 0)
        return;
    const ArrayPointer pattern = arrayOf(order.background);
    const std::uint64_t unit = pattern->size() % 4 == 0 ? 4 : 1;
    device.run("repeat", array.size() / unit,
               {{unit, pattern->size() / unit}, {array.key(), device.place(pattern, order.name)}});
}

bool paintArray(DeviceArrays& device, const FillOrder& order, const Array& array, const Scope& scope,
                double seconds)
{
    paintBackground(device, order, array);
    const auto strokes = static_cast<double>(order.strokes.size()), count = static_cast<double>(order.count);
    for (std::size_t k = 0; k < order.strokes.size(); ++k) {
        const StrokeCode& stroke = order.strokes[k];
        const std::string program = device.program(stroke.source);
        if (program.empty())
            return false;
        DeviceArrays::Arguments arguments{{order.type.size, stroke.offset}, {array.key()}};
        arguments.numbers.insert(arguments.numbers.end(), stroke.numbers.begin(), stroke.numbers.end());
        for (std::size_t input = 0; input < stroke.inputs.size(); ++input)
            arguments.keys.push_back(device.place(order.inputs[k][input], stroke.inputs[input].buffer));

        double fastest = HUGE_VAL; // seconds for one element; a launch may include compiling
        for (std::uint64_t done = 0, part = stroke.hasLoops ? 256 : order.count, slow = 0;
             done < order.count;) {
            const Stopwatch watch;
            const std::uint64_t end = std::min(done + part, order.count);
            if (device.run(program, "paint", done, end, arguments).count > 0)
                return false;
            fastest = std::min(fastest, watch.seconds() / static_cast<double>(end - done));
            done = end;
            slow = watch.seconds() < usualLaunch ? 0 : slow + 1;
            part *= slow == 0 ? 4 : 1;
            if (slow >= 3 && fastest * (count - static_cast<double>(done)) * strokes > seconds)
                return false;
            if (scope.progress && stroke.hasLoops)
                scope.progress((static_cast<double>(k) + static_cast<double>(done) / count) / strokes);
            if (scope.checkpoint)
                scope.checkpoint();
        }
    }
    return true;
}

} // namespace

std::optional<BufferValues> fillOnDevice(DeviceArrays& device, FillOrder order, const Scope& scope,
                                         double seconds)
{
    const auto kept = std::make_shared<const FillOrder>(std::move(order));
    ArrayPointer made = device.make(
        kept->count * kept->type.size, kept->name,
        [&](DeviceArrays& on, const Array& array) { return paintArray(on, *kept, array, scope, seconds); },
        [kept](DeviceArrays& on, const Array& array) { return paintArray(on, *kept, array, {}, HUGE_VAL); });
    if (!made)
        return std::nullopt;
    return BufferValues{.array = std::move(made), .coverage = {paintedColumns(*kept)}};
}

} // namespace ks
