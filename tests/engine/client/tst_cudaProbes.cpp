// Instruments CUDA kernels and has NVIDIA's compilers check the result, which needs no GPU.
#include "engine/backends/cuda/frontend/ptx/PtxRegisters.h"
#include "engine/client/instrument/Instrumentation.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/trace/TracedProgram.h"
#include "engine/common/system/Process.h"
#include "tests/support/PlantedKernels.h"
#include "tests/support/Rig.h"

#include <QDir>

using namespace ks;
using namespace ks::test;

class CudaProbesTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig;
    Compiler m_compiler{compileOnlyTarget(m_rig.target.machine, Backend::Cuda), {}};

    static std::vector<Kernel> kernelsOf(const Preparation& prepared)
    {
        std::vector<Kernel> kernels;
        for (const BuiltKernel& launch : prepared.spec.launches)
            kernels.push_back(launch.kernel);
        return kernels;
    }

    static Draft draftOf(const QString& path) { return {loadExperiment(sourcePath(path.toStdString()))}; }

    static void addExperiments()
    {
        QTest::addColumn<QString>("path");
        for (const QString& name : QDir(sourcePath("resources/examples").c_str()).entryList({"*-cuda.toml"}))
            QTest::newRow(qPrintable(name)) << "resources/examples/" + name;
        QTest::newRow("features") << "tests/data/traced/features-cuda.toml";
    }

private slots:
    void initTestCase()
    {
        if (prepareRun(example("saxpy-cuda"), {}, m_compiler).result.error)
            QSKIP("NVRTC is not installed");
    }

    void theCountingCodeAssembles_data() { addExperiments(); }

    void theCountingCodeAssembles()
    {
        QFETCH(QString, path);
        const std::string assembler =
            qEnvironmentVariable("CUDA_HOME", "/usr/local/cuda").toStdString() + "/bin/ptxas";
        if (!QFile::exists(assembler.c_str()))
            QSKIP("the CUDA toolkit's ptxas is not installed");
        const Preparation prepared = prepareRun(draftOf(path), {}, m_compiler);
        QCOMPARE(messageOf(prepared.result), "");
        const std::vector<LaunchResult> launches(prepared.spec.launches.size(),
                                                 {.global = {1024}, .local = {1024}});
        const auto counters = instrumentationOf(Backend::Cuda)
                                  .counters(prepared.program, kernelsOf(prepared), launches, m_compiler);
        const ProgramOutcome outcome = runProgram({assembler, "-arch=sm_90", "-o", m_box.path("k.cubin"),
                                                   m_box.write("k.ptx", asText(counters->program.content))},
                                                  60);
        QCOMPARE(outcome.errors, "");
        QCOMPARE(outcome.exitCode, 0);
    }

    void everyLineGetsItsProbes_data() { addExperiments(); }

    void everyLineGetsItsProbes()
    {
        QFETCH(QString, path);
        const Preparation prepared = prepareRun(draftOf(path), {}, m_compiler);
        QCOMPARE(messageOf(prepared.result), "");
        std::shared_ptr<const ProbedProgram> probed;
        QCOMPARE(errorOf([&] {
                     probed = tracedProgram(prepared.program, kernelsOf(prepared), 2, 1024, m_compiler);
                 }).message,
                 "");
        QVERIFY2(probed->skipped.empty(),
                 probed->skipped.empty() ? "" : concat(probed->skipped.begin()->second).c_str());
        QVERIFY(std::ranges::any_of(probed->probes, [](const Probe& probe) {
            return probe.kind == Probe::Kind::Value && probe.line > 3;
        }));
    }

    void neighbouringLoadsOfSharedMemoryAreJoinedAsTheAssemblerDoes()
    {
        const auto sizesWith = [](const std::string& shift) {
            const std::string ptx = ".entry k() { mov.u32 %r1, %tid.x; shl.b32 %r2, %r1, " + shift +
                                    "; mov.u32 %r3, tile; add.s32 %r4, %r3, %r2; ld.shared.f32 %f1, [%r4+4]; "
                                    "ld.shared.f32 %f2, [%r4];"
                                    "ld.shared.f32 %f3, [%r4+8]; ld.shared.f32 %f4, [%r4+12]; bar.sync 0; "
                                    "ld.shared.f32 %f5, [%r4+16]; }";
            const PtxFunction function = parsePtx(ptx, true).functions.at(0);
            std::string sizes;
            for (const auto& [instruction, access] : joinSharedAccesses(function, PtxRegisters(function)))
                sizes += concat(access.bytes, ' ');
            return sizes;
        };
        QCOMPARE(sizesWith("6"), "16 0 0 0 ");
        QCOMPARE(sizesWith("3"), "8 0 8 0 ");
        QCOMPARE(sizesWith("2"), "");
    }
};

QTEST_GUILESS_MAIN(CudaProbesTest)
#include "tst_cudaProbes.moc"
