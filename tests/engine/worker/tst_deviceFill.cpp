// A device that fills and verifies gives the interpreter's data bit for bit, and the host's verdicts.
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Codec.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* awkwardNumbers = R"toml(
r = { type = "double", fill = ["0.0", 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 3.75, 1e-3, 448, 464, 465, 57344, 61440, 65504,
      65520, 1e-40, 1.4e-45, 7e-46, 6e-8, 2.98e-8, 1e-310, 3.4028235677973366e38, 1e300, -1e300, 255, 256, -129,
      2147483648.0, 9223372036854775808.0, -9223372036854775808.0, 18446744073709551616.0, "inf", "-inf", "nan", 0.1] }
z = { type = "long", fill = [0, 1, -1, 2, -2, 7, -7, 63, 64, 65, 255, 256, 16777217, 4294967295, 4294967296,
      "(1 << 53) + 1", "(1 << 60) + (1 << 36) + 1", "LONG_MAX", "LONG_MIN"] }
)toml";

/// Each term gets a factor of its own, so that a wrong one shows in the sum.
std::string mixOf(const std::vector<std::string>& terms)
{
    std::string mix = "0";
    for (const std::string& term : terms)
        mix = concat('(', mix, ") * 1000003 + (", term, ')');
    return mix;
}

std::string withOperands(std::string text, const std::vector<std::string>& operands)
{
    for (std::size_t k = 0; k < operands.size(); ++k)
        text = replaced(text, std::string(1, static_cast<char>('A' + k)), operands[k]);
    return text;
}

} // namespace

class DeviceFillTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Rig> m_host, m_device;

    bool isCuda() const { return m_host->target.device.address.backend() == Backend::Cuda; }

    std::string kernel(const std::string& parameters, const std::string& body) const
    {
        return isCuda() ? concat("__global__ void k(", replaced(parameters, "global ", ""),
                                 ") { int i = blockIdx.x * blockDim.x + threadIdx.x; ", body, " }")
                        : concat("kernel void k(", parameters, ") { int i = get_global_id(0); ", body, " }");
    }

    /// The device's result, after it is held against the host's.
    RunResult runOnBoth(const std::string& source, const std::string& toml)
    {
        const RunResult wanted = m_host->runOnce(source, toml);
        RunResult got = m_device->runOnce(source, toml);
        [&] {
            QCOMPARE(messageOf(got), messageOf(wanted));
            QCOMPARE(got.status, wanted.status);
            QCOMPARE(got.warnings, wanted.warnings);
            QCOMPARE(got.buffers.size(), wanted.buffers.size());
            for (std::size_t k = 0; k < got.buffers.size(); ++k) {
                BufferResult buffer = got.buffers[k];
                buffer.filledOnDevice = false;
                if (buffer.verdict)
                    buffer.verdict->onDevice = false;
                QCOMPARE(encode(buffer), encode(wanted.buffers[k]));
                const Bytes bytes = readWholeBuffer(*m_device->target.machine, got, buffer.name, {}),
                            right = readWholeBuffer(*m_host->target.machine, wanted, buffer.name, {});
                const auto at =
                    static_cast<std::size_t>(std::ranges::mismatch(bytes, right).in1 - bytes.begin());
                QVERIFY2(bytes == right, concat(buffer.name, " differs at ", at / buffer.type.size).c_str());
            }
        }();
        return got;
    }

    RunResult fill(const std::string& type, const std::string& value)
    {
        return runOnBoth(kernel("global int* unused", ""),
                         concat("[args]\nunused = { count = 1 }", awkwardNumbers, "x = { type = '", type,
                                "', count = 7031, fill = '", value, "' }\n[[launch]]\nglobal = 1"));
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
        if (m_host && isCuda() == cuda)
            return;
        for (const auto& [rig, place] : {std::pair(&m_host, "host"), {&m_device, "device"}}) {
            rig->reset();
            qputenv("KERNELSCOPE_FILL", place);
            if (errorOf([&] {
                    *rig = std::make_unique<Rig>(cuda ? Backend::Cuda : Backend::OpenCl);
                }).cause == Cause::NoDevice &&
                cuda)
                QSKIP("needs a CUDA device");
        }
        QVERIFY(m_host && m_device);
    }

    void fillsAreTheSame_data()
    {
        QTest::addColumn<std::string>("type");
        QTest::addColumn<std::string>("value");
        const auto row = [](const char* name, const std::string& type, const std::string& value) {
            QTest::newRow(name) << type << value;
        };
        // The operands are sums of one term, which gives each a short name.
        const auto over = [](const std::string& a, const std::string& b, const std::string& body) {
            return concat("sum(p, i % ", a, ", i % ", a, " + 1, sum(q, i / ", a, " % ", b, ", i / ", a, " % ",
                          b, " + 1, ", body, "))");
        };
        const std::string arithmetic =
                              mixOf({"A + B", "A - B", "A * B", "-A", "~A", "!A", "A << B", "A >> B", "A & B",
                                     "A | B", "A ^ B", "A < B", "A >= B", "A == B", "abs(A)", "popcount(A)"}),
                          dividing =
                              mixOf({"B == 0 ? 0 : A / B + 3 * (A % B) + 5 * ceil_div(A, B) + round_up(A, B)",
                                     "min(A, B)", "max(A, B)", "clamp(A, B, 64)", "A && B", "A || B"});
        for (const std::string& mix : {arithmetic, dividing}) {
            for (const char* a : {"z[p]", "ulong(z[p])"})
                row(concat(mix == dividing ? "dividing " : "arithmetic ", a).c_str(), "long",
                    over("19", "19", withOperands(mix, {a, "z[q]"})));
        }
        std::vector<std::string> narrowed;
        for (const char* type : {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"})
            narrowed.push_back(concat(type, "(r[p]) + ", type, "(z[q])"));
        row("integer casts", "ulong", over("37", "19", mixOf(narrowed)));
        const auto picked = [](const std::vector<std::string>& terms) {
            std::string text = "0";
            for (std::size_t k = 0; k < terms.size(); ++k)
                text = concat("i % ", terms.size(), " == ", k, " ? (isnan(", terms[k], ") ? 77 : ", terms[k],
                              ") : ", text);
            return text;
        };
        row("small floats", "double",
            over("37", "1",
                 picked({"half(r[p])", "bfloat16(r[p])", "e4m3(r[p])", "e5m2(r[p])", "float(r[p])"})));
        row("integers as floats", "double",
            over("19", "1", picked({"float(z[p])", "float(ulong(z[p]))", "half(z[p])"})));
        row("rounding", "double",
            over("37", "1",
                 picked({"floor(r[p])", "ceil(r[p])", "round(r[p])", "rint(r[p])", "sqrt(r[p])"})));
        row("remainders", "double",
            over("37", "37", picked({"r[p] % r[q]", "r[p] / r[q]", "r[p] * r[q] + 0.1"})));
        row("random floats", "float4", "random(-3, 5) * 0.1 + i");
        row("random halves", "half3", "random(-70000, 70000) * random(0, 1) * random(0, 1)");
        row("random integers", "uchar", "randint(-5, 300) + max_of(k, 0, i % 5, randint(0, 9)) % 3");
        row("extremes", "float", "min_of(k, 0, i % 9, random()) + max_of(k, 0, 3, z[k])");
    }

    void fillsAreTheSame()
    {
        QFETCH(std::string, type);
        QFETCH(std::string, value);
        const RunResult result = fill(type, value);
        QCOMPARE(messageOf(result), "");
        QVERIFY(bufferNamed(result, "x").filledOnDevice);
    }

    void whatADeviceMayGetOtherwiseIsLeftToTheHost()
    {
        for (const char* value : {"sin(i)", "r[i % 37]"})
            QVERIFY(!bufferNamed(fill("float", value), "x").filledOnDevice);
        KS_CONTAINS(messageOf(fill("int", "z[i]")), "index 19 is outside 'z'");
        KS_CONTAINS(messageOf(fill("int", "5 / (i - 7000)")), "division by zero at i = 7000");
    }

    void fieldsThatAreLeftOutAreZero()
    {
        const RunResult result =
            runOnBoth("typedef struct { char c; float f; short s; } Item;\n" +
                          kernel("global Item* x", "x[i].c = 1; x[i].f += 1;"),
                      "[args]\nx = { count = 1000, fill = { f = 'i % 7' }, expect = { f = 'x[i].f + 1' } }");
        QVERIFY(isVerified(result));
        QVERIFY(result.buffers.at(0).filledOnDevice && result.buffers[0].verdict->onDevice);
    }

    void verdictsAreTheSame_data()
    {
        QTest::addColumn<std::string>("body");
        QTest::addColumn<std::string>("expected");
        QTest::addColumn<bool>("holds");
        const auto row = [](const char* name, const std::string& body, const std::string& expected,
                            bool holds) { QTest::newRow(name) << body << expected << holds; };
        const std::string cancelling = "y[i] = (x[i] + 3.0f) - 3.5f;", same = "expect = 'x[i] - 0.5'";
        row("rounding of terms that cancel", cancelling, same, true);
        row("one value", cancelling + "if (i == 40000) y[i] += 0.001f;", same, false);
        row("NaN", cancelling + "if (i == 65535) y[i] = NAN;", same, false);
        row("never written", "", same, false);
        row("stated tolerance", cancelling, same + ", atol = 1e-6", true);
        row("strict tolerance", cancelling, same + ", ulp = 2", false);
        row("small values beside a mask", "y[i] = i % 9000 ? -1e9f : 777;",
            "expect = 'i % 9000 ? -1e9 : 0.1'", false);
    }

    void verdictsAreTheSame()
    {
        QFETCH(std::string, body);
        QFETCH(std::string, expected);
        QFETCH(bool, holds);
        const RunResult result =
            runOnBoth(kernel("global const float* x, global float* y", body),
                      concat("[args]\nx = { count = 65536, fill = 'random(0, 1)' }\ny = { count = 65536, ",
                             expected, " }"));
        QCOMPARE(result.status, holds ? RunStatus::Ok : RunStatus::Mismatch);
        QCOMPARE(bufferNamed(result, "y").verdict.value().onDevice, holds);
    }

    void anOverflowIsStillNamed()
    {
        const RunResult result =
            runOnBoth(kernel("global unsigned char* y", "y[i] = i;"),
                      "[args]\ny = { count = 257, expect = 'i' }\n[[launch]]\nglobal = 257\nlocal = 1");
        KS_CONTAINS(join(result.warnings, ""), "does not fit 'uchar'");
    }

    void passing64BitsIsNamed_data()
    {
        QTest::addColumn<std::string>("expected");
        QTest::addColumn<int>("first");
        const auto row = [](const std::string& expected, int first) {
            QTest::newRow(expected.c_str()) << expected << first;
        };
        row("LONG_MAX - 699 + i", 700);
        row("ulong(900) - i", 901);
        row("(1 << 60) * i", 8);
        row("ulong(i) << 55", 512);
        row("abs(LONG_MIN + 5 - min(i, 5))", 5);
        row("sum(k, 0, i, 1 << 54)", 512);
        row("sum(k, 0, i % 9, 1 << 60)", 8);
        row("sum(k, 0, 64, (k % 2 + 3 == i) * (1 << 58))", 3);
        row("i < 8 ? (1 << 60) * i : 0", -1);
        row("ulong(i + 1) + -1", -1);
        row("long(LONG_MAX + i)", -1);
        row("i * 0x9e3779b97f4a7c15 & 255", -1);
    }

    void passing64BitsIsNamed()
    {
        QFETCH(std::string, expected);
        QFETCH(int, first);
        const RunResult result = runOnBoth(
            kernel(contains(expected, "ulong") ? "global unsigned long* y" : "global long* y",
                   "y[i] = y[i];"),
            concat("[args]\ny = { count = 1024, fill = '", expected, "', expect = '", expected, "' }"));
        QVERIFY(isVerified(result));
        const std::string warnings = join(result.warnings, "");
        QCOMPARE(contains(warnings, "passes 64 bits"), first >= 0);
        QCOMPARE(contains(warnings, concat("at i = ", first, ',')), first >= 0);
    }

    void arraysAreMadeAgainAfterACrash()
    {
        const std::string
            parameters = "global int* none, global int* y",
            toml = "[args]\nnone = 'null'\ny = { count = 32768, fill = 'i % 7', expect = 'y[i] + 1' }";
        const Draft right = m_device->draft(kernel(parameters, "y[i] += 1;"), toml),
                    wild = m_device->draft(kernel(parameters, "none[i] = 1;"), toml);
        const std::vector<RunResult> results =
            runInterleaved(m_device->target, {wild, right}, {.budget = 0.01}, {});
        QCOMPARE(results.at(0).status, RunStatus::Fault);
        QVERIFY2(isVerified(results.at(1)), messageOf(results[1]).c_str());

        runExperiment(m_device->target, wild, {.once = true}, {});
        KS_CONTAINS(errorOf([&] { readWholeBuffer(*m_device->target.machine, results[1], "y", {}); }).message,
                    "run it again");
    }

    void aRepetitionThatIsWrongCounts()
    {
        // A scratch buffer is not restored, so the kernel can be wrong in every eighth execution.
        const Draft draft = m_device->draft(
            kernel("global int* y, global int* runs",
                   "if (runs[0] != 777) runs[0] = 777, runs[1] = 0; y[0] = ++runs[1] % 8 ? 7 : 0;"),
            "[args]\ny = { count = 1, expect = 7 }\nruns = { count = 2, scratch = true }\n[[launch]]\nglobal "
            "= 1");
        const RunResult result = runExperiment(m_device->target, draft, {.budget = 60, .precision = 1}, {});
        QCOMPARE(result.status, RunStatus::Mismatch);
        KS_CONTAINS(join(result.warnings, "; "), "a later one on the same input is wrong");
    }

    void aKernelCannotSpoilItsJudge()
    {
        if (!isCuda())
            QSKIP("needs addresses that stay the same from launch to launch, and lie close together");
        // Small allocations share a page of 2 MiB. The kernel zeroes every copy of the input in its own.
        const RunResult result = m_device->runOnce(
            kernel("int* y", "int* page = (int*)((size_t)y >> 21 << 21); if (page[i] == 12345) page[i] = 0;"),
            "[args]\ny = { count = 64, fill = 12345, expect = 'y[i] * 2' }\n[[launch]]\nglobal = '1 << 19'");
        KS_CONTAINS(messageOf(result), "far out of bounds");
    }

    void whatAnotherRunSpoiltIsMadeAgain()
    {
        if (!isCuda())
            QSKIP("needs addresses that stay the same from launch to launch, and lie close together");
        const auto doubling = [&] {
            return m_device->runOnce(
                kernel("int* y", "y[i] *= 2;"),
                "[args]\ny = { count = 64, fill = 54321, expect = 'y[i] * 2' }\n[[launch]]\nglobal = 64");
        };
        QVERIFY(isVerified(doubling()));
        const RunResult wild = m_device->runOnce(
            kernel("int* y", "int* page = (int*)((size_t)y >> 21 << 21); "
                             "if (page[i] == 54321) page[i] = 0, y[0] = 2;"),
            "[args]\ny = { count = 64, fill = 1, expect = '1 + (i == 0)' }\n[[launch]]\nglobal = '1 << 19'");
        QVERIFY(isVerified(wild));
        QVERIFY(isVerified(doubling()));
    }
};

QTEST_GUILESS_MAIN(DeviceFillTest)
#include "tst_deviceFill.moc"
