#include "engine/client/report/ResultText.h"

#include "engine/client/report/ResultJson.h"
#include "engine/client/report/RunFigures.h"
#include "engine/client/report/TextWidth.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string verdictWord(const RunResult& result)
{
    const std::string worst = worstErrorText(result);
    return isVerified(result)               ? concat(verifiedText(result), worst.empty() ? "" : ", ", worst)
           : result.status == RunStatus::Ok ? "ran, with nothing to verify"
                                            : std::string(nameOf(result.status));
}

std::string launchText(const LaunchResult& launch, const RunResult& result)
{
    std::vector<std::string> parts = {
        concat("global ", shapeText(launch.global), ", local ", shapeText(launch.local),
               launch.passes > 1 ? concat(", ", launch.passes, " passes") : "")};
    if (launch.time.median > 0) {
        parts.push_back(describe(launch.time));
        if (launch.bytes > 0)
            parts.push_back(rateWithShare(launch.bytes / launch.time.median * 1e9, "B/s", result.peakBytes) +
                            (launch.bytesEstimated ? " estimated from the buffers" : ""));
        if (launch.flops > 0)
            parts.push_back(
                rateWithShare(launch.flops / launch.time.median * 1e9, "FLOP/s", result.peakFlops));
    }
    return join(parts, "   ");
}

void addVerdict(Rows& rows, const BufferResult& buffer)
{
    const Verdict& verdict = *buffer.verdict;
    const std::string values =
        concat(groupedText(verdict.checked), verdict.sampled ? " sampled" : "", " values");
    const std::string worst = concat("; worst error ", significantText(verdict.worstAbsolute), " absolute, ",
                                     significantText(verdict.worstRelative), " relative, ",
                                     significantText(verdict.worstUlp), " ULP");
    rows.push_back({buffer.name, concat(verdict.mismatches ? concat(groupedText(verdict.mismatches), " of ",
                                                                    values, " are wrong")
                                                           : values + " match",
                                        oracleText(verdict.oracle), verdict.worstAbsolute > 0 ? worst : "")});
    for (const Mismatch& mismatch : verdict.first)
        rows.push_back({"", mismatchText(buffer, mismatch)});
    if (!verdict.passingTolerance.empty())
        rows.push_back({"", concat("if this is rounding, it passes with ", verdict.passingTolerance)});
}

void addTiming(Rows& rows, const RunResult& result)
{
    const Timing& time = result.time;
    const Overheads& costs = result.overheads;
    if (time.samples.size() > 1) {
        rows.push_back({"time", concat("median ", durationText(time.median), " (95%: ",
                                       durationText(time.low), " to ", durationText(time.high), "), minimum ",
                                       durationText(time.minimum), ", IQR ", durationText(time.spread), "; ",
                                       time.samples.size(), " samples until ", describe(time.ending))});
    }
    rows.push_back({"method", concat(methodText(result), "; ", result.compiler)});
    rows.push_back(
        {"besides",
         concat("compile ", durationText(costs.compile), ", fill ", durationText(costs.fill),
                std::ranges::any_of(result.buffers, &BufferResult::filledOnDevice) ? " on the device" : "",
                ", upload ", durationText(costs.upload), ", download ", durationText(costs.download),
                costs.launch > 0 ? ", launch " + durationText(costs.launch) : "")});
    if (costs.backToBack)
        rows.push_back({"queued", concat(durationText(*costs.backToBack), " each, back to back: ",
                                         rateText(1e9 / *costs.backToBack, " executions/s"))});
    if (result.speedup)
        rows.push_back({"baseline", describe(*result.speedup)});
}

void addFields(std::string& text, const Type& type, const std::string& indent)
{
    for (const Field& field : type.form == Type::Form::Struct ? type.fields : std::vector<Field>()) {
        text += concat(indent, '+', field.offset, "  ", field.type.name, ' ', field.name, '\n');
        addFields(text, field.type, indent + "    ");
    }
}

} // namespace

std::string rateWithShare(double rate, std::string_view unit, double peak, bool estimated)
{
    const double percent = peak > 0 ? 100 * rate / peak : 0;
    return concat(rateText(rate, unit), estimated ? " estimated" : "",
                  peak > 0 ? concat(" (", percent < 1 ? "<1" : fixedText(percent, 0), "% of peak)") : "");
}

std::string tableText(const Rows& rows, std::size_t firstRight)
{
    std::vector<std::size_t> widths;
    for (const std::vector<std::string>& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t k = 0; k < row.size(); ++k)
            widths[k] = std::max(widths[k], widthOf(row[k]));
    }
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t k = 0; k < row.size(); ++k) {
            const std::string padding(widths[k] - widthOf(row[k]), ' ');
            text += concat("  ", k >= firstRight ? padding + row[k] : row[k] + padding);
        }
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text;
}

