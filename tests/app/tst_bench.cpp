// The benchmarks: their table, cache levels and JSON, and the command on real drivers.
#include "engine/client/compile/Compiler.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/bench/Bench.h"
#include "engine/client/jobs/bench/CacheLevels.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/TransferRequests.h"
#include "engine/common/system/Paths.h"
#include "tests/support/FakeDrivers.h"
#include "tests/support/Rig.h"

#include <rapidcheck.h>

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

std::string namesOf(const std::vector<const Benchmark*>& chosen)
{
    std::vector<std::string_view> names;
    for (const Benchmark* benchmark : chosen)
        names.push_back(benchmark->name);
    return join(names, " ");
}

std::vector<CurvePoint> curveOf(const std::function<double(std::uint64_t)>& latency)
{
    std::vector<CurvePoint> curve;
    for (std::uint64_t size = 4096; size <= 512 << 20; size *= 2) {
        for (const std::uint64_t bytes : {size, size / 2 * 3})
            curve.push_back({bytes, latency(bytes)});
    }
    return curve;
}

Json entryOf(const Json& document, const std::string& name)
{
    for (const Json& entry : document.at("results")) {
        if (entry["name"] == name)
            return entry;
    }
    fail(Cause::Usage, "no result " + name);
}

/// The results that failed, or passed the theoretical peak.
std::string complaints(const Json& document)
{
    std::string text;
    for (const Json& entry : document.at("results")) {
        const bool sound =
            entry["status"] == "ok"
                ? entry["value"] > 0 && entry["value"] <= entry.value("theory", 1e30)
                : entry["status"] == "unsupported" && entry["value"].is_null() && entry["reason"] != "";
        text += sound ? "" : jsonText(entry, -1) + '\n';
    }
    return text;
}

} // namespace

class BenchTest : public QObject {
    Q_OBJECT

private slots:
    void choosesByNameOrFamily()
    {
        QCOMPARE(namesOf(chooseBenchmarks({"FP64", " memory", "fp64"})),
                 "memory-read memory-write memory-copy fp64");
        QCOMPARE(namesOf(chooseBenchmarks({"host-to-device"})), "host-to-device");
        QCOMPARE(chooseBenchmarks({}).size(), benchmarks().size());
        KS_CONTAINS(errorOf([] { chooseBenchmarks({"memory-reed"}); }).message, "did you mean 'memory-read'");
        KS_CONTAINS(errorOf([] { chooseBenchmarks({""}); }).message, "no benchmark ''");
    }

    void findsLevelsDespiteNoise()
    {
        QVERIFY(rc::check([] {
            const std::uint64_t first = 16'384ULL << *rc::gen::inRange(0, 4),
                                second = first << *rc::gen::inRange(3, 8);
            std::vector<CurvePoint> curve = curveOf([&](std::uint64_t bytes) {
                return (bytes <= first    ? 2
                        : bytes <= second ? 9
                                          : 80) *
                       (1 + *rc::gen::inRange(0, 15) / 100.0);
            });
            curve[2].value *= 4;
            const std::vector<CacheLevel> levels = findCacheLevels(curve);
            RC_ASSERT(levels.size() == 3U);
            RC_ASSERT(levels[0].bytes == first);
            RC_ASSERT(levels[1].bytes == second);
            RC_ASSERT(levels[2].name == "memory");
        }));
        QVERIFY(findCacheLevels(curveOf([](std::uint64_t) { return 100; })).empty());
        QVERIFY(findCacheLevels({}).empty());
    }

    void saysWhyAnEntryIsUnsound()
    {
        const BenchResults results =
            benchResultsFromJson(Json::parse(R"([7, {"name": "later", "status": "ok", "value": 1},
            {"name": "fp64", "status": "ok", "value": 1e9, "ci95": "x", "curve": [3, {"bytes": 4}], "config": [1]},
            {"name": "int32", "status": "ok", "value": -1}, {"name": "FP32", "status": "OK", "value": 64e9},
            {"name": "int64", "status": "fine", "value": 1}])"));
        QCOMPARE(results.size(), 4U);
        KS_CONTAINS(findResult(results, "int32")->reason, "no positive number");
        KS_CONTAINS(findResult(results, "int64")->reason, "status as 'fine'");
        QCOMPARE(ratioText(ratioOfFp32(results[1], results).value()), "1/64");
        QVERIFY(results[1].curve.empty());
    }

