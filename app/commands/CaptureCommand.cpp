// kernelscope capture: runs a program, lists its kernels, and saves a launch of each as an experiment.
#include "app/Command.h"
#include "engine/client/capture/Timeline.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/capture/Capture.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"

#include <filesystem>

namespace ks {
namespace {

constexpr std::size_t timelineColumns = 32, maxNameWidth = 44;

std::string padded(const std::string& text, std::size_t width, bool toRight = false)
{
    const auto shown =
        static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
    const std::string gap(width - std::min(width, shown), ' ');
    return toRight ? gap + text : text + gap;
}

/// A long name loses its namespaces first, and then its end.
std::string shortened(std::string name, std::size_t width)
{
    if (const std::size_t scope = name.substr(0, name.find('<')).rfind("::");
        name.size() > width && scope != std::string::npos)
        name.erase(0, scope + 2);
    return name.size() > width ? name.substr(0, width - 1) + "…" : name;
}

/// For each kernel, how busy it kept the device in each slice of the time from the first launch to the last.
std::vector<std::string> timelineBars(const ProgramListing& listing)
{
    const std::vector<std::vector<double>> busy = busyShares(listing, timelineColumns);
    constexpr std::array levels = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::vector<std::string> bars(busy.size());
    for (std::size_t k = 0; k < busy.size(); ++k) {
        for (const double share : busy[k])
            bars[k] += share > 0 ? levels.at(static_cast<std::size_t>(std::min(share * 8, 7.0))) : "·";
    }
    return bars;
}

class CaptureCommand : public Command {
public:
    std::vector<Option> options() override
    {
        return {
            {"PROGRAM", &m_options.command, "The program and its arguments, after --", "", true},
            {"-o,--output", &m_options.folder, "The folder for the experiments; capture-PROGRAM by default",
             "DIR"},
            {"--kernel", &m_options.settings.patterns,
             "Save only kernels with this in their name; * and ? are wildcards; repeatable", "PATTERN"},
            {"--launch", &m_launch, "Which launch of each kernel to save, from 1; the first by default", "N"},
            {"--source", &m_source, "The source of kernels that the program has only as a binary", "FILE"},
            {"--list", &m_options.settings.listOnly, "Only list the kernels, and save nothing"},
            {"--max-size", &m_maxSize, "The most data to save; 8192 by default", "MiB"}};
    }

    int run(const Invocation& invocation) override
    {
        readFlags(invocation);
        const Recording recording(m_options, invocation.stop);
        const ProgramListing& listing = recording.listing();
        if (listing.exitCode != 0)
            printNote("the program " + listing.ending);
        for (const std::string& note : listing.notes)
            printNote("note: " + note);
        if (!listing.kernels.empty() &&
            std::ranges::none_of(listing.kernels, [&](const ListedKernel& kernel) {
                return capture::matchesAny(kernel.name, m_options.settings.patterns);
            }))
            printNote(concat("note: no kernel matches '", join(m_options.settings.patterns, "' or '"), "'"));
        const std::vector<std::string> bars = timelineBars(listing);
        if (!invocation.json && !listing.kernels.empty())
            printText(concat('\n', row(listing, "kernel", "launches", "total", "mean", "timeline"), '\n'));
        // A Ctrl+C that has ended the program does not keep its launches from being saved.
        const std::vector<KernelCapture> captures =
            saveCaptures(recording, {invocation.machines, invocation.selector, m_source},
                         invocation.stop.stop_requested() ? std::stop_token() : invocation.stop,
                         [&](std::size_t k, const KernelCapture& capture) {
                             if (!invocation.json)
                                 printKernel(listing, listing.kernels[k], capture, bars[k]);
                         });
        if (invocation.json)
            printJson(documentOf(listing, captures));
        return listing.exitCode == 0 ? 0 : 1;
    }

private:
    void readFlags(const Invocation& invocation)
    {
        const std::int64_t launch = parseInteger(m_launch).value_or(0);
        if (launch < 1)
            fail(Cause::Usage, concat("--launch counts from 1, so it cannot be '", m_launch, "'"));
        m_options.settings.launch = static_cast<std::uint64_t>(launch);
        m_options.settings.maxBytes = static_cast<std::uint64_t>(std::min(m_maxSize, 1e12) * (1 << 20));
        m_options.streams =
            invocation.json ? RecordingOptions::Streams::OutputToErrors : RecordingOptions::Streams::Ours;
        if (m_options.folder.empty())
            m_options.folder = usualCaptureFolder(m_options.command);
        if (!m_source.empty())
            checkAttachedSource(m_source = absolutePath(m_source));
    }

