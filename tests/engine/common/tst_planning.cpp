// Reading sources and logs, shaping launches, and the statistics of timing, with no device.
#include "engine/client/compile/CompilerOptions.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/compile/SourceGathering.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/source/BuildLog.h"
#include "engine/common/system/HostMemory.h"
#include "engine/common/timing/Statistics.h"
#include "engine/common/timing/StoppingRule.h"
#include "tests/support/Sandbox.h"

#include <rapidcheck.h>

#include <random>

using namespace ks;
using namespace ks::test;

namespace {

Timing noisy(std::mt19937& random, double median, double noise, std::size_t count)
{
    std::lognormal_distribution<double> distribution(std::log(median), noise);
    std::vector<double> samples(count);
    std::ranges::generate(samples, [&] { return distribution(random); });
    return summarize(samples);
}

LaunchShape shapeOf(const LaunchSpec& spec)
{
    return resolveShape(spec, {}, {.groupMultiple = 32},
                        {.maxGroupSize = 1024, .maxGroupExtent = {1024, 1024, 64}});
}

} // namespace

class PlanningTest : public QObject {
    Q_OBJECT

private slots:
    void includesKeepTheirLines()
    {
        const std::map<std::string, std::string> files = {
            {"/p/k.cl", "#include \"a.h\"\n// #include \"a.h\"\n#include <a.h>\n#include <stdio.h>\nlast"},
            {"/p/a.h", "#pragma once\n#include \"b.h\"\ninA"},
            {"/inc/b.h", "#ifndef B\n#define B\n#include \"../p/a.h\"\ninB\n#endif"}};
        const auto read = [&](const std::string& path) {
            return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
        };
        Program program;
        const SourceFiles found = gatherSources("/p/k.cl", {"/p/k.cl"}, {{"/inc", "/p"}, read}, program);
        QCOMPARE(join(found.files, " "), std::string("/p/k.cl /p/a.h /inc/b.h"));
        QCOMPARE(found.texts, files);
        QCOMPARE(std::string(asText(program.files[2])),
                 concat("#ifndef B\n#define B\n#include \"", compiledName(1), "\"\ninB\n#endif"));
        QCOMPARE(describe(found.locate({"/scratch/" + compiledName(2), 4})), std::string("/inc/b.h:4"));
        QCOMPARE(std::string(found.lineAt({"/p/a.h", 3})), std::string("inA"));
        QCOMPARE(found.foreignIncludes.size(), 1U);
        QCOMPARE(found.foreignIncludes[0].name, std::string("stdio.h"));
    }

    void everyCompilersLogIsRead()
    {
        for (const char* log :
             {"error: /tmp/pocl/tempfile_x.cl:3:8: no: such",
              "<kernel>:3:8: error: no: such\n  error: in the source", "input.cl:3:8: fatal error: no: such",
              "/tmp/comgr-4f2a/input/CompileSource:3:8: error: no: such",
              "kernelscope.cu(3): error: no: such\n  a = b; c\n         ^\n\n1 error detected in the "
              "compilation"}) {
            const std::vector<Diagnostic> found = parseBuildLog(log);
            QCOMPARE(found.size(), 1U);
            QCOMPARE(describe(Error{Cause::Build, found[0].message, found[0].place}),
                     std::string("line 3:8: no: such"));
        }
    }

    void hostCodeIsToldFromDeviceCode()
    {
        const std::string text =
            "#define HD __host__ __device__\nnamespace n { struct __align__(8) S { void f() {} }; HD int g() "
            "{ return '}'; } }\nint count = f(1);\n"
            "template <int N = 1> __global__ void k(S s) {\n#if A\nif (x) {\n#else\nif (y) {\n#endif\n} "
            "}\nconst int c[] = {1};\nint main() { n::k<2, a<3>><<<1, 1>>>(); }";
        std::string roles;
        for (const Declaration& declaration : findDeclarations(text))
            roles += "KDHS"[static_cast<int>(declaration.role)];
        QCOMPARE(roles, std::string("SDHKSH"));
        QCOMPARE(join(launchedInstances(text), ";"), std::string("n::k<2, a<3>>"));
        const auto outline = [](const std::string& source) {
            return outlineHash(source, findDeclarations(source));
        };
        QCOMPARE(outline(replaced(text, "if (x)", "while (z)")), outline(text));
        QVERIFY(outline(replaced(text, "S s", "S* s")) != outline(text));
    }

    void optionsThatDoMoreThanCompileAreRefused()
    {
        const CompilerOptions options = parseCompilerOptions(
            "-cl-std=CL2.0 -D 'A=1 + 2' -I inc --use_fast_math -Xptxas -O2 -arch sm_80", {});
        QCOMPARE(join(options.others, " "), std::string("-cl-std=CL2.0 --use_fast_math -Xptxas=-O2"));
        QCOMPARE(options.macros.at(0).second + options.includeDirs.at(0) + options.architecture,
                 std::string("1 + 2incsm_80"));
        for (const char* option :
             {"-fplugin=x.so", "-Xclang -load", "-o out", "-ccbin sh", "-MF deps", "@file", "-Xptxas -o=x",
              "-save-temps", "--pch-dir=x", "-std=$(x)", "-run"})
            KS_CONTAINS(errorOf([&] { parseCompilerOptions(option, {}); }).message, "is not allowed");
    }