std::string resultText(const RunResult& result)
{
    const std::string config = describe(result.config);
    std::string text =
        concat(result.status == RunStatus::Ok ? "✓ " : "✗ ", verdictWord(result),
               result.time.samples.empty() ? "" : "   " + describe(result.time), "   on ", result.deviceName,
               " [", result.deviceId, result.machine.empty() ? "" : " via " + result.machine, ']',
               config.empty() ? "" : "   ", config,
               result.unresolved.empty() ? "" : "   unresolved: ", join(result.unresolved, ", "), '\n');
    Rows rows;
    for (const LaunchResult& launch : result.launches)
        rows.push_back({launch.kernel, launchText(launch, result)});
    for (const BufferResult& buffer : result.buffers) {
        if (buffer.verdict)
            addVerdict(rows, buffer);
    }
    for (const CheckResult& check : result.checks)
        rows.push_back({"condition", concat(check.condition, check.holds ? " holds" : " does not hold")});
    for (const Variation& variation : result.variations) {
        rows.push_back({"vary", variation.pattern});
        if (const std::string example = exampleText(variation); !example.empty())
            rows.push_back({"", example});
    }
    if (!result.time.samples.empty())
        addTiming(rows, result);
    return text + tableText(rows, 2);
}

std::string resultsTable(const std::vector<RunResult>& results)
{
    Rows rows = {{"", "Device", "Configuration", "Status", "Time", "Speed"}};
    for (const RunResult& result : results) {
        rows.push_back({result.best ? "★" : "", concat(result.deviceId, ' ', result.deviceName),
                        describe(result.config),
                        isVerified(result) ? verifiedText(result) : std::string(nameOf(result.status)),
                        result.error || result.time.samples.empty() ? "" : describe(result.time),
                        result.speedup ? describe(*result.speedup) : ""});
    }
    return tableText(rows, 4);
}

std::string diagnosticText(const Diagnostic& diagnostic, const std::string& folder)
{
    Place place = diagnostic.place;
    place.file = relativeTo(place.file, folder);
    const char* severity = diagnostic.severity == Severity::Error     ? "error: "
                           : diagnostic.severity == Severity::Warning ? "warning: "
                                                                      : "note: ";
    return describe(Error{Cause::Build, severity + diagnostic.message, place});
}

std::string parameterText(const Parameter& parameter)
{
    using Kind = Parameter::Kind;
    const bool pointer = parameter.kind == Kind::Buffer || parameter.kind == Kind::Local;
    const Type& type = parameter.type;
    std::string text = concat(
        "  ",
        parameter.kind == Kind::Local   ? "local "
        : pointer && parameter.readOnly ? "const "
                                        : "",
        type.name.empty() ? counted(type.size, "byte") : type.name, pointer ? "* " : " ", parameter.name,
        type.form == Type::Form::Struct ? concat("   (", counted(type.size, "byte"), ")") : "", '\n');
    addFields(text, type, "      ");
    return text;
}

std::string kernelText(const Kernel& kernel)
{
    std::string text = kernel.name + '\n';
    for (const Parameter& parameter : kernel.parameters)
        text += parameterText(parameter);
    const KernelResources& resources = kernel.resources;
    std::vector<std::string> uses;
    if (resources.registers)
        uses.push_back(counted(*resources.registers, "register"));
    for (const auto& [what, bytes] : {std::pair(" shared", resources.sharedBytes),
                                      {" private", resources.privateBytes},
                                      {" constant", resources.constantBytes},
                                      {" spilled", resources.spillBytes}}) {
        if (bytes)
            uses.push_back(sizeText(*bytes) + what);
    }
    if (resources.maxGroupSize > 0)
        uses.push_back(concat("groups of up to ", resources.maxGroupSize));
    text += uses.empty() ? "" : concat("  uses: ", join(uses, ", "), '\n');
    Rows occupancy = {{"block size"}, {"occupancy"}, {"limited by"}};
    for (const OccupancyPoint& point : kernel.occupancy) {
        if ((point.groupSize & (point.groupSize - 1)) != 0)
            continue;
        occupancy[0].push_back(concat(point.groupSize));
        occupancy[1].push_back(fixedText(100 * point.occupancy, 0) + '%');
        occupancy[2].push_back(point.limit);
    }
    return kernel.occupancy.empty() ? text : text + tableText(occupancy, 1);
}

std::string valuesText(const std::string& name, BufferView buffer)
{
    const std::vector<Column> columns = columnsOf(*buffer.type);
    Rows rows = {{"i"}};
    for (const Column& column : columns)
        rows[0].push_back(column.name.empty() ? name : column.name);
    for (std::uint64_t k = 0; k < buffer.count; ++k) {
        std::vector<std::string>& row = rows.emplace_back(1, concat(k));
        for (const Column& column : columns)
            row.push_back(scalarText(column.scalar, buffer.data + k * buffer.type->size + column.offset));
    }
    return concat(name, ": ", buffer.count, " × ", buffer.type->name, '\n', tableText(rows, 0));
}

} // namespace ks
