// Our use of the CUDA driver, and its faults, on a machine with no GPU: tests/fakes/cuda stands in for the
// driver, and NVRTC is real.
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

using namespace ks;
using namespace ks::test;

class CudaCallsTest : public QObject {
    Q_OBJECT

    std::optional<Rig> m_rig;

    Draft draft(const std::string& kernel, const std::string& out = "{ count = 8, expect = 'i' }") const
    {
        return m_rig->draft(
            concat("__global__ void ", kernel, "(int* out) { out[threadIdx.x] = threadIdx.x; }"),
            concat("args.out = ", out, "\n[[launch]]\nglobal = 8"));
    }

private slots:
    void initTestCase()
    {
        qputenv("KERNELSCOPE_CUDA", buildPath("tests/libfake_cuda.so").c_str());
        m_rig.emplace(Backend::Cuda);
        if (contains(messageOf(runExperiment(m_rig->target, draft("counts"), {.once = true}, {})),
                     "no NVRTC"))
            QSKIP("needs NVRTC");
    }

    void theEventsOverheadIsCalibratedAway()
    {
        const RunResult result = runExperiment(m_rig->target, draft("counts"), {.budget = 0.05}, {});
        QVERIFY2(isVerified(result), messageOf(result).c_str());
        KS_CONTAINS(result.method, "behind a gate kernel");
        // The fake's events add 3 µs. It has no graphs, so an empty kernel counts as the usual 0.86 µs of
        // them.
        QVERIFY2(std::abs(result.time.median - 10'860) < 50, concat(result.time.median).c_str());
        QVERIFY(std::abs(result.overheads.timer.value_or(0) - 2'140) < 50);
    }

    void aFaultIsNamedAndTheNextRunWorks_data()
    {
        QTest::addColumn<QString>("kernel");
        QTest::addColumn<QString>("out");
        QTest::addColumn<QString>("message");
        const char* eight = "{ count = 8 }";
        QTest::newRow("null") << "counts" << "'null'" << "null or wild pointer";
        QTest::newRow("guard") << "overruns" << eight << "1 element past the end of 'out'";
        QTest::newRow("assert") << "asserts" << eight << "thread: [7,0,0] Assertion `i < 7` failed";
        QTest::newRow("endless") << "spins" << eight << "s passed while running 'spins'";
        QTest::newRow("printf") << "floods" << eight << "s passed while running 'floods'";
        QTest::newRow("watchdog") << "outstays" << eight << "ended by the watchdog";
        QTest::newRow("crash") << "crashes" << eight << "aborted while running 'crashes'";
        QTest::newRow("memory") << "counts" << "{ count = 4000000 }"
                                << "out of device memory: there is no room for 'out'";
    }

    void aFaultIsNamedAndTheNextRunWorks()
    {
        QFETCH(QString, kernel);
        QFETCH(QString, out);
        QFETCH(QString, message);
        const RunResult result =
            runExperiment(m_rig->target, draft(kernel.toStdString(), out.toStdString()),
                          {.once = true, .timeout = message.contains("passed") ? 0.3 : 30}, {});
        KS_CONTAINS(messageOf(result), message.toStdString());
        QVERIFY(result.output.size() < (1 << 20) + 100);
        QVERIFY(isVerified(runExperiment(m_rig->target, draft("counts"), {.once = true}, {})));
    }

    void eachCardRunsTheFilesArguments_data()
    {
        QTest::addColumn<QString>("card");
        QTest::addColumn<QString>("target");
        QTest::newRow("Pascal") << "61" << "sm_61";
        QTest::newRow("Ampere") << "86" << "sm_86";
        QTest::newRow("Ada") << "89" << "sm_89";
        QTest::newRow("Hopper") << "90" << "sm_90";
        QTest::newRow("Blackwell") << "120" << "compute_90";
    }

    void eachCardRunsTheFilesArguments()
    {
        QFETCH(QString, card);
        QFETCH(QString, target);
        const std::string old = buildPath("nvrtc-12.6/lib/libnvrtc.so.12");
        if (!std::filesystem::exists(old))
            QSKIP("needs NVRTC 12.6");
        const Sandbox box;
        box.write("k.cu", "__global__ void counts(int* out) { out[threadIdx.x] = threadIdx.x; }");
        box.write("k.toml",
                  "source = 'k.cu'\nargs.out = { count = 8, expect = 'i' }\n[[launch]]\nglobal = 8");
        std::map<std::string, std::string> machine = {{"FAKE_CUDA_CARD", card.toStdString()},
                                                      {"KERNELSCOPE_NVRTC", old}};
        KS_CONTAINS(box.run({"inspect", "k.toml"}, machine).out, "NVRTC 12.6 for " + target.toStdString());
        const auto verdict = [&] {
            return box.run({"run", "k.toml", "--once", "--json"}, machine).json()["results"][0]["verified"];
        };
        QCOMPARE(verdict(), Json(true));
        // With the current NVRTC beside it, which no longer knows Pascal.
        machine.erase("KERNELSCOPE_NVRTC");
        machine["CONDA_PREFIX"] = buildPath("nvrtc-12.6");
        QCOMPARE(verdict(), Json(true));
    }

    void typesMayDependOnDeviceFunctions()
    {
        for (const char* mark : {"constexpr", "FIXED"}) {
            const RunResult result = m_rig->runOnce(
                concat("#define FIXED constexpr\n__device__ ", mark, " int taps() { return 3; }\n",
                       "__device__ int helper() { return 1; }\nstruct P { int a[taps()]; };\n"
                       "__global__ void counts(int* out, P p) { *out = helper() + p.a[2]; }"),
                "[args]\nout = { count = 8, expect = 'i' }\np = { a = [1, 2, 3] }\n[[launch]]\nglobal = 8");
            QVERIFY2(isVerified(result), messageOf(result).c_str());
        }
    }
};

QTEST_GUILESS_MAIN(CudaCallsTest)
#include "tst_cudacalls.moc"
