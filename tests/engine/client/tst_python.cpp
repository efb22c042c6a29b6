// Inputs and expected values from a Python script.
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* kernel = "kernel void k(global const float* in, global float* y, int n, float2 line)\n"
                               "{ int i = get_global_id(0); if (i < n) y[i] = line.x * in[i] + line.y; }\n";
constexpr const char* sizes = "[args]\nn = 12\nline = [2, 0.5]\n";
constexpr const char* right = R"(import numpy as np
def inputs(n, seed):
    open("calls", "a").write("i")
    return {"in": np.random.default_rng(seed).normal(size=(n // 4, 4))}
def expected(in_, line):
    open("calls", "a").write("e")
    assert in_.dtype == np.float32 and in_.shape[1] == 4
    return {"y": line[0] * in_ + line[1]}
)";

constexpr const char* numbersAndTensors = R"py(
class Tensor:
    def __init__(self, values): self.values = values
    def detach(self): return self
    def cpu(self): return self
    def is_floating_point(self): return False
    def __array__(self, *rest, **more): return __import__("numpy").array(self.values)
def inputs(): return {"in": Tensor([1, 2, 3]), "n": 3, "line": [1, 1]}
def expected(n): return {"y": range(2, 2 + n)}
)py";

} // namespace

class PythonTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig{Backend::OpenCl, "portable"};

    Draft draft(const std::string& script, const std::string& toml = sizes)
    {
        m_box.write("k.cl", kernel);
        return {parseExperiment("source = 'k.cl'\npython = 'ref.py'\n" + toml, m_box.path("k.toml")),
                {{m_box.path("ref.py"), script}}};
    }

    RunResult run(const Draft& draft, RunOptions options = {})
    {
        options.once = true;
        return runExperiment(m_rig.target, draft, options, {});
    }

private slots:
    void init() { m_box.write("calls", ""); }

    void aScriptVerifiesAndRunsOnlyWhenSomethingChanged()
    {
        QVERIFY(!inspectExperiment(m_rig.target, draft(right), {}, {}).error);
        QCOMPARE(m_box.read("calls"), "");
        const RunResult result = run(draft(right));
        QCOMPARE(messageOf(result), "");
        QVERIFY(isVerified(result));
        QVERIFY(!findSetting(result.guessed, "in") && !findSetting(result.guessed, "y"));
        QCOMPARE(result.buffers.at(1).shape, (std::vector<std::uint64_t>{3, 4}));
        QVERIFY(isVerified(run(draft(right))));
        QCOMPARE(m_box.read("calls"), "ie");
        QVERIFY(isVerified(run(draft(right, "[args]\nn = 12\nline = [3, 1]\n"))));
        QCOMPARE(m_box.read("calls"), "iee");
        QVERIFY(isVerified(run(draft(right, "[args]\nn = 16\nline = [3, 1]\n"))));
        QVERIFY(isVerified(run(draft(right), {.seed = 5})));
        QCOMPARE(m_box.read("calls"), "ieeieie");
        QCOMPARE(run(draft(replaced(right, "+ line[1]", "- line[1]"))).status, RunStatus::Mismatch);
    }

    void expectedSeesWhatTheExperimentFills()
    {
        const std::string toml = concat(
            sizes,
            "in = { count = 'n', fill = 'random(0, 1)' }\ny = { count = 'n', expect = '2 * in[i] + 0.5' }\n");
        for (const std::uint64_t seed : {0U, 9U})
            QVERIFY(isVerified(
                run(draft("def expected(in_): return {'y': 2 * in_ + 0.5}", toml), {.seed = seed})));
        QCOMPARE(run(draft("def expected(in_): return {'y': in_}", toml)).status, RunStatus::Mismatch);
        KS_CONTAINS(messageOf(run(draft("def expected(in_): return {'y': in_[1:]}", toml))),
                    "11 elements, but 'y' has 12");
    }

    void inputsMayGiveNumbersAndTensors() { QVERIFY(isVerified(run(draft(numbersAndTensors, "")))); }

    void aChangedModuleOrDataFileCountsAsAChange()
    {
        const Draft used =
            draft("import helper\ndef inputs(n): return {'in': [1] * n}\n"
                  "def expected(n): return {'y': [helper.VALUE + float(open('half').read())] * n}");
        m_box.write("helper.py", "VALUE = 2");
        m_box.write("half", "0.5");
        QVERIFY(isVerified(run(used)));
        m_box.write("helper.py", "VALUE = 2.25");
        QCOMPARE(run(used).status, RunStatus::Mismatch);
        m_box.write("half", "0.25");
        QVERIFY(isVerified(run(used)));
    }

    void faultsLandAtTheirLine_data()
    {
        QTest::addColumn<std::string>("script");
        QTest::addColumn<int>("line");
        QTest::addColumn<std::string>("message");
        const auto row = [](const char* script, int line, const char* message) {
            QTest::newRow(message) << std::string(script) << line << std::string(message);
        };
        row("def f():\n    return 1 / 0\ndef inputs():\n    f()", 2, "ZeroDivisionError");
        row("\n\ndef inputs(:", 3, "SyntaxError");
        row("\nimport no_such_module", 2, "The interpreter is /usr/bin/python3");
        row("x = 1", 1, "neither inputs() nor expected()");
        row("\ndef inputs(lines): return {}", 2, "did you mean 'line'");
        row("def expected(): return {'z': [1]}", 1, "gives 'z', but the experiment has no such buffer");
        row("def inputs(): return [1]", 1, "inputs() must return a dict");
        row("def inputs(): return {'in': 'text'}", 1, "no array of numbers");
        row("def inputs(): return {'in': [1e300]}", 1, "does not fit 'float'");
        row("import sys\nsys.exit(3)", 2, "SystemExit");
        row("import ctypes\ndef inputs():\n    ctypes.string_at(0)", 3, "segmentation fault");
    }

    void faultsLandAtTheirLine()
    {
        QFETCH(std::string, script);
        QFETCH(int, line);
        QFETCH(std::string, message);
        const RunResult result = run(draft(script));
        KS_CONTAINS(messageOf(result), message);
        QCOMPARE(result.error->place.file, m_box.path("ref.py"));
        QCOMPARE(result.error->place.line, line);
    }

    void aHangEndsAtTheTimeoutAndTheNextRunWorks()
    {
        QVERIFY(isVerified(run(draft(right))));
        const RunResult result = run(draft("def inputs():\n    x = 1\n    while True: pass"), {.timeout = 1});
        QCOMPARE(result.status, RunStatus::Timeout);
        QCOMPARE(result.error->place.line, 3);
        QVERIFY(isVerified(run(draft(right))));
    }

    void aMissingInterpreterIsNamed()
    {
        qputenv("KERNELSCOPE_PYTHON", "/no/such/python");
        const std::string message = messageOf(run(draft(right)));
        qputenv("KERNELSCOPE_PYTHON", systemPython);
        KS_CONTAINS(message, "cannot start '/no/such/python'");
    }
};

QTEST_GUILESS_MAIN(PythonTest)
#include "tst_python.moc"