    void launchesAreExplained()
    {
        KS_CONTAINS(errorOf([] { shapeOf({.global = {{"1000"}}, .local = {{"48"}}}); }).message,
                    "local size 48 does not divide global size 1000; try 40 or 50");
        KS_CONTAINS(errorOf([] { shapeOf({.grid = {{"1"}}, .block = {{"64"}, {"64"}}}); }).message,
                    "groups of 4096, but the device allows at most 1024");
        QCOMPARE(shapeText(shapeOf({.global = {{"512"}, {"512"}}}).local), std::string("16×16"));
        QVERIFY(rc::check([](std::uint16_t x, std::uint8_t y) {
            const LaunchShape shape = shapeOf({.global = {{concat(x + 1)}, {concat(y + 1)}}});
            RC_ASSERT((x + 1U) % shape.local[0] + (y + 1U) % shape.local[1] == 0U);
            RC_ASSERT(product(shape.local) <= 256U);
        }));
    }

    void aControlGroupLimitsTheMemory()
    {
        const Sandbox box;
        box.write("proc/meminfo", "MemTotal: 900 kB\nMemAvailable: 800 kB\n");
        box.write("sys/fs/cgroup/job/step/memory.max", "max\n");
        box.write("sys/fs/cgroup/job/memory.max", "5000\n");
        box.write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
        box.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n");
        for (const auto& [groups, bytes] : {std::pair("0::/job/step\n", 5000UL),
                                            {"5:cpu,cpuacct:/\n4:memory:/job/step\n", 7000},
                                            {"0::/other\n", 800 << 10}}) {
            box.write("proc/self/cgroup", groups);
            QCOMPARE(availableHostMemory(box.path()), bytes);
        }
    }

    void aLargeDifferenceThatDoesNotCountHasItsReason()
    {
        std::mt19937 random(1);
        const Timing before = noisy(random, 21000, 0.3, 2000), after = noisy(random, 17000, 0.3, 2000);
        QVERIFY(!compareTimings(before, after).measurable);
        KS_CONTAINS(whyNotMeasurable(before, after, false), "separate runs must differ by");
        QCOMPARE(whyNotMeasurable(before, after, true), "");
        QCOMPARE(describe(Speedup{4, 0.9, 5.7}), "too noisy to tell; seems 4.00× faster");
        QCOMPARE(describe(Speedup{1.05, 0.9, 1.2}), "no measurable difference");
    }

    void theIntervalCoversTheTrueMedian()
    {
        std::mt19937 random(1);
        int covered = 0, claimed = 0, found = 0;
        for (int trial = 0; trial < 400; ++trial) {
            const Timing timing = noisy(random, 1000, 0.1, 60);
            covered += timing.low <= 1000 && 1000 <= timing.high;
            claimed += compareTimings(timing, noisy(random, 1000, 0.1, 60), trial % 2 == 0).measurable;
            found +=
                compareTimings(noisy(random, 1000, 0.001, 20), noisy(random, 1020, 0.001, 20), trial % 2 == 0)
                    .measurable;
        }
        QVERIFY(covered >= 372);
        std::vector<double> stepped(200, 3200);
        stepped[7] = 3232;
        QCOMPARE(summarize(stepped).high, 3216.0);
        QVERIFY(claimed <= 12);
        QCOMPARE(found, 400);
        QCOMPARE(describe(Speedup{1.83, 1.79, 1.87, true}), std::string("1.83× faster (1.79–1.87)"));
    }

    void samplingEndsForAReason()
    {
        using Ending = Timing::Ending;
        std::mt19937 random(2);
        const StoppingRule rule;
        QCOMPARE(rule.decide(noisy(random, 1000, 0.001, 5), 0.1), Ending::Running);
        QCOMPARE(rule.decide(noisy(random, 1000, 0.001, 20), 0.1), Ending::Precise);
        QCOMPARE(rule.decide(noisy(random, 1000, 0.3, 50), 0.1), Ending::Running);
        QCOMPARE(rule.decide(noisy(random, 1000, 0.3, 50), 1.1), Ending::Budget);
        QCOMPARE((StoppingRule{.giveUpAbove = 500}.decide(noisy(random, 1000, 0.01, 3), 0)), Ending::Dropped);
        std::vector<double> rising(60);
        std::ranges::generate(rising, [time = 1000.0]() mutable { return time += 5; });
        KS_CONTAINS(join(doubtsAbout(summarize(rising), 1), ""), "drifted");
        KS_CONTAINS(join(doubtsAbout(noisy(random, 1000, 0.001, 60), 100), ""), "resolution");
    }
};

QTEST_APPLESS_MAIN(PlanningTest)
#include "tst_planning.moc"
