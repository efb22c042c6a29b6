// Broken kernels and a broken link each end in a message, and the next run works.
#include "engine/client/jobs/check/Check.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/HostMemory.h"
#include "engine/common/system/SharedMemory.h"
#include "tests/support/FaultyKernels.h"
#include "tests/support/Processes.h"
#include "tests/support/Sandbox.h"

#include <csignal>

#include <sys/stat.h>
#include <unistd.h>

using namespace ks;
using namespace ks::test;

class FaultsTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Rig> m_rig;

    RunResult run(const std::string& body) const
    {
        return m_rig->runOnce(kernelWith(*m_rig, body), eightInts);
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
        const RunResult result = m_rig->runOnce(endless(*m_rig), eightInts, 0.3);
        QCOMPARE(result.status, RunStatus::Timeout);
        KS_CONTAINS(messageOf(result), "0.3 s passed while running 'k'");
    }

    void stopEndsAnEndlessKernel()
    {
        const Draft draft = m_rig->draft(endless(*m_rig), eightInts);
        QCOMPARE(runAndStop(*m_rig, draft, Activity::Running, 0.5).result.status, RunStatus::Cancelled);
    }

    void endlessPrintfTimesOut()
    {
        const RunResult result =
            m_rig->runOnce(endless(*m_rig, R"(printf("again %d\n", i);)"), eightInts, 0.3);
        KS_CONTAINS(messageOf(result), "0.3 s passed while running 'k'");
        QVERIFY(result.output.size() < (1 << 20) + 100);
    }

    void aCompilerThatCrashesIsBlamed()
    {
        if (m_rig->target.device.type != DeviceType::Cpu)
            QSKIP("only Clang crashes on request");
        const RunResult result = run("#pragma clang __debug crash");
        QCOMPARE(result.status, RunStatus::BuildError);
        KS_CONTAINS(messageOf(result), "the compiler crashed");
    }

    void aCompilerThatHangsIsBlamed()
    {
        if (m_rig->target.device.type != DeviceType::Cpu)
            QSKIP("only Clang is known to wait for a pipe");
        const Sandbox box;
        QCOMPARE(mkfifo(box.path("pipe.h").c_str(), 0600), 0);
        qputenv("KERNELSCOPE_COMPILE_TIMEOUT", "1");
        const RunResult result = run(concat("#include \"", box.path("pipe.h"), '"'));
        qunsetenv("KERNELSCOPE_COMPILE_TIMEOUT");
        QCOMPARE(result.status, RunStatus::BuildError);
        KS_CONTAINS(messageOf(result), "the compiler hung while compiling");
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
            m_rig->draft(kernelWith(*m_rig, R"(out[i] = i; if (i == 3) printf("at %d\n", i);)"), eightInts);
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
        KS_CONTAINS(join(m_rig->runOnce(source, eightInts).warnings, "\n"), "'out' holds 2 NaN");
    }

    void tooLargeABufferIsRefused()
    {
        const RunResult result =
            m_rig->runOnce(kernelWith(*m_rig, ""), "[args]\nnone = 'null'\nout = { count = '1 << 40' }");
        QCOMPARE(result.status, RunStatus::Refused);
        KS_CONTAINS(messageOf(result), "4 TiB");
    }

    void aLackOfHostMemoryIsNamed()
    {
        const std::string unused = "\nbig = { count = '1 << 40', fill = 0 }";
        KS_CONTAINS(messageOf(m_rig->runOnce(kernelWith(*m_rig, ""),
                                             replaced(eightInts, "'i'", "'big[i]'") + unused)),
                    "out of host memory: the buffers and their copies need 8.00 TiB");
    }

    void everyCopyOfABufferIsCounted()
    {
        if (m_rig->target.device.type != DeviceType::Cpu)
            QSKIP("needs a device that shares the host's memory");
        // First contents, expected values, two executions' outputs, and the device's own and one to restore
        // it.
        const std::uint64_t bytes = availableHostMemory() / 5 >> 20 << 20;
        const Draft draft =
            m_rig->draft(kernelWith(*m_rig, ""), concat("[args]\nnone = 'null'\nout = { count = ", bytes / 4,
                                                        ", fill = 1, expect = 2 }"));
        KS_CONTAINS(messageOf(runExperiment(m_rig->target, draft, {}, {})),
                    "their copies need " + sizeText(6 * bytes));
    }

    void aKilledDriverIsNamed()
    {
        const auto onPhase = [&](Activity phase) {
            QTest::qSleep(phase == Activity::Running ? 300 : 1);
            for (const int child : phase == Activity::Running
                                       ? descendants(m_rig->target.machine->processId())
                                       : std::vector<int>())
                kill(child, SIGKILL);
        };
        const RunResult result =
            runExperiment(m_rig->target, m_rig->draft(endless(*m_rig), eightInts), {}, {}, {onPhase});
        KS_CONTAINS(messageOf(result), "was killed from outside, perhaps because host memory ran out");
    }

    void aCheckOutlivesItsWorker()
    {
        const Draft draft = m_rig->draft(kernelWith(*m_rig, "out[i] = i;"), eightInts);
        const RunResult first = checkExperiment(m_rig->target, draft, {}, {});
        if (first.error && first.error->cause == Cause::NoDevice)
            QSKIP("needs the checker");
        QCOMPARE(messageOf(first), std::string());
        const std::uint64_t generation = m_rig->target.machine->generation();
        kill(m_rig->target.machine->processId(), SIGKILL);
        QTRY_VERIFY_WITH_TIMEOUT(m_rig->target.machine->generation() != generation, 20'000);
        QCOMPARE(messageOf(checkExperiment(m_rig->target, draft, {}, {})), std::string());
    }

    void faultsLeaveNoDescriptorsOrChildren()
    {
        const auto footprint = [&] {
            const int worker = m_rig->target.machine->processId();
            return concat(descriptorCount(getpid()), " and ", descriptorCount(worker), " descriptors, ",
                          descendants(getpid()).size(), " processes");
        };
        std::string first;
        for (int number = 0; number < 2 * mixLength; ++number) {
            first = number == mixLength ? footprint() : first;
            QVERIFY2(runMixed(*m_rig, number), concat("run ", number).c_str());
        }
        QCOMPARE(footprint(), first);
    }

    void killedWorkerTakesItsChildrenAlong()
    {
        QVERIFY(isVerified(run("out[i] = i;")));
        const int worker = m_rig->target.machine->processId();
        std::vector<int> children;
        const auto onPhase = [&](Activity phase) {
            if (phase != Activity::Running)
                return;
            QTest::qSleep(300);
            children = descendants(worker);
            kill(worker, SIGKILL);
        };
        const RunResult result =
            runExperiment(m_rig->target, m_rig->draft(endless(*m_rig), eightInts), {}, {}, {onPhase});
        QCOMPARE(result.status, RunStatus::DriverError);
        KS_CONTAINS(messageOf(result), "the worker was killed");
        QVERIFY(!children.empty());
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(children, isAlive), 20'000);
    }

    void aFrozenWorkerIsReplaced()
    {
        const Draft draft = m_rig->draft(kernelWith(*m_rig, "out[i] = i;"), eightInts);
        for (const bool stops : {false, true}) {
            QVERIFY(isVerified(run("out[i] = i;")));
            const int worker = m_rig->target.machine->processId();
            kill(worker, SIGSTOP);
            if (stops)
                QCOMPARE(runAndStop(*m_rig, draft, Activity::Compiling, 0.3).result.status,
                         RunStatus::Cancelled);
            else
                KS_CONTAINS(messageOf(runExperiment(m_rig->target, draft, {.timeout = 1}, {})),
                            "the worker stopped answering");
            QVERIFY(isVerified(run("out[i] = i;")));
            QVERIFY(!isAlive(worker));
        }
    }

    void aSlowPipeWithABannerCarriesARun()
    {
        const Sandbox box;
        // dd passes on one byte at a time, so every frame arrives in pieces.
        const std::string launcher =
            "sh " +
            box.write("slow", "echo Welcome; sleep 0.2; dd bs=1 status=none | \"$@\" | dd bs=1 status=none");
        const Rig slow(m_rig->target.device.address.backend(), {}, launcher);
        const RunResult result = slow.runOnce(kernelWith(slow, "out[i] = i;"), eightInts);
        QVERIFY2(isVerified(result), messageOf(result).c_str());
        QCOMPARE(result.machine, launcher);
    }
};

QTEST_GUILESS_MAIN(FaultsTest)
#include "tst_faults.moc"
