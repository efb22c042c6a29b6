// The flags, files, exit codes and JSON of run, inspect, tune and compare.
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "tests/support/Sandbox.h"

#include <QProcess>

#include <csignal>

using namespace ks;
using namespace ks::test;

class RunCommandsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    /// Runs with --json, and gives the document if the exit code is as wanted.
    Json json(const std::string& command, int exitCode = 0,
              const std::map<std::string, std::string>& environment = {}) const
    {
        const Outcome outcome = m_box.run(splitWords(command + " --json"), environment);
        if (outcome.exitCode != exitCode)
            QTest::qFail(concat(command, " gave ", outcome.exitCode, ": ", outcome.err).c_str(), __FILE__,
                         __LINE__);
        return outcome.json();
    }

private slots:
    void initTestCase()
    {
        m_box.write("twice.cl", "kernel void twice(int n, global const float* x, global float* y) { "
                                "y[get_global_id(0)] = 2 * x[get_global_id(0)]; }");
        // MODE 1 is slow, 2 is wrong, 3 does not build, 4 crashes and 5 never ends.
        m_box.write("modes.cl",
                    "kernel void k(global int* out, global int* none) {\n#if MODE == 3\nbroken\n#endif\n"
                    "for (volatile long n = 0; MODE == 5 || n < (MODE == 1 ? 9000000 : 9000); ++n) {}\n(MODE "
                    "== 4 ? none : out)[0] = MODE == 2 ? 0 : 7; }");
        m_box.write("modes.toml",
                    "source = 'modes.cl'\r\nwhere = 'MODE < 6'\r\n[defines]\r\nMODE = [1, 2, 3, 4, 5, 0, 6] "
                    "# kept\r\n[args]\r\nnone = 'null'\r\nout = { count = 1, expect = 7 }\r\n");
    }

    void aBareKernelIsGuessedAndSaysSo()
    {
        Json result = json("run twice.cl --once --set y.expect=2*x[i]")["results"][0];
        QCOMPARE(result["guessed"]["n"], Json(1 << 20));
        QCOMPARE(result["buffers"]["y"]["checked"], Json(1 << 20));
        QCOMPARE(result["launches"][0]["time"]["samples"], Json(1));
    }

    void theCostOfAnEmptyLaunchStandsBesideTheTime()
    {
        const Json result = json("run twice.cl --set n=4 --sample-time 0.05")["results"][0];
        QVERIFY(result["overheads"]["empty_launch_ns"].get<double>() > 0);
        QCOMPARE(result["overheads"]["timer_ns"], Json(0));
        QCOMPARE(result["time"]["raw_median_ns"], result["time"]["median_ns"]);
        KS_CONTAINS(m_box.run(splitWords("run twice.cl --set n=4 --sample-time 0.05")).out,
                    "an empty kernel reads");
    }

    void aFindingUnderGuessedArgumentsSaysSo()
    {
        if (findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind");
        m_box.write("race.cl",
                    "kernel void k(global int* y) { y[get_global_id(0) / 2] = get_global_id(0); }");
        KS_CONTAINS(json("check race.cl --global 8", 1)["results"][0]["error"]["message"].get<std::string>(),
                    "the guess may be the cause");
    }

    void anOutputOfOneValueGetsAWarning()
    {
        m_box.write("cut.cl", "kernel void k(int n, float limit, global const float* x, global float* y) { "
                              "int i = get_global_id(0); if (i < n) y[i] = x[i] < limit ? 7 : x[i]; }");
        const auto warnings = [&](const std::string& limit) {
            return jsonText(
                json("run cut.cl --once --set n=4096 --set limit=" + limit)["results"][0]["warnings"], -1);
        };
        KS_CONTAINS(warnings("2"), "'y' has one value in nearly all elements");
        QCOMPARE(warnings("0.5"), std::string("[]"));
    }

    void aMismatchIsCountedAndListed()
    {
        Json y = json("run twice.cl --once --set n=4 --set x.fill=i --set y.expect=[0,2,5,6] --print y",
                      1)["results"][0]["buffers"]["y"];
        QCOMPARE(y["values"], Json::parse("[0, 2, 4, 6]"));
        QCOMPARE(y["first_mismatches"], Json::parse(R"([{"index": 2, "actual": 4, "expected": 5}])"));
        QCOMPARE(y["worst_error"]["relative"], Json(0.2));
    }

    void dataGoesOutAndComesBack()
    {
        m_box.write("in put.csv", "\xef\xbb\xbfvalue\r\n0.5\r\n1.5\r\n");
        json("run twice.cl --once --set 'x.file=in put.csv' --save y=y.npy --save y=y.bin");
        QCOMPARE(
            json("run twice.cl --once --set x.file=y.npy --print y")["results"][0]["buffers"]["y"]["values"],
            Json::parse("[2, 6]"));
        QCOMPARE(
            json("run twice.cl --once --set x=[0.5,1.5] --set y.expect_file=y.bin")["results"][0]["verified"],
            Json(true));
        m_box.write("year.csv", "2024\n\n0.5\n1.5\n");
        KS_CONTAINS(jsonText(json("run twice.cl --once --set x.file=year.csv")["results"][0]["warnings"]),
                    "year.csv:1: this row was read as data");
        const std::string blur = resourceDir() + "/examples/blur.toml";
        json("run " + blur + " --once --set picture.shape=[16,24] --save blurred=b.png");
        QCOMPARE(
            json("run " + blur +
                 " --once --set picture=\"{file='b.png'}\"")["results"][0]["buffers"]["blurred"]["shape"],
            Json::parse("[16, 24]"));
    }

    void includesAndMacrosReachTheCompiler()
    {
        m_box.write("my headers/é.h", "\n#define VALUE (BASE)\n#ifdef BAD\nnonsense here;\n#endif");
        m_box.write("inc.cl", "#include <é.h>\nkernel void k(global int* out) { *out = VALUE; }");
        const std::string command =
            "run inc.cl -I 'my headers' -D 'BASE=40 + 2' --global 1 --once --print out";
        QCOMPARE(json(command)["results"][0]["buffers"]["out"]["values"], Json::parse("[42]"));
        Json error = json(command + " -DBAD", 1)["results"][0]["diagnostics"][0];
        QCOMPARE(error["file"], Json("my headers/é.h"));
        QCOMPARE(error["line"], Json(4));
    }

    void wrongUsageHasItsCode()
    {
        const auto message = [&](const std::string& command, int code) {
            return json(command, code)["error"]["message"].get<std::string>();
        };
        KS_CONTAINS(message("run twice.cl --set n=1e10", 2), "does not fit the type int");
        KS_CONTAINS(message("run twice.cl --set y.expcet=1", 2), "did you mean 'expect'");
        KS_CONTAINS(message("run twice.cl --set count=1", 2), "no kernel takes 'count'");
        KS_CONTAINS(message("run twice.cl --kernel twise", 2), "did you mean 'twice'");
        KS_CONTAINS(message("run twice.cl --set n=4 --print z", 2), "'z'");
        KS_CONTAINS(message("run absent.cl", 2), "absent.cl");
        m_box.write("picky.toml", "source = 'twice.cl'\nrequires = 'memory>=900000GiB'");
        KS_CONTAINS(message("run picky.toml", 3), "memory");
    }

    void aSecondDeviceGivesWhatIsExpected()
    {
        if (findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind");
        m_box.write("icd/pocl.icd", "libpocl.so.2");
        m_box.write("icd/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
        const std::map<std::string, std::string> both = {{"OCL_ICD_VENDORS", m_box.path("icd")}};
        QCOMPARE(json("run twice.cl --once --set n=64 --against oclgrind", 0,
                      both)["results"][0]["buffers"]["y"]["checked"],
                 Json(64));
        m_box.write("units.cl", "kernel void k(int size, global int* out) { *out = size; }\n");
        json("run units.cl --once --set out.count=1 --global 1 --set size=local_memory --against oclgrind", 1,
             both);
    }

    void sweepsAreWrittenAndCompared()
    {
        m_box.write("sweep.toml", "source = 'twice.cl'\n[sweep]\nn = ['1 << 4', 32]");
        Json document = json("run sweep.toml --sample-time 0.02 --cold -o old.json");
        QCOMPARE(document["results"][0]["config"], Json::parse(R"({"n": 16})"));
        QCOMPARE(document["results"][1]["cache"], Json("cold"));
        json("compare old.json old.json --fail-slower 5%");
        Json& time = document["results"][1]["launches"][0]["time"];
        time["median_ns"] = 1e9;
        time["ci95_ns"] = {1e9, 1e9};
        m_box.write("new.json", jsonText(document));
        QCOMPARE(json("compare old.json new.json --fail-slower 5%", 1)["comparisons"][1]["too_slow"],
                 Json(true));
        json("compare new.json old.json --fail-slower 5%");
        json("run sweep.toml --save y=y.npy", 2);
        json("run sweep.toml --sample-time 0.02 -o page.html");
        KS_CONTAINS(m_box.read("page.html"), "<svg");
    }

    void inspectTellsLayoutsAndCode()
    {
        for (const char* file : {"powers.cl", "powers.cu"}) {
            const Outcome outcome =
                m_box.run({"inspect", concat(resourceDir(), "/examples/", file), "--asm", "--json"});
            if (contains(outcome.err, "no NVRTC"))
                QSKIP("needs NVRTC");
            Json document = outcome.json();
            QCOMPARE(document["kernels"][0]["args"][0]["size"], Json(40));
            QCOMPARE(document["kernels"][0]["args"][0]["fields"][1],
                     Json::parse(R"({"name": "sqrt_x", "type": "double", "offset": 8})"));
            KS_CONTAINS(jsonText(document["code"]),
                        contains(file, ".cu") ? "// powers.cu:9" : "computePowers");
        }
    }

    void tuningSkipsWhatFailsAndAppliesTheWinner()
    {
        std::map<int, std::string> statuses;
        Json document = json("tune modes.toml --timeout 2 --sample-time 0.1 --apply --restart");
        for (Json& result : document["results"])
            statuses[result["config"]["MODE"].get<int>()] =
                result["status"].get<std::string>() + (result["best"] == true ? "*" : "");
        QVERIFY(
            statuses ==
            (std::map<int, std::string>{
                {0, "ok*"}, {1, "ok"}, {2, "mismatch"}, {3, "build-error"}, {4, "fault"}, {5, "timeout"}}));
        KS_CONTAINS(m_box.read("modes.toml"), "MODE = [0, 1, 2, 3, 4, 5, 6] # kept\r\n");
        json("tune modes.toml -D MODE=2", 1);
    }

    void controlCEndsACommandWithItsDocument()
    {
        QProcess process;
        process.setWorkingDirectory(QString::fromStdString(m_box.path()));
        process.start(QString::fromStdString(buildPath("bin/kernelscope")),
                      {"run", "modes.toml", "-DMODE=5", "--json", "--timeout", "100"});
        QTest::qWait(3000);
        kill(static_cast<int>(process.processId()), SIGINT);
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), 130);
        QCOMPARE(parseJson(process.readAllStandardOutput().toStdString(), "stdout")["error"]["message"],
                 Json("stopped"));
    }
};

QTEST_GUILESS_MAIN(RunCommandsTest)
#include "tst_runcommands.moc"
