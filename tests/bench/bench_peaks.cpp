// Runs `kernelscope bench` twice and clpeak once on one device, and sets their figures and times side by
// side.
//
//     bench_peaks [SELECTOR [CLPEAK'S ARGUMENTS…]]        bench_peaks cpu -p 0 -d 0
#include "engine/client/catalog/BenchResult.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <QCoreApplication>
#include <QProcess>
#include <QStandardPaths>

#include <cstdio>

using namespace ks;
using namespace ks::test;

namespace {

struct Timed {
    std::string out;
    double seconds = 0;
};

Timed timed(const QString& program, const QStringList& arguments)
{
    QProcess process;
    const Stopwatch watch;
    process.start(program, arguments);
    if (!process.waitForFinished(600'000))
        qFatal("%s did not finish", qPrintable(program));
    return {process.readAllStandardOutput().toStdString(), watch.seconds()};
}

/// The best of the lines that start with `label`, from a heading of clpeak's up to the next empty line.
double clpeakFigure(const std::string& out, std::string_view heading, std::string_view label)
{
    double best = 0;
    const std::size_t start = std::min(out.find(heading), out.size());
    for (const std::string& line : split(out.substr(start, out.find("\n\n", start) - start), '\n')) {
        if (trimmed(line).starts_with(label) && contains(line, ": "))
            best =
                std::max(best, parseDouble(splitWords(line.substr(line.find(": ") + 2)).at(0)).value_or(0));
    }
    return best;
}

double peerFigure(const std::string& out, std::string_view name)
{
    const std::map<std::string_view, std::pair<std::string_view, std::string_view>> lines = {
        {"memory-read", {"Global memory bandwidth", "float"}},
        {"fp16", {"Half-precision compute", "half"}},
        {"fp32", {"Single-precision compute", "float"}},
        {"fp64", {"Double-precision compute", "double"}},
        {"int32", {"Integer compute (GIOPS)", "int"}},
        {"host-to-device", {"Transfer bandwidth", "enqueueWriteBuffer"}},
        {"device-to-host", {"Transfer bandwidth", "enqueueReadBuffer"}},
        {"host-to-device-pageable", {"Transfer bandwidth", "enqueueWriteBuffer"}},
        {"device-to-host-pageable", {"Transfer bandwidth", "enqueueReadBuffer"}},
        {"launch-latency", {"Kernel launch latency", "Kernel"}}};
    const auto found = lines.find(name);
    const double scale = name == "launch-latency" ? 1e-6 : 1e9;
    return found == lines.end() ? 0 : scale * clpeakFigure(out, found->second.first, found->second.second);
}

bool exceedsTheoreticalPeak(const Json& entry)
{
    return entry.contains("theory") && entry["value"] > entry["theory"];
}

/// Each run is held to its own theoretical peak, since the card's clock may change between them.
void printRow(const Json& entry, const BenchResult& again, bool againExceedsPeak, double peer)
{
    const Benchmark& benchmark = *again.benchmark;
    const double value = entry["value"], theoreticalPeak = entry.value("theory", 0.0);
    const auto text = [&](double figure) { return figure > 0 ? figureText(benchmark, figure) : ""; };
    const double lead = benchmark.isTime() ? peer / value : value / peer;
    std::printf("%-24s %14s %14s %+6.1f%% %14s %6s %14s%s\n", std::string(benchmark.name).c_str(),
                text(value).c_str(), text(again.value).c_str(), 100 * (again.value / value - 1),
                text(peer).c_str(), peer > 0 ? (fixedText(lead, 3) + 'x').c_str() : "",
                text(theoreticalPeak).c_str(),
                exceedsTheoreticalPeak(entry) || againExceedsPeak ? "  ABOVE PEAK" : "");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Sandbox box;
    const QStringList given = QCoreApplication::arguments().mid(1);
    const QStringList arguments =
        QStringList{"bench", "--json"} + (given.empty() ? given : QStringList{"--device", given[0]});
    const QString kernelscope = QString::fromStdString(buildPath("bin/kernelscope"));
    const Timed first = timed(kernelscope, arguments), second = timed(kernelscope, arguments);
    const Timed peer =
        QStandardPaths::findExecutable("clpeak").isEmpty() ? Timed() : timed("clpeak", given.mid(1));

    const Json document = parseJson(first.out, "bench");
    if (!document.contains("results"))
        qFatal("%s", first.out.c_str());
    if (document["results"].front()["device"] != document["results"].back()["device"])
        qFatal("the selector names several devices");
    const Json secondEntries = parseJson(second.out, "bench").at("results");
    const BenchResults again = benchResultsFromJson(secondEntries);
    std::printf("%s\n%-24s %14s %14s %7s %14s %6s %14s\n",
                jsonText(document["results"][0]["device"], -1).c_str(), "", "first run", "second run",
                "change", "clpeak", "lead", "theory");
    for (const Json& entry : document["results"]) {
        const std::string name = entry["name"];
        if (const BenchResult* other = findResult(again, name);
            entry["status"] == "ok" && other && other->ok())
            printRow(entry, *other,
                     std::ranges::any_of(secondEntries,
                                         [&](const Json& later) {
                                             return later["name"] == name && exceedsTheoreticalPeak(later);
                                         }),
                     peerFigure(peer.out, name));
        else
            std::printf("%-24s %s\n", name.c_str(),
                        entry.value("reason", "failed in the second run").c_str());
    }
    std::printf("%-24s %12.1f s %12.1f s %7s %12.1f s\n", "whole run", first.seconds, second.seconds, "",
                peer.seconds);
    // On a card this is a pinned copy, so it shows what the host allows at the moment.
    if (contains(peer.out, "enqueueUnmap"))
        std::printf("clpeak's unmap after a write: %.1f GB/s\n",
                    clpeakFigure(peer.out, "Transfer bandwidth", "enqueueUnmap"));
}
