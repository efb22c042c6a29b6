// Captures real OpenCL programs, and a CUDA program on the fake driver.
#include "engine/common/base/Text.h"
#include "engine/common/system/Glob.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

using namespace ks;
using namespace ks::test;

class CaptureTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Sandbox m_box;
    std::map<std::string, std::string> m_environment;
    Json m_document;
    Outcome m_outcome;

    static Words script(const std::string& name, const Words& arguments = {})
    {
        Words words = {capturable("python3"), sourcePath("tests/data/capture/" + name)};
        words.insert(words.end(), arguments.begin(), arguments.end());
        return words;
    }

    void capture(const std::string& folder, Words flags, const Words& program)
    {
        flags.insert(flags.begin(), {"capture", "--json", "-o", folder});
        flags.emplace_back("--");
        flags.insert(flags.end(), program.begin(), program.end());
        m_outcome = m_box.run(flags, m_environment);
        m_document = m_outcome.json();
    }

    Json entry(const std::string& kernel) const
    {
        for (const Json& one : m_document.at("captures")) {
            if (one.at("kernel") == kernel)
                return one;
        }
        throw std::runtime_error(concat("no ", kernel, " in ", m_outcome.out.substr(0, 2000), m_outcome.err));
    }

    Json resultOf(const std::string& experiment, const std::string& command = "run") const
    {
        return m_box
            .run(command == "run" ? Words{command, experiment, "--json", "--once"}
                                  : Words{command, experiment, "--json"},
                 m_environment)
            .json()
            .at("results")
            .at(0);
    }

    std::string outputAlone(Words program) const
    {
        program.insert(program.begin(), {"env", "-C", m_box.path()});
        return runProgram(program, 120).output;
    }

