// A trace's values against the same computation on the host, and its answers on who wrote what.
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/instrument/MacroExpansion.h"
#include "engine/client/instrument/TraceWalk.h"
#include "engine/client/jobs/trace/Tracing.h"
#include "engine/client/report/TraceReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

class TracingTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig{Backend::OpenCl, "cpu"};

    static Trace traceOn(const Target& target, const Draft& draft, const TraceQuestion& question)
    {
        const RunOptions options{.once = true};
        return traceRun(target, draft, options, runExperiment(target, draft, options, {}), question, {});
    }

    Trace traceOf(const Draft& draft, const TraceQuestion& question) const
    {
        return traceOn(m_rig.target, draft, question);
    }

    /// Each value that was assigned to the name, in order.
    static Json assigned(const Trace& trace, const std::string& name)
    {
        Json values = Json::array();
        for (const Json& step : traceJson(trace, "").value("steps", Json::array())) {
            if (step["values"].contains(name))
                values.push_back(step["values"][name]);
        }
        return values;
    }

    static const TraceValue& loadOf(const Trace& trace, const std::string& name)
    {
        const auto found = std::ranges::find_if(trace.values, [&](const TraceValue& value) {
            return trace.isLoad(value) && trace.nameOf(value) == name;
        });
        return trace.values.at(static_cast<std::size_t>(found - trace.values.begin()));
    }

