// Broken kernels and a broken link each end in a message, and the next run works.
#include "engine/Machine.h"
#include "engine/core/Clock.h"
#include "engine/core/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

using namespace ks;
using namespace ks::test;

namespace {

/// All that descend from the process.
std::vector<int> descendants(int id)
{
    std::vector<int> found;
    std::error_code gone;
    for (const auto& task : std::filesystem::directory_iterator(concat("/proc/", id, "/task"), gone)) {
        std::ifstream children(task.path() / "children");
        for (int child = 0; children >> child;) {
            found.push_back(child);
            std::ranges::copy(descendants(child), std::back_inserter(found));
        }
    }
    return found;
}

bool isAlive(int id)
{
    std::string line;
    return std::getline(std::ifstream(concat("/proc/", id, "/stat")), line) && !contains(line, ") Z ");
}

/// The same kernel for either back end: `out` has 8 ints, `none` is null, and `i` counts 8 work-items.
std::string kernelWith(const Rig& rig, const std::string& body)
{
    if (rig.target.device.address.backend() == Backend::Cuda)
        return "__global__ void k(int* out, int* none) { int i = threadIdx.x;\n" + body + "\n}";
    return "kernel void k(global int* out, global int* none) { int i = get_global_id(0);\n" + body + "\n}";
}

/// It never ends on a CPU. A GPU is shared, so there it ends by itself after some seconds.
std::string endless(const Rig& rig)
{
    const bool gpu = rig.target.device.type == DeviceType::Gpu;
    return kernelWith(rig, concat("volatile long n = 0; while (n ", gpu ? "< 3000000000" : ">= 0",
                                  ") n = n + 1; out[i] = n;"));
}

constexpr const char* settings = "[args]\nnone = 'null'\nout = { count = 8, expect = 'i' }";

} // namespace

class FaultsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Rig> m_rig;

    RunResult run(const std::string& body) const
    {
        return m_rig->runOnce(kernelWith(*m_rig, body), settings);
    }

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("cuda");
        QTest::newRow("OpenCL") << false;
        QTest::newRow("CUDA") << true;
    }

    void init()
    {
        QFETCH_GLOBAL(bool, cuda);
        const Backend backend = cuda ? Backend::Cuda : Backend::OpenCl;
        if (m_rig && m_rig->target.device.address.backend() == backend)
            return;
        m_rig.reset();
        if (const Error error = errorOf([&] { m_rig = std::make_unique<Rig>(backend); });
            cuda && error.cause == Cause::NoDevice)
            QSKIP("needs a CUDA device");
        QVERIFY(m_rig);
    }

    void cleanup()
    {
        if (!m_rig)
            return;
        const RunResult next = run("out[i] = i;");
        QVERIFY2(isVerified(next), messageOf(next).c_str());
    }

    void syntaxErrorHasItsPlace()
    {
        const RunResult result = run("out[i] = nothing;");
        QCOMPARE(result.status, RunStatus::BuildError);
        QCOMPARE(result.error->place.line, 2);
        QCOMPARE(result.error->place.column, 10);
        KS_CONTAINS(messageOf(result), "nothing");
    }

    void nullWriteIsAFault()
    {
        const RunResult result = run("none[i] = i;");
        QCOMPARE(result.status, RunStatus::Fault);
        KS_CONTAINS(messageOf(result), "null or wild pointer");
    }

    void guardsNameTheBufferAndTheDistance()
    {
        KS_CONTAINS(messageOf(run("out[i + 3] = i;")),
                    "up to 3 elements past the end of 'out': indices 8 to 10 of 8");
        KS_CONTAINS(messageOf(run("out[i - 1] = i;")), "1 element before the start of 'out'");
    }

    void endlessKernelTimesOut()
    {
        const RunResult result = m_rig->runOnce(endless(*m_rig), settings, 0.3);
        QCOMPARE(result.status, RunStatus::Timeout);
        KS_CONTAINS(messageOf(result), "0.3 s passed while running 'k'");
    }

    void stopEndsAnEndlessKernel()
    {
        std::stop_source stop;
        std::future<void> later;
        const auto onPhase = [&](const std::string& phase) {
            if (phase == "running")
                later = std::async([&] { QTest::qSleep(500), stop.request_stop(); });
        };
        const RunResult result = runExperiment(m_rig->target, m_rig->draft(endless(*m_rig), settings),
                                               {.timeout = 500}, stop.get_token(), {onPhase});
        QCOMPARE(result.status, RunStatus::Cancelled);
    }

    void failedAssertionHasItsLine()
    {
        if (m_rig->target.device.address.backend() != Backend::Cuda)
            QSKIP("OpenCL C has no assert");
        const RunResult result = run("assert(i < 7);");
        KS_CONTAINS(messageOf(result), "i < 7");
        QCOMPARE(result.diagnostics.back().place.line, 2);
    }

    void printfIsKeptOnceAndCapped()
    {
        const Draft draft =
            m_rig->draft(kernelWith(*m_rig, R"(out[i] = i; if (i == 3) printf("at %d\n", i);)"), settings);
        const RunResult timed = runExperiment(m_rig->target, draft, {.budget = 0.02}, {});
        QCOMPARE(timed.output, std::string("at 3\n"));
        QVERIFY(timed.time.samples.size() > 1);
        const RunResult flood =
            run(R"(for (int n = 0; n < 9000; ++n) printf("%d of many long lines\n", n); out[i] = i;)");
        QVERIFY(flood.output.size() > 1000 && flood.output.size() < (1 << 20) + 100);
    }

    void doubtfulOutputsAreMentioned()
    {
        KS_CONTAINS(join(run("").warnings, "\n"), "'out' was never written");
        const std::string source =
            replaced(kernelWith(*m_rig, "out[i] = sqrt(i - 2.0f);"), "int* out", "float* out");
        KS_CONTAINS(join(m_rig->runOnce(source, settings).warnings, "\n"), "'out' holds 2 NaN");
    }

    void tooLargeABufferIsRefused()
    {
        const RunResult result =
            m_rig->runOnce(kernelWith(*m_rig, ""), "[args]\nnone = 'null'\nout = { count = '1 << 40' }");
        QCOMPARE(result.status, RunStatus::Refused);
        KS_CONTAINS(messageOf(result), "4 TiB");
    }

    void killedWorkerTakesItsChildrenAlong()
    {
        QVERIFY(isVerified(run("out[i] = i;")));
        const int worker = m_rig->target.machine->processId();
        std::vector<int> children;
        const auto onPhase = [&](const std::string& phase) {
            if (phase != "running")
                return;
            QTest::qSleep(300);
            children = descendants(worker);
            kill(worker, SIGKILL);
        };
        const RunResult result =
            runExperiment(m_rig->target, m_rig->draft(endless(*m_rig), settings), {}, {}, {onPhase});
        QCOMPARE(result.status, RunStatus::DriverError);
        KS_CONTAINS(messageOf(result), "the worker was killed");
        QVERIFY(!children.empty());
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(children, isAlive), 20'000);
    }

    void aSlowPipeWithABannerCarriesARun()
    {
        const Sandbox box;
        // dd passes on one byte at a time, so every frame arrives in pieces.
        const std::string launcher =
            "sh " +
            box.write("slow", "echo Welcome; sleep 0.2; dd bs=1 status=none | \"$@\" | dd bs=1 status=none");
        const Rig slow(m_rig->target.device.address.backend(), {}, launcher);
        const RunResult result = slow.runOnce(kernelWith(slow, "out[i] = i;"), settings);
        QVERIFY2(isVerified(result), messageOf(result).c_str());
        QCOMPARE(result.machine, launcher);
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "tst_faults.moc"