    std::string shownPath(const std::string& file) const
    {
        return (std::filesystem::path(m_options.folder) / std::filesystem::path(file).filename()).string();
    }

    static std::string row(const ProgramListing& listing, const std::string& name,
                           const std::string& launches, const std::string& total, const std::string& mean,
                           const std::string& timeline)
    {
        std::size_t width = 6;
        for (const ListedKernel& kernel : listing.kernels)
            width = std::max(width, std::min(kernel.name.size(), maxNameWidth));
        return concat(padded(shortened(name, width), width), padded(launches, 11, true),
                      padded(total, 10, true), padded(mean, 10, true), "  ", timeline);
    }

    void printKernel(const ProgramListing& listing, const ListedKernel& kernel, const KernelCapture& capture,
                     const std::string& bar) const
    {
        const bool timed = kernel.timedLaunches > 0;
        std::string text =
            row(listing, kernel.name, groupedText(kernel.launches),
                timed ? durationText(kernel.total) : "unknown",
                timed ? durationText(kernel.total / static_cast<double>(kernel.timedLaunches)) : "", bar) +
            '\n';
        if (!capture.file.empty())
            text += concat(capture.verified ? "  ✓ " : "  ! ", shownPath(capture.file),
                           capture.verified ? ", verified" : ", not fully verified",
                           capture.hasSource ? "" : ", as a binary", '\n');
        else if (!capture.reason.empty())
            text += concat("  ✗ not saved: ", capture.reason, '\n');
        for (const std::string& warning : capture.warnings)
            text += concat("    warning: ", warning, '\n');
        printText(text);
    }

    Json documentOf(const ProgramListing& listing, const std::vector<KernelCapture>& captures) const
    {
        Json document = newDocument();
        document["exit_code"] = listing.exitCode;
        document["seconds"] = listing.seconds;
        document["notes"] = listing.notes;
        document["captures"] = Json::array();
        for (std::size_t k = 0; k < captures.size(); ++k) {
            const ListedKernel& kernel = listing.kernels[k];
            const KernelCapture& capture = captures[k];
            const bool saved = !capture.file.empty();
            document["captures"].push_back(
                {{"kernel", kernel.name},
                 {"backend", factsOf(kernel.backend).key},
                 {"launches", kernel.launches},
                 {"total_ns", kernel.total},
                 {"file", saved ? Json(shownPath(capture.file)) : Json()},
                 {"launch", saved ? Json(capture.launch) : Json()},
                 {"verified", capture.verified},
                 {"has_source", capture.hasSource},
                 {"reason", capture.reason.empty() ? Json() : Json(capture.reason)},
                 {"warnings", capture.warnings}});
        }
        Json& timeline = document["timeline"] = Json::array();
        for (const TimelineSpan& span : listing.timeline)
            timeline.push_back({{"capture", span.kernel},
                                {"queue", span.queue},
                                {"start_ns", span.start},
                                {"duration_ns", span.duration}});
        return document;
    }

    RecordingOptions m_options;
    std::string m_launch = "1", m_source;
    double m_maxSize = 8192;
};

const Registration<CaptureCommand>
    captureRegistration(90, "capture",
                        "Run a program, list its kernels, and save their launches as experiments");

} // namespace
} // namespace ks