private slots:
    void valuesAreThoseOfTheHost_data()
    {
        QTest::addColumn<QString>("backend");
        QTest::addColumn<QString>("selector");
        QTest::newRow("opencl on a cpu") << "opencl" << "cpu";
        QTest::newRow("opencl on a gpu") << "opencl" << "gpu";
        QTest::newRow("cuda") << "cuda" << "";
    }

    void valuesAreThoseOfTheHost()
    {
        QFETCH(QString, backend);
        QFETCH(QString, selector);
        const BackendFacts& facts = factsOf(backendWithKey(backend.toStdString()).value());
        std::optional<Rig> rig;
        if (!errorOf([&] { rig.emplace(facts.backend, selector.toStdString()); }).message.empty())
            QSKIP("there is no such device");
        Draft draft{loadExperiment(
            sourcePath(concat("tests/data/traced/features", facts.experimentSuffix, ".toml")))};
        const auto sumsOf = [](int i) {
            std::vector<double> sums = {0};
            for (int j = 0; j < 3; ++j)
                sums.push_back(sums.back() + (j == 0 ? i * i : 2 * (i + j) * (i + j) + 2 * j));
            return sums;
        };
        const Trace trace = traceOn(rig->target, draft, WriterQuestion{"y[85]"});
        QCOMPARE(trace.error.value_or(Error()).message, "");
        QVERIFY(trace.verified && trace.skipped.empty());
        QCOMPARE(trace.item.id[0], 85U);
        QCOMPARE(assigned(trace, "sum"), Json(sumsOf(85)));
        QCOMPARE(assigned(trace, "j"), Json({0, 1, 2, 3}));
        QCOMPARE(assigned(trace, "w[2]"), Json({87 * 87}));
        QCOMPARE(assigned(trace, "b"), Json({2, 1, 7, 6, 5}));
        QCOMPARE(assigned(trace, "tile[1][5]"), Json({sumsOf(85).back()}));
        QCOMPARE(assigned(trace, "p[85].pos.z"), Json({84}));
        QCOMPARE(assigned(trace, "p[85].m[1]"), Json({1}));
        QCOMPARE(assigned(trace, "q").at(0)["m"], Json({0, 0}));
        QCOMPARE(assigned(trace, "r"), Json({"x + 3"}));
        QCOMPARE(assigned(trace, "y[85]"), Json({sumsOf(65).back() + 3}));
        QCOMPARE(trace.focus, trace.steps.size() - 1);
        const std::size_t inHeader = trace.stepsByLine.lower_bound({1, 0})->second.at(0);
        QCOMPARE(trace.functionOf(callStackAt(trace, inHeader).at(1)), "f");
        QCOMPARE(trace.functionOf(stepFrom(trace, inHeader, Stepping::Out, false)), "f");

        const Trace origin =
            traceOn(rig->target, draft, originOf(trace, loadOf(trace, "tile[0][1]")).value());
        QCOMPARE(origin.item.id[0], 65U);
        KS_CONTAINS(stepText(origin, origin.focus.value()), "tile[0][1] = ");
        const RunOptions options{.once = true};
        const GroupValues group =
            traceGroup(rig->target, draft, options, runExperiment(rig->target, draft, options, {}), trace,
                       loadOf(trace, "w[1]"), {});
        QCOMPARE(group.values.size(), 64U);
        for (std::size_t k = 0; k < 64; ++k)
            QCOMPARE(valueText(group.holder, group.values[k].value()), concat((65 + k) * (65 + k)));

        KS_CONTAINS(traceOn(rig->target, draft, WriterQuestion{"p[0].id"}).answer,
                    "work-items wrote p[0].id: ");
        KS_CONTAINS(traceOn(rig->target, draft, WriterQuestion{"p[1].id"}).answer,
                    "No work-item wrote p[1].id");
        KS_CONTAINS(traceOn(rig->target, draft, ItemQuestion{{256}}).error.value().message,
                    "run from 0 to 255");
        KS_CONTAINS(traceOn(rig->target, draft, WriterQuestion{"y[256]"}).error.value().message,
                    "run from 0 to 255");
        const Trace pixel = traceOn(rig->target, example(concat("blur", facts.experimentSuffix)),
                                    WriterQuestion{"blurred[3][5]"});
        QCOMPARE(pixel.item.id, (ItemId{5, 3, 0}));
        KS_CONTAINS(stepText(pixel, pixel.focus.value()), "blurred[3][5] = ");
        overrideArgument(draft.experiment, "y.count=255");
        KS_CONTAINS(traceOn(rig->target, draft, FailureQuestion()).answer,
                    "Work-item 255 writes y[255], which is out of bounds");
    }

    void anyPassOfALoopCanBeTraced()
    {
        const Draft draft =
            m_rig.draft("kernel void k(global const int* from, global int* to) { int i = get_global_id(0); "
                        "to[i] = from[i ^ 1] + i; }",
                        "[args]\nfrom = { count = 8 }\nto = { count = 8 }\n[[launch]]\nglobal = 4\noffset = "
                        "4\n[loop]\ncount = 4\nswap = ['from', 'to']");
        const Trace third = traceOf(draft, ItemQuestion{{5}, "", 2});
        QCOMPARE(assigned(third, "to[5]"), Json({5 + 4 + 5}));
        const Trace origin = traceOf(draft, originOf(third, loadOf(third, "from[4]")).value());
        QCOMPARE(origin.answer, "Work-item 4 in iteration 1 wrote from[4] at line 1.");
        QCOMPARE(traceOf(draft, WriterQuestion{"to[6]"}).item, (WorkItem{{6, 0, 0}, 0, 3}));
        QCOMPARE(traceOf(draft, WriterQuestion{"from[6]"}).item, (WorkItem{{6, 0, 0}, 0, 2}));
        KS_CONTAINS(traceOf(draft, ItemQuestion{{3}}).error.value().message, "run from 4 to 7");
        KS_CONTAINS(traceOf(draft, ItemQuestion{{4}, "", 4}).error.value().message, "from 0 to 3");
    }

    void aLongRecordKeepsItsStartAndItsEnd()
    {
        const Trace trace = traceOf(m_rig.draft("kernel void k(global int* y) {\nint sum = 0;\nfor (int k = "
                                                "0; k < 1000000; ++k)\nsum += k & 1;\ny[0] = sum;\n}",
                                                "args.y = { count = 1 }\n[[launch]]\nglobal = 1"),
                                    ItemQuestion());
        QVERIFY(trace.gap && trace.steps.size() > 1'000'000 && trace.steps.size() < 2'000'000);
        QCOMPARE(stepText(trace, 1), "sum = 0");
        QCOMPARE(stepText(trace, trace.steps.size() - 1), "y[0] = 500000");
    }

    void aCrashKeepsTheStepsBeforeIt()
    {
        const Trace trace = traceOf(m_rig.draft("kernel void k(global int* y) {\nlong far = get_global_id(0) "
                                                "== 2 ? 1L << 40 : 0;\ny[far] = 1;\n}",
                                                "args.y = { count = 1 }\n[[launch]]\nglobal = 4"),
                                    FailureQuestion());
        KS_CONTAINS(trace.answer, "Work-item 2 writes y[1099511627776]");
        QCOMPARE(assigned(trace, "far"), Json({1LL << 40}));
    }

    void aDifferenceFromThePlainRunIsReported()
    {
        const Trace trace = traceOf(
            m_rig.draft(
                "kernel void k(global int* y) {\n#ifdef KS_KERNEL\ny[0] = 1;\n#else\ny[0] = 2;\n#endif\n}",
                "args.y = { count = 1 }\n[[launch]]\nglobal = 1"),
            ItemQuestion());
        QVERIFY(!trace.verified);
        KS_CONTAINS(join(trace.notes, "\n"), "differs from the plain run's in 1 value of 'y'");
    }

    void macrosExpandAsTheCompilerExpandsThem()
    {
        const std::string definitions = "#define N 4\n#define CAT(a, b) a##b\n#define XCAT(a, b) CAT(a, "
                                        "b)\n#define S(x) #x\n#define CALL(f, ...) f(0, ##__VA_ARGS__)\n"
                                        "#define NEG -1\n#define ALIAS XCAT\n#if 0\n#define N 5\n#endif\n";
        const auto expanded = [&](const std::string& code) {
            const Program program =
                withMacrosExpanded({.files = {toBytes(definitions + code)}, .sources = {0}}, "");
            return join(splitWords(replaced(std::string(asText(program.files[0]).substr(definitions.size())),
                                            "\"", "`")),
                        " ");
        };
        QCOMPARE(expanded("XCAT(float, N) CAT(x, N) S(N + 1)"), "float4 xN `N + 1`");
        QCOMPARE(expanded("CALL(g) CALL(g, 1, N) -NEG ALIAS(a,\nN) CAT(, y)"),
                 "g (0 ) g (0, 1, 4 ) - -1 a4 y");
    }
};

QTEST_GUILESS_MAIN(TracingTest)
#include "tst_tracing.moc"