private slots:
    void init() { m_environment.clear(); }

    void everyKindOfOpenClArgumentReplays()
    {
        capture("all", {}, {"sh", "-c", "\"$0\" \"$1\"", capturable("python3"), script("features.py")[1]});
        QCOMPARE(m_outcome.exitCode, 0);
        QCOMPARE(m_outcome.err, outputAlone(script("features.py")));
        for (const char* kernel :
             {"with_struct", "sub_buffers", "overlapping", "same_twice", "reversed", "sampled", "counted"})
            QVERIFY2(entry(kernel)["verified"] == true && entry(kernel)["has_source"] == true,
                     jsonText(entry(kernel)).c_str());
        QCOMPARE(entry("counted")["launches"], Json(40));
        KS_CONTAINS(entry("gated")["reason"].get<std::string>(), "user event");
        QCOMPARE(m_document["timeline"].size(), 47U);
        QVERIFY(std::ranges::is_sorted(m_document["captures"], std::greater(),
                                       [](const Json& one) { return one["total_ns"].get<double>(); }));

        std::filesystem::rename(m_box.path("all"), m_box.path("moved here"));
        KS_CONTAINS(m_box.read("moved here/with_struct.toml"), "p = { scale = 0.5, taps = [1, -2, 3] }");
        KS_CONTAINS(m_box.read("moved here/overlapping.toml"), "b = { buffer = \"a\", offset = 1024 }");
        QCOMPARE(filesMatching(m_box.path("moved here/*-source")).size(), 1U);
        QCOMPARE(resultOf("moved here/with_struct.toml")["verified"], Json(true));
        m_box.write("moved here/with_struct.toml",
                    replaced(m_box.read("moved here/with_struct.toml"), "GAIN = 3", "GAIN = 4"));
        QCOMPARE(resultOf("moved here/with_struct.toml")["status"], Json("mismatch"));
        QCOMPARE(resultOf("moved here/reversed.toml", "check")["status"], Json("ok"));
    }

    void aLaunchIsChosenAndNothingIsOverwritten()
    {
        m_box.write("third/grow.toml", "mine");
        capture("third", {"--kernel", "gr?w", "--launch", "3"},
                script("simple.py", {"append", "save", "--json"}));
        QCOMPARE(entry("grow")["file"], Json("third/grow-2.toml"));
        QCOMPARE(m_box.read("third/grow.toml"), "mine");
        KS_CONTAINS(m_box.read("third/grow-2.toml"), "by = 3.0");
        QVERIFY(entry("append")["file"].is_null() && entry("append")["reason"].is_null());
    }

    void aBinaryReplaysAndTakesASource()
    {
        capture("binary", {}, script("simple.py"));
        QCOMPARE(m_outcome.exitCode, 2); // the name is the saved binary's
        capture("bare", {}, script("simple.py", {"load"}));
        QVERIFY2(entry("grow")["verified"] == true && entry("grow")["has_source"] == false,
                 m_outcome.out.c_str());
        m_box.write(
            "mine.cl",
            "kernel void grow(global float* values, float step) { values[get_global_id(0)] += step; }");
        capture("attached", {"--source", "mine.cl"}, script("simple.py", {"load"}));
        KS_CONTAINS(m_box.read("attached/grow.toml"), "step = 1.0");
    }

    void anOrderThatVariesIsNoMismatch()
    {
        capture("order", {"--kernel", "append"}, script("simple.py", {"append"}));
        QVERIFY2(entry("append")["file"].is_string(), m_outcome.out.c_str());
        QVERIFY(entry("append")["verified"] == true ||
                contains(jsonText(entry("append")["warnings"]), "'list' differs from run to run"));
    }

    void limitsAndCrashesKeepWhatIsComplete()
    {
        capture("small", {"--max-size", "1"}, script("simple.py", {"append"}));
        QCOMPARE(entry("grow")["verified"], Json(true));
        KS_CONTAINS(entry("append")["reason"].get<std::string>(), "size limit of 1 MiB");
        Words limited = script("simple.py", {"append"});
        limited.insert(limited.begin(), {"sh", "-c", "ulimit -f 12000; exec \"$@\"", "sh"});
        capture("full", {}, limited);
        QCOMPARE(m_outcome.exitCode, 0);
        KS_CONTAINS(entry("append")["reason"].get<std::string>(), "could not be written");

        capture("crashed", {}, script("simple.py", {"crash"}));
        QCOMPARE(m_outcome.exitCode, 1);
        QCOMPARE(m_document["exit_code"], Json(134));
        QVERIFY(entry("grow")["verified"] == true && entry("grow")["launches"] == 3 &&
                entry("grow")["total_ns"] > 0);
    }

    void anInterruptKeepsWhatIsComplete()
    {
        Words command = script("simple.py", {"wait"});
        command.insert(command.begin(), {buildPath("bin/kernelscope"), "capture", "--"});
        Process tool({.command = command, .folder = m_box.path()});
        QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(m_box.path("waiting")), 60'000);
        tool.terminate();
        QVERIFY(tool.waitForExit(50));
        QCOMPARE(resultOf("capture-simple/grow.toml")["verified"], Json(true));
        QVERIFY(filesMatching(m_box.path("capture-simple/.recording*")).empty());
    }

    void silenceIsExplained()
    {
        capture("none", {}, {"true"});
        KS_CONTAINS(m_outcome.err, "ocl-icd 2.3");
        QVERIFY(m_outcome.exitCode == 0 && !std::filesystem::exists(m_box.path("none")));
        capture("none", {}, {capturable("clinfo"), "-l"});
        KS_CONTAINS(m_outcome.err, "used OpenCL but launched no kernel");
        capture("none", {}, {"./absent"});
        KS_CONTAINS(m_outcome.err, "cannot start './absent'");
        const std::string driver = buildPath("tests/libfake_traced_cuda.so");
        m_environment = {{"KERNELSCOPE_CUDA", driver}, {"KERNELSCOPE_CUPTI", "/no/libcupti.so"}};
        capture(
            "none", {},
            {capturable("python3"), "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1]).cuInit(0)", driver});
        KS_CONTAINS(m_outcome.err, "without CUPTI");
    }

    void cudaKeepsItsSourceOrItsBinary()
    {
        const char* home = std::getenv("CUDA_HOME");
        const Words libraries = filesMatching(
            concat('{', home ? home : "/usr/local/cuda", ",/usr/local/cuda}/{lib,lib64}/libnvrtc.so.[0-9]*"));
        if (libraries.empty())
            QSKIP("needs NVRTC");
        const std::string driver = buildPath("tests/libfake_traced_cuda.so");
        m_environment = {{"KERNELSCOPE_CUDA", driver}, {"KERNELSCOPE_CUPTI", driver}};
        const auto program = [&](const Words& more) {
            Words words = script("driver.py", more);
            words.insert(words.begin() + 2, {driver, libraries[0]});
            words.insert(
                words.begin(),
                {"env", "LD_LIBRARY_PATH=" + std::filesystem::path(libraries[0]).parent_path().string()});
            return words;
        };
        const std::string alone = outputAlone(program({}));
        const auto check = [&](const std::string& folder, const Words& flags, const Words& arguments,
                               bool hasSource) {
            capture(folder, flags, program(arguments));
            QCOMPARE(m_outcome.err, alone);
            QCOMPARE(m_document["captures"].size(), 5U);
            for (const Json& one : m_document["captures"])
                QVERIFY2(one["verified"] == true && one["has_source"] == hasSource, jsonText(one).c_str());
            QVERIFY(entry("adds_apart")["launches"] == 5 && entry("adds_graph_second")["launches"] == 2);
        };
        check("nvrtc", {}, {}, true);
        KS_CONTAINS(m_box.read("nvrtc/adds_struct.toml"), "pair = { out = \"pair_out\", in = \"pair_in\" }");
        KS_CONTAINS(m_box.read("nvrtc/adds_struct.toml"), "bias = 1000");
        KS_CONTAINS(m_box.read("nvrtc/adds_overlapping.toml"), "in = { buffer = \"out\", offset = 3 }");
        check("cubin", {}, {"plain.cubin"}, false);
        check("lines", {}, {"lines.cubin"}, true);
    }

    void aCudaProgramOnARealCardReplays()
    {
        if (m_box.run({"devices", "--device", "cuda"}).exitCode != 0 || findProgram("nvcc").empty())
            QSKIP("needs an NVIDIA card and nvcc");
        const std::string program = m_box.path("features");
        QCOMPARE(runProgram({"nvcc", "-arch=native", "-lineinfo",
                             sourcePath("tests/data/capture/features.cu"), "-o", program},
                            120)
                     .exitCode,
                 0);
        capture("card", {}, {program});
        QCOMPARE(m_outcome.err, outputAlone({program}));
        QCOMPARE(m_document["captures"].size(), 11U);
        for (const Json& one : m_document["captures"])
            QVERIFY2(one["verified"] == true && one["has_source"] == true, jsonText(one).c_str());
    }
};

QTEST_GUILESS_MAIN(CaptureTest)
#include "tst_capture.moc"