    void theoreticalPeakFollowsTheMeasuredClock()
    {
        Device card{.address = {{Backend::Cuda}}};
        card.properties = {{"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 9U},
                           {"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", 0U},
                           {"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", 100U},
                           {"CU_DEVICE_ATTRIBUTE_CLOCK_RATE", 1'000'000U}};
        const auto theoreticalPeakAt = [&](double clock) {
            const BenchResult result{.benchmark = findBenchmark("fp32"), .value = 1e13, .clock = clock};
            return theoreticalPeakOf(benchResultsFromJson(benchResultsToJson({result}, card)).at(0), card)
                .value();
        };
        QCOMPARE(theoreticalPeakAt(0), 25.6e12);
        QCOMPARE(theoreticalPeakAt(0.5e9), 25.6e12);
        QCOMPARE(theoreticalPeakAt(1.25e9), 32e12);
    }

    void measuresEverythingOnTheCpu()
    {
        const Sandbox box;
        const Environment pocl = withDrivers(box, {"pocl"});
        const Outcome outcome = box.run({"bench", "--json"}, pocl);
        const Json document = outcome.json();
        QCOMPARE(complaints(document), "");
        QCOMPARE(outcome.exitCode, 0);
        QCOMPARE(document["results"].size(), benchmarks().size());
        for (const std::string& name :
             split("memory-read memory-write memory-copy local-memory fp32 fp64 int32 int64 "
                   "atomic-global atomic-local host-to-device device-to-host launch-latency",
                   ' '))
            QCOMPARE(entryOf(document, name)["status"], Json("ok"));
        QCOMPARE(entryOf(document, "fp32")["unit"], Json("FLOP/s"));
        QCOMPARE(entryOf(document, "fp32")["device"]["id"], Json("0:0"));
        QVERIFY(entryOf(document, "fp64")["ratio_of_fp32"] > 0);
        QVERIFY(entryOf(document, "cache-latency")["levels"].size() >= 2);
        QVERIFY(entryOf(document, "device-to-host-pageable")["curve"].size() >= 5);
        KS_CONTAINS(entryOf(document, "tensor-fp8")["reason"].get<std::string>(), "only CUDA");
    }

    void remembersForReportsAndTheRoofline()
    {
        const Sandbox box;
        const Environment pocl = withDrivers(box, {"pocl"});
        const Json fp32 = box.run({"bench", "--only", "fp32", "--json"}, pocl).json()["results"][0]["value"];
        KS_CONTAINS(box.run({"bench", "--only", "host-to-device,tensor-fp8"}, pocl).out,
                    "unsupported: only CUDA");

        QCOMPARE(box.run({"report", "-o", "saved.json"}, pocl).exitCode, 0);
        const Json saved = parseJson(box.read("saved.json"), "")["platforms"][0]["devices"][0];
        QCOMPARE(saved["benchmarks"].size(), 3U);
        QCOMPARE(saved["benchmarks"][0]["value"], fp32);
        QVERIFY(!saved["derived"].contains("benchmarks"));
        QCOMPARE(box.run({"report", "--from", "saved.json", "-o", "page.html"}).exitCode, 0);
        KS_CONTAINS(box.read("page.html"), "<b>" + figureText(*findBenchmark("fp32"), fp32));
        KS_CONTAINS(box.read("page.html"), "Size of a copy");
        KS_CONTAINS(box.run({"devices", "--device", "0"}, pocl).out, "Measured");

        const Rig rig(Backend::OpenCl, "cpu");
        const RunResult run = rig.runOnce("__kernel void k(__global float* y) { y[get_global_id(0)] = 1; }");
        QCOMPARE(run.peakFlops, fp32.get<double>());
        const RunResult boastful = runExperiment(
            rig.target, rig.draft("__kernel void k() {}", "[[launch]]\nglobal = 1\nflops = 1e15"),
            {.budget = 0.2}, {});
        KS_CONTAINS(join(boastful.warnings, "\n"), "passes the peak of arithmetic");
    }

    void stopsBetweenResults()
    {
        const Sandbox box;
        const Rig rig(Backend::OpenCl, "cpu");
        std::stop_source source;
        const auto finished = [&](const BenchResult&) { source.request_stop(); };
        QCOMPARE(
            runBenchmarks(rig.target, chooseBenchmarks({"fp32", "launch"}), source.get_token(), {finished})
                .size(),
            1U);
    }

    /// Each kernel is robbed of some of its work, which its experiment must notice.
    void noticesMissingWork_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("source");
        QTest::addColumn<QString>("from");
        QTest::addColumn<QString>("to");
        QTest::newRow("read") << "memory-read" << "memory.cl" << "stream = 0" << "stream = 1";
        QTest::newRow("fp32") << "fp32" << "arithmetic.cl" << "pass = 0" << "pass = 1";
        QTest::newRow("local") << "local-memory" << "local.cl" << "k = 0; k < 256" << "k = 32; k < 256";
        QTest::newRow("latency") << "cache-latency" << "latency.cl" << "step = 0" << "step = 1";
    }

