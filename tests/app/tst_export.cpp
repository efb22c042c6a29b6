// Exported programs are built and run, and must verify.
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"

#include <QDir>

#include <filesystem>
#include <future>

using namespace ks;
using namespace ks::test;

class ExportTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    Outcome exported(const std::string& experiment, const std::string& name,
                     const std::string& device = "portable") const
    {
        return m_box.run({"export", experiment, "-o", name, "--device", device});
    }

    ProgramOutcome execute(const std::string& name) const
    {
        const std::string path = m_box.path(name);
        if (name.ends_with(".py"))
            return runProgram({systemPython, path}, 120);
        const ProgramOutcome built =
            name.ends_with(".cu")
                ? runProgram({"nvcc", "-arch=native", path, "-o", path + ".out"}, 120)
                : runProgram({"c++", "-std=c++17", "-Wall", "-Werror", path, "-lOpenCL", "-o", path + ".out"},
                             120);
        return built.exitCode == 0 ? runProgram({path + ".out"}, 120) : ProgramOutcome{-1, "", built.errors};
    }

    /// Gives what went wrong.
    std::string faultOf(const std::string& experiment, const std::string& name,
                        const std::string& device = "portable") const
    {
        if (const Outcome outcome = exported(experiment, name, device); outcome.exitCode != 0)
            return concat(name, ": ", outcome.err);
        const ProgramOutcome run = execute(name);
        return run.exitCode == 0 && run.output.starts_with("verified: ")
                   ? ""
                   : concat(name, ": ", run.output, run.errors);
    }

    static void addExamples(bool forCuda)
    {
        QTest::addColumn<std::string>("name");
        for (const QString& name : QDir(sourcePath("resources/examples").c_str()).entryList({"*.toml"})) {
            if (name.contains("-cuda") == forCuda)
                QTest::newRow(qPrintable(name)) << name.chopped(5).toStdString();
        }
    }

private slots:
    void openClExamplesVerify_data() { addExamples(false); }

    void openClExamplesVerify()
    {
        QFETCH(std::string, name);
        const std::string experiment = sourcePath("resources/examples/" + name + ".toml");
        // C++ takes seconds to compile, and these have between them all that the examples use.
        const bool inCpp =
            contains("bfs blur powers reduction stencil", name) || qgetenv("KERNELSCOPE_EXPORTS") == "all";
        auto native =
            std::async(std::launch::async, [&] { return inCpp ? faultOf(experiment, name + ".cpp") : ""; });
        QCOMPARE(faultOf(experiment, name + ".py"), "");
        QCOMPARE(native.get(), "");
    }

    void cudaExamplesVerify_data() { addExamples(true); }

    void cudaExamplesVerify()
    {
        static const bool hasCard = m_box.run({"devices", "--device", "cuda"}).exitCode == 0;
        if (!hasCard || findProgram("nvcc").empty())
            QSKIP("needs an NVIDIA card and nvcc");
        QFETCH(std::string, name);
        QCOMPARE(faultOf(sourcePath("resources/examples/" + name + ".toml"), name + ".cu", "cuda"), "");
    }

    void cudaIsExportedWithNoCard()
    {
        const std::string experiment = sourcePath("resources/examples/stencil-cuda.toml");
        const Outcome outcome =
            m_box.run({"export", experiment, "-o", "heat.py", "--json"}, {{"KERNELSCOPE_CUDA", "none"}});
        if (contains(outcome.err, "NVRTC"))
            QSKIP("needs NVRTC");
        QCOMPARE(outcome.json()["verifies"], Json(true));
        KS_CONTAINS(m_box.read("heat.py"), "heat, next = next, heat");
        QCOMPARE(runProgram({systemPython, "-m", "py_compile", m_box.path("heat.py")}, 60).errors, "");
    }

    void awkwardArgumentsWorkAndAWrongKernelFails()
    {
        m_box.write("inc/p.h",
                    "#pragma once\ntypedef struct { char c; float gain; } P; // \"\"\" )kernel\"\n");
        m_box.write("odd.cl", "#include \"inc/p.h\"\n#include \"inc/p.h\"\n"
                              "kernel void k(global const float* in, global const float* tail, global half* "
                              "lambda, P p, int2 v, long queue, global int* none)\n"
                              "{ int i = get_global_id(0); vstore_half(p.gain * in[i] + tail[i] + v.y + "
                              "queue + STEP, i, lambda); }\n");
        m_box.write(
            "odd.toml",
            "source = 'odd.cl'\n[defines]\nSTEP = [3, 5]\n[args]\nn = 50\nin = { count = 256, fill = 'i' }\n"
            "tail = { buffer = 'in', offset = 64 }\np = { gain = 0.5 }\nv = [1, -2]\nqueue = 'n / 7'\nnone = "
            "'null'\n"
            "lambda = { count = 64, expect = '1.5 * i + 72' }\n[[launch]]\nglobal = 'round_up(n, 32)'\nlocal "
            "= 32\n");
        for (const std::string name : {"odd.py", "odd.cpp"}) {
            QCOMPARE(faultOf("odd.toml", name), "");
            const std::string text = m_box.read(name);
            KS_CONTAINS(text, "(n + 31) /");
            m_box.write(name, replaced(text, "#define STEP 3", "#define STEP 6"));
            const ProgramOutcome wrong = execute(name);
            QCOMPARE(wrong.exitCode, 1);
            KS_CONTAINS(wrong.output, "is 75");
        }
    }

    void whatCannotBeExportedWritesNothing()
    {
        const std::string saxpy = sourcePath("resources/examples/saxpy.toml");
        KS_CONTAINS(exported(saxpy, "no.cu").err, ".py (PyOpenCL) or .cpp");
        const Outcome wrong = m_box.run({"export", saxpy, "-o", "no.py", "--set", "y.expect=1"});
        QCOMPARE(wrong.exitCode, 1);
        KS_CONTAINS(wrong.err, "wrong results");
        QVERIFY(!std::filesystem::exists(m_box.path("no.py")) &&
                !std::filesystem::exists(m_box.path("no-py-data")));
        m_box.write("ref.py", "def inputs(): return {}");
        m_box.write("own.toml", concat("python = 'ref.py'\nsource = '",
                                       sourcePath("resources/examples/saxpy.cl"), "'\n[args]\nn = 8"));
        KS_CONTAINS(exported("own.toml", "ref.py").err, "part of the experiment");
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "tst_export.moc"
