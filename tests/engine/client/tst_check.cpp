// Kernels with one planted bug each, and their fixed twins, under Oclgrind and compute-sanitizer.
#include "engine/client/jobs/check/Check.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Paths.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

namespace {

/// In `body`, «bad|good» is the bug and its fix. It is the kernel's second line, where the finding must be.
void plant(const char* name, const char* body, const char* finding, bool cuda = false)
{
    QTest::newRow(name) << body << finding << cuda;
}

std::string variant(const std::string& body, bool broken)
{
    const std::size_t open = body.find("«"), bar = body.find('|', open), close = body.find("»");
    const std::size_t mark = std::string_view("«").size();
    return body.substr(0, open) +
           (broken ? body.substr(open + mark, bar - open - mark) : body.substr(bar + 1, close - bar - 1)) +
           body.substr(close + mark);
}

std::string messages(const RunResult& result)
{
    std::string text = messageOf(result);
    for (const Diagnostic& diagnostic : result.diagnostics)
        text += diagnostic.severity == Severity::Error
                    ? concat('\n', diagnostic.place.line, ": ", diagnostic.message)
                    : "";
    return text;
}

} // namespace

class CheckTest : public QObject {
    Q_OBJECT

    Rig m_openCl;
    std::optional<Rig> m_cuda;

private slots:
    void initTestCase()
    {
        errorOf([&] { m_cuda.emplace(Backend::Cuda); });
    }

    void findsTheBugAndSparesTheTwin_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("finding");
        QTest::addColumn<bool>("cuda");
        plant("read past the end", "out[i] = in[«i + 1|i»];",
              "2: out-of-bounds read in 'in': index 64 of 64, work-item (63,0,0)");
        plant("read before the start", "out[i] = in[«i - 1|i»];",
              "2: out-of-bounds read in 'in': index -1 of 64");
        plant("write past the end", "out[«i + 1|i»] = 1;", "2: out-of-bounds write in 'out': index 64");
        plant("write before the start", "out[«i - 2|i»] = 1;", "2: out-of-bounds write in 'out': index -");
        plant("wrong stride", "out[i] = in[«i * 2|i / 2»];", "2: out-of-bounds read in 'in'");
        plant("inclusive loop", "int s = 0; for (int k = 0; k «<=|<» 64; ++k) s += in[k]; out[i] = s;",
              "2: out-of-bounds read in 'in': index 64");
        plant("vector load", "out[i] = vload4(«i|i / 4», in).x;", "2: out-of-bounds read in 'in'");
        plant("atomic past the end", "atomic_inc(&out[«64|0»]);", "in 'out': index 64");
        plant("local write", "tile[«i|l»] = 1;", "2: out-of-bounds write in local memory");
        plant("local read", "tile[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[«l + 1|l»];",
              "2: out-of-bounds read in local memory");
        plant("private array", "int a[4] = {0}; out[i] = a[i % «5|4»];", "2: out-of-bounds");
        plant("all write one element", "out[«0|i»] = i;", "2: write-write data race in 'out': index 0");
        plant("no atomic", "«out[0] += in[i]|atomic_add(out, in[i])»;", "data race in 'out'");
        plant("neighbour in place", "out[i] = «out|in»[(i + 1) % 64];", "2: read-write data race in 'out'");
        plant("groups overlap", "out[«l|i»] = i;", "2: write-write data race in 'out'");
        plant("no barrier", "tile[l] = i; «|barrier(CLK_LOCAL_MEM_FENCE);» out[i] = tile[31 - l];",
              "2: read-write data race in local memory");
        plant("wrong fence",
              "tile[l] = i; barrier(«CLK_GLOBAL_MEM_FENCE|CLK_LOCAL_MEM_FENCE»); out[i] = tile[31 - l];",
              "data race in local memory");
        plant("barrier in a branch", "if («l|i / 32» < 1) barrier(CLK_LOCAL_MEM_FENCE);",
              "2: barrier divergence");
        plant("barrier in an uneven loop", "for (int k = 0; k < «l|2»; ++k) barrier(CLK_LOCAL_MEM_FENCE);",
              "2: barrier divergence");
        plant("sum with no start", "int s«| = 0»; s += in[i]; out[i] = s;",
              "2: uninitialised value stored in 'out'");
        plant("half a tile", "if (l < «16|32») tile[l] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[l];",
              "2: uninitialised value stored in 'out'");
        plant("CUDA read", "out[i] = in[«i + 1|i»];",
              "2: out-of-bounds read in 'in': index 64 of 64, thread (31,0,0)", true);
        plant("CUDA write", "out[«i + 8|i»] = in[i];", "2: out-of-bounds write in 'out'", true);
        plant("CUDA race", "tile[l] = i; «|__syncthreads();» out[i] = tile[31 - l];",
              "2: data race in shared memory", true);
        plant("CUDA warp barrier", "if (l < 17) __syncwarp(«0xffff|0x1ffff»); out[i] = 1;",
              "barrier divergence", true);
    }

    void findsTheBugAndSparesTheTwin()
    {
        QFETCH(QString, body);
        QFETCH(QString, finding);
        QFETCH(bool, cuda);
        if (cuda && !m_cuda)
            QSKIP("needs a CUDA device");
        if (!cuda && findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind");
        const Rig& rig = cuda ? *m_cuda : m_openCl;
        const std::string head = cuda ? "__global__ void k(const int* in, int* out) { __shared__ volatile "
                                        "int tile[32]; int l = threadIdx.x, i = blockIdx.x * 32 + l;\n"
                                      : "kernel void k(global const int* in, global int* out) { local int "
                                        "tile[32]; int l = get_local_id(0), i = get_global_id(0);\n";
        const auto check = [&](bool broken) {
            return checkExperiment(rig.target,
                                   rig.draft(head + variant(body.toStdString(), broken) + "\n}",
                                             "[args]\nin = { count = 64, fill = 'i + 1' }\nout = { count = "
                                             "64 }\n[[launch]]\nglobal = 64\nlocal = 32"),
                                   {}, {});
        };
        const RunResult buggy = check(true);
        KS_CONTAINS(messages(buggy), finding.toStdString());
        QCOMPARE(buggy.status, RunStatus::Fault);
        QCOMPARE(messages(check(false)), std::string());
    }

    void noExampleIsAccused_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"saxpy", "reduction", "scan", "histogram", "transpose", "matmul-naive",
                                 "matmul-tiled", "stencil", "blur", "mandelbrot", "nbody", "bfs", "powers"})
            QTest::newRow(name) << name;
    }

    void noExampleIsAccused()
    {
        QFETCH(QString, name);
        if (!m_cuda && findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind or a CUDA device");
        const RunResult result =
            checkExperiment((m_cuda ? *m_cuda : m_openCl).target,
                            example(name.toStdString() + (m_cuda ? "-cuda" : "")), {.timeout = 30}, {});
        QCOMPARE(messages(result), std::string());
        KS_CONTAINS(result.method, m_cuda ? "racecheck" : "Oclgrind looked for");
    }
};

QTEST_GUILESS_MAIN(CheckTest)
#include "tst_check.moc"
