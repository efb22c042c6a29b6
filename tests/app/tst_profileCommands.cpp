// The output and the exit codes of profile and trace, of inspect for an absent card, and of tune with no
// tunables.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

class ProfileCommandsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    Outcome run(const std::string& command) const { return m_box.run(splitWords(command)); }

private slots:
    void initTestCase()
    {
        m_box.write(
            "k.cl",
            "kernel void k(int n, global const float* x, global float* y)\n{\n    int i = get_global_id(0);\n"
            "    float v = x[8 * i];\n    y[i] = i == 21 ? 0 : 2 * v;\n}\n");
        m_box.write("k.toml", "source = 'k.cl'\n[args]\nn = 4096\nx = { count = '8 * n', fill = 'i' }\ny = { "
                              "count = 'n' }\n[[launch]]\ngrid = 'n / 128'\nblock = 128\n");
    }

    void profileGivesLinesFindingsAndAPage()
    {
        const Outcome outcome = run("profile k.toml --once --json -o page.html --via env");
        QCOMPARE(outcome.exitCode, 0);
        Json profile = outcome.json()["results"][0]["profile"];
        QCOMPARE(profile["lines"][1]["sectors"], Json(4096));
        QCOMPARE(profile["lines"][1]["ideal_sectors"], Json(512));
        QCOMPARE(profile["flops"], Json(4095));
        QCOMPARE(profile["findings"][0]["kind"], Json("uncoalesced"));
        QCOMPARE(profile["findings"][0]["file"], Json("k.cl"));
        KS_CONTAINS(m_box.read("page.html"), "Load from x: 32 sectors for each warp, where 4 would do");
        KS_CONTAINS(run("profile k.toml --once").out, "k.cl:4: the load from 'x' touches 8× the sectors");
    }

    void withoutCountersOneLineSaysHowToGetThem()
    {
        if (run("devices --device cuda").exitCode != 0)
            QSKIP("needs a CUDA device");
        for (const auto& [library, advice] :
             {std::pair(m_box.path("absent.so"), "install the CUDA toolkit"),
              {buildPath("tests/libfake_cupti.so"), "NVreg_RestrictProfilingToAdminUsers=0"}}) {
            const Outcome outcome =
                m_box.run({"profile", sourcePath("resources/examples/saxpy-cuda.toml"), "--once", "--json"},
                          {{"KERNELSCOPE_CUPTI", library}});
            QCOMPARE(outcome.exitCode, 0);
            Json profile = outcome.json()["results"][0]["profile"];
            QCOMPARE(profile["flops"], Json(2 << 20));
            QCOMPARE(profile["notes"].size(), 1U);
            KS_CONTAINS(profile["notes"][0].get<std::string>(), advice);
        }
    }

    void traceListsTheWriterOfTheFirstWrongValue()
    {
        const Outcome outcome = run("trace k.toml --set y.expect=16*i");
        QCOMPARE(outcome.exitCode, 1);
        KS_CONTAINS(outcome.out, "│ v = 168  ← x[168] = 168\n▶ k.cl:5");
        KS_CONTAINS(outcome.out, "y[21] is 0 and should be 336. Work-item 21 wrote y[21] at line 5.");
        Json trace = run("trace k.toml --item 3 --json --via env").json()["results"][0]["trace"];
        QCOMPARE(trace["item"], Json({3, 0, 0}));
        QCOMPARE(trace["steps"][2]["values"], Json({{"v", 24}}));
        QCOMPARE(trace["steps"][2]["loads"][0]["index"], Json(24));
    }

    void badQuestionsAreRefused()
    {
        for (const auto& [flags, message] : {std::pair("--item 4096", "from 0 to 4095"),
                                             {"--item -1", "from 0 to 4095"},
                                             {"--item 1,1", "from 0 to 4095"},
                                             {"--item x", "whole numbers"},
                                             {"--writes y", "names no element"},
                                             {"--writes z[0]", "no buffer 'z'"},
                                             {"--writes y[0].a", "no field 'a'"},
                                             {"--item 0 --launch 2", "choose among 1 (k)"},
                                             {"", "no value is known to be wrong"}}) {
            const Outcome outcome = run(concat("trace k.toml ", flags));
            KS_CONTAINS(outcome.err, message);
            QCOMPARE(outcome.exitCode, 2);
            QCOMPARE(outcome.out, "");
        }
    }

    void inspectCompilesForAnAmdGpu()
    {
        const Outcome outcome = run("inspect k.cl --arch gfx1100 --asm --json");
        if (contains(outcome.err + outcome.out, "rocm-device-libs"))
            QSKIP("rocm-device-libs is not installed");
        Json document = outcome.json();
        QCOMPARE(document["arch"], Json("gfx1100"));
        QCOMPARE(document["kernels"][0]["args"][1]["name"], Json("x"));
        QVERIFY(document["kernels"][0]["resources"]["registers"] > 0);
        QCOMPARE(document["kernels"][0]["occupancy"].back()["occupancy"], Json(1));
        KS_CONTAINS(document["code"]["Assembly"].get<std::string>(), "// k.cl:4\n");
        KS_CONTAINS(run("inspect k.cl --arch gfx9999").err, "does not know the architecture");
        KS_CONTAINS(run("inspect k.cl --arch sm_86").err, "name one of AMD's");
    }

    void tuneSearchesTheGroupSize()
    {
        const Outcome outcome = run("tune k.toml --set n=256 --sample-time 0.02 --apply -o tuned.json");
        QCOMPARE(outcome.exitCode, 0);
        KS_CONTAINS(outcome.out, "local_x=128, which a run uses now.");
        std::set<int> tried;
        int winner = 0;
        for (Json result : parseJson(m_box.read("tuned.json"), "").value("results", Json())) {
            tried.insert(result["launches"][0]["local"][0].get<int>());
            winner = result["best"] == true ? result["launches"][0]["local"][0].get<int>() : winner;
        }
        QCOMPARE(join(tried, " "), "32 64 128 256");
        Json launch = run("run k.toml --once --json").json()["results"][0]["launches"][0];
        QCOMPARE(launch["local"], Json({winner}));
        QCOMPARE(launch["global"], Json({4096}));
    }
};

QTEST_GUILESS_MAIN(ProfileCommandsTest)
#include "tst_profileCommands.moc"