    void noticesMissingWork()
    {
        QFETCH(QString, name);
        QFETCH(QString, source);
        QFETCH(QString, from);
        QFETCH(QString, to);
        const Sandbox box;
        std::filesystem::copy(resourceDir() + "/benchmarks/opencl", box.path());
        const std::vector<std::string> command = {
            "run", name.toStdString() + ".toml", "--once", "--json", "--device", "cpu"};
        QCOMPARE(box.run(command).json()["results"][0]["status"], Json("ok"));
        box.write(source.toStdString(),
                  replaced(box.read(source.toStdString()), from.toStdString(), to.toStdString()));
        QCOMPARE(box.run(command).json()["results"][0]["status"], Json("mismatch"));
    }

    void refusesWhatItShould()
    {
        const Sandbox box;
        QCOMPARE(box.run({"bench", "--only", "fp33"}).exitCode, 2);
        if (findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind");
        const Environment simulator = withDrivers(box, {"oclgrind"});
        const Outcome unnamed = box.run({"bench"}, simulator);
        QCOMPARE(unnamed.exitCode, 3);
        KS_CONTAINS(unnamed.err, "simulator");
        const Outcome named =
            box.run({"bench", "--device", "oclgrind", "--only", "fp32", "--json"}, simulator);
        QCOMPARE(named.json()["results"][0]["status"], Json("ok"));
    }

    void keepsScratchOnTheDevice()
    {
        const Sandbox box;
        const Rig rig(Backend::OpenCl, "cpu");
        const std::string source = "__kernel void put(__global int* t) { t[get_global_id(0)] = 7; }\n"
                                   "__kernel void get(__global int* t, __global int* y) { y[0] = t[4095]; }";
        const std::string launches =
            "[[launch]]\nkernel = 'put'\nglobal = 't.count'\n[[launch]]\nkernel = 'get'\nglobal = 1\n";
        const RunResult result = rig.runOnce(
            source,
            "[args]\nt = { count = 4096, scratch = true }\ny = { count = 1, expect = 7 }\n" + launches);
        QVERIFY2(isVerified(result), messageOf(result).c_str());
        QCOMPARE(result.buffers.size(), 1U);
        KS_CONTAINS(
            messageOf(rig.runOnce(
                source,
                "[args]\nt = { count = 4096, scratch = true, fill = 1 }\ny = { count = 1 }\n" + launches)),
            "a scratch buffer has no 'fill'");
    }

    void measuresEverythingOnCuda()
    {
        const Sandbox box;
        const Outcome outcome = box.run({"bench", "--device", "cuda", "--json"});
        if (outcome.exitCode == 3)
            QSKIP("there is no CUDA device");
        QCOMPARE(complaints(outcome.json()), "");
        QVERIFY(entryOf(outcome.json(), "fp32").value("clock_hz", 0.0) > 1e8);
        // With one card, both ends of the route between two lie on it.
        const Rig rig(Backend::Cuda);
        const TimeTransfers request{siteOf(rig.target.device), TimeTransfers::Route::Peer, 1 << 20, 0};
        QVERIFY(rig.target.machine->call(request).back().there.median > 0);
        const Benchmark& tensor = *findBenchmark("tensor-fp16");
        if (whyUnsupported(tensor, rig.target.device).empty())
            QCOMPARE(runExperiment(rig.target, {loadExperiment(experimentPathOf(tensor, Backend::Cuda))},
                                   {.once = true}, {})
                         .peakFlops,
                     entryOf(outcome.json(), "tensor-fp16").value("value", 0.0));
    }
};

QTEST_GUILESS_MAIN(BenchTest)
#include "tst_bench.moc"
