// A wrong kernel is never called verified or faster, a right one is not called wrong, and no work is lost.
#include "engine/client/files/ImageFile.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "tests/support/Processes.h"
#include "tests/support/Sandbox.h"

#include <QProcess>
#include <csignal>
#include <filesystem>

using namespace ks;
using namespace ks::test;
using namespace std::string_literals;

class VerdictsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    /// The body has `i`, the global id.
    void write(const std::string& parameters, const std::string& body, const std::string& toml) const
    {
        m_box.write("k.cl",
                    concat("kernel void k(", parameters, ") { int i = get_global_id(0);\n", body, "\n}"));
        m_box.write("k.toml", "source = 'k.cl'\n" + toml);
    }

    Outcome run(const std::string& command) const { return m_box.run(splitWords(command + " --device cpu")); }
    Json result(const std::string& flags = "--once") const
    {
        return run("run k.toml --json " + flags).json()["results"][0];
    }

    Json winners(const std::string& name) const
    {
        Json found = Json::array();
        const Json document = run("tune k.toml --json --sample-time 0.05").json();
        for (const Json& one : document["results"]) {
            if (one["best"] == true)
                found.push_back(one["config"][name]);
        }
        return found;
    }

private slots:
    void tolerance_data()
    {
        QTest::addColumn<QByteArray>("value");
        QTest::addColumn<QByteArray>("expect");
        QTest::addColumn<QByteArray>("says");
        const auto row = [](const char* name, const char* value, const char* expect, const char* says) {
            QTest::newRow(name) << QByteArray(value) << QByteArray(expect) << QByteArray(says);
        };
        row("a mask", "i % 8 ? -1e9f : 777", "i % 8 ? -1e9 : 0.1", "125 of 1,000 values are wrong");
        row("a mask and zeros", "i % 8 ? -1e9f : 7", "i % 8 ? -1e9 : 0", "125 of 1,000 values are wrong");
        row("large neighbours", "i ? 1e9f * i : 0.2f", "i ? 1e9 * i : 0.1", "1 of 1,000 values are wrong");
        row("many decades", "i > 800 ? 0 : exp(-i / 20.0f)", "exp(-i / 20.0)",
            "199 of 1,000 values are wrong");
        row("exact inputs", "0", "x[i] - 1000000 - i + 1", "1,000 of 1,000 values are wrong");
        row("terms that cancel",
            "0; for (int k = 0; k < 1000; ++k) y[i] += cospi(2.0f * (i * k % 1000) / 1000)",
            "sum(k, 0, 1000, cos(2 * pi * i * k / 1000))", "✓ verified, worst error");
        row("a lost term", "0; for (int k = 1; k < 1000; ++k) y[i] += cospi(2.0f * (i * k % 1000) / 1000)",
            "sum(k, 0, 1000, cos(2 * pi * i * k / 1000))", "1,000 of 1,000 values are wrong");
        row("narrowly", "1.00052f * (i + 1)", "i + 1", "it passes with rtol = 0.00053");
        row("narrowly near zero", "i ? i : 0.0123f", "i", "it passes with rtol = 1e-04, atol = 0.013");
        row("an overflow", "INFINITY", "1e39", "y[0] is inf, expected 1e+39");
        row("a sample", "3e7f", "sum(k, 0, 30000000, 1)", "✓ partly verified (");
    }

    void tolerance()
    {
        QFETCH(QByteArray, value);
        QFETCH(QByteArray, expect);
        QFETCH(QByteArray, says);
        write("global const float* x, global float* y", concat("y[i] = ", value.data(), ';'),
              concat("[args]\nx = { count = 1000, fill = '1000000 + i' }\ny = { count = 1000, expect = '",
                     expect.data(), "' }\n[[launch]]\nglobal = 1000"));
        KS_CONTAINS(run("run k.toml --once --timeout 2").out, says.data());
    }

    void integersAreExactAndNeverWrapInSilence()
    {
        write("global const ulong* x, global ulong* y, global int* z",
              "y[i] = (x[i] >> 4) + x[i] / 3 + (x[i] > 5); z[i] = 1u << 31;",
              "[args]\nx = { count = 2, fill = '0xfffffffffffffff0 + i' }\ny = { count = 2, expect = '(x[i] "
              ">> 4) + x[i] / 3 + (x[i] > 5)' }\n"
              "z = { count = 2, expect = '1 << 31' }\n[[launch]]\nglobal = 2");
        const Json wrapped = result();
        QCOMPARE(wrapped["coverage"], Json(1.0));
        KS_CONTAINS(wrapped["warnings"].dump(), "2147483648 of z[0] does not fit 'int'");
        QCOMPARE(result("--once --set 'z.expect=int(1 << 31)'")["warnings"], Json::array());
        const Json near = result("--once --set 'y.expect=(x[i] >> 4) + x[i] / 3 + 3' --set y.atol=1");
        QCOMPARE(near["buffers"]["y"]["worst_error"]["absolute"], Json(2.0));
        QCOMPARE(near["status"], Json("mismatch"));
    }

    void aHistogramIsCheckedWhole()
    {
        write("global const uchar* x, global uint* y, int n", "for (int k = 0; k < n; ++k) ++y[x[k]];",
              "[args]\nn = 4000000\nx = { count = 4000000, fill = 'randint(0, 256)' }\ny = { count = 256, "
              "expect = 'sum(k, 0, x.count, x[k] == i)' }\n[[launch]]\nglobal = 1");
        QCOMPARE(result()["coverage"], Json(1.0));
        QCOMPARE(result("--once --set n=3999999")["buffers"]["y"]["mismatches"], Json(1));
    }

    void everyExpectationApplies()
    {
        write("global const int* x, global int* y", "y[i] = 3; ((global int*)x)[i] = 9;",
              "[args]\nx = { count = 4 }\ny = { count = 4, expect = 3 }\n[[launch]]\nglobal = 4");
        QCOMPARE(result("--once --against cpu")["status"], Json("ok"));
        QCOMPARE(result("--once --against cpu --set y.expect=2")["status"], Json("mismatch"));
        QCOMPARE(result("--once --set x.expect=0")["buffers"]["x"]["mismatches"], Json(4));
        m_box.write("r.cl", "kernel void r(global int* y) { y[get_global_id(0)] = 4; }");
        m_box.write("k.toml", m_box.read("k.toml") + "\n[[reference]]\nsource = 'r.cl'\nglobal = 4");
        QCOMPARE(result()["buffers"]["y"]["against"], Json("reference"));
    }

    void aVerdictFromConditionsSaysSo()
    {
        write("global int* y", "y[i] = 3;",
              "checks = ['after(y)[0] == 3']\nargs.y = { count = 4 }\n[[launch]]\nglobal = 4");
        KS_CONTAINS(run("run k.toml --once").out, "verified, by its conditions alone");
        KS_CONTAINS(run("run k.toml --once --set y.expect=3").out, "verified, exact");
    }

    void aLaterExecutionCounts()
    {
        // A scratch buffer is not restored, so the kernel can count its executions. MODE 1 is quick, and
        // right at first.
        const std::string parameters = "global int* y, global int* runs";
        const std::string body = "if (runs[0] != 12345 + MODE) { runs[0] = 12345 + MODE; runs[1] = 0; }\n"
                                 "for (volatile int k = 0; k < (MODE ? 0 : 300000); ++k) {}\ny[0] = MODE && "
                                 "++runs[1] > 1 ? 0 : 7;";
        const std::string args = "\n[args]\ny = { count = 1, expect = 7 }\nruns = { count = 2, scratch = "
                                 "true }\n[[launch]]\nglobal = 1";
        write(parameters, body, "defines.MODE = [1, 0]" + args);
        QCOMPARE(result()["status"], Json("ok"));
        KS_CONTAINS(result("--sample-time 0.01")["warnings"].dump(),
                    "a later one on the same input is wrong");
        QCOMPARE(winners("MODE"), Json::array({0}));
        m_box.write("slow.toml",
                    "source = 'k.cl'\ndefines.MODE = 0" + replaced(args, "count = 2", "count = 3"));
        const Json pair = result("--sample-time 0.01 --baseline slow.toml");
        QCOMPARE(pair["status"], Json("mismatch"));
        QVERIFY(!pair.contains("speedup"));
        write(parameters, body, "defines.MODE = [1, 2]" + args);
        QCOMPARE(winners("MODE"), Json::array());
    }

    void withNothingExpectedTheFirstConfigurationIsTheStandard()
    {
        write("global float* y", "for (int r = 0; r < 200; ++r) y[i] = y[i] / 2 + 1;",
              "defines.SKIP = [1, 64]\n[args]\ny.count = 65536\n[[launch]]\nglobal = '65536 / SKIP'");
        QCOMPARE(winners("SKIP"), Json::array({1}));
    }

    void varyingNamesThePattern_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QByteArray>("says");
        QTest::newRow("right") << QByteArray("if (i < n) y[i] = x[i] * (i > 0);") << QByteArray("right at");
        QTest::newRow("adds to zeros")
            << QByteArray("if (i < n) y[i] += x[i] * (i > 0);") << QByteArray("right at");
        QTest::newRow("no bound") << QByteArray("y[i] = x[i] * (i > 0);")
                                  << QByteArray("right only when n is a multiple of 64");
        QTest::newRow("a tail") << QByteArray("if (i < n / 4 * 4) y[i] = x[i] * (i > 0);")
                                << QByteArray("right only when n is a multiple of 4");
        QTest::newRow("unwritten") << QByteArray("if (i > 0 && i < n) y[i] = x[i];")
                                   << QByteArray("never writes 1 value of 'y'");
    }

    void varyingNamesThePattern()
    {
        QFETCH(QByteArray, body);
        QFETCH(QByteArray, says);
        write("int n, global const float* x, global float* y", body.data(),
              "[args]\nn = 1024\nx = { count = 'n', fill = 'random(1, 2)' }\ny = { count = 'n', expect = "
              "'x[i] * (i > 0)' }\n[[launch]]\nglobal = 'round_up(n, 64)'\nlocal = 64");
        const Outcome outcome = run("run k.toml --once --vary n");
        KS_CONTAINS(outcome.out, says.data());
        QCOMPARE(outcome.exitCode, says == "right at" ? 0 : 1);
    }

    void checkMakesNoFalseFinding()
    {
        write("global int* y", "y[i] = 1;",
              "options = '-cl-std=CL3.0'\nargs.y.count = 8\n[[launch]]\nglobal = 8");
        QCOMPARE(run("check k.toml").exitCode, 0);
        QCOMPARE(run("check k.toml --global 9").exitCode, 1);
        write("write_only image2d_t y",
              "if (i < get_image_width(y)) write_imagef(y, (int2)(i, 0), (float4)1);",
              "args.y.shape = [1, 8]\n[[launch]]\nglobal = 8");
        QCOMPARE(run("check k.toml").exitCode, 0);
    }

    void aCrashNamesTheStackOnlyIfItOverflowed()
    {
        write("global int* y",
              "int a[65536]; for (int j = 0; j < 65536; ++j) a[j] = j + y[0]; barrier(CLK_GLOBAL_MEM_FENCE); "
              "y[i] = a[(i * 77 + y[1]) & 65535];",
              "args.y.count = 512\n[[launch]]\nglobal = 512\nlocal = 512");
        KS_CONTAINS(run("run k.toml --once").err, "overflowed the stack");
        KS_CONTAINS(run("run k.toml --once --local 1 --set y=null").err, "null or wild pointer");
    }

    void compareSaysWhatItCannotTell()
    {
        const auto file = [&](const std::string& name, int size, int median, const std::string& method,
                              const std::vector<int>& configurations) {
            Json results = Json::array();
            for (const int configuration : configurations)
                results.push_back({{"status", "ok"},
                                   {"device", Json::object()},
                                   {"config", {{"A", configuration}}},
                                   {"method", method},
                                   {"launches",
                                    {{{"kernel", "k\x1b[2J\u009b"},
                                      {"global", {size}},
                                      {"time", {{"median_ns", median}, {"samples_ns", {median}}}}}}}});
            m_box.write(name, jsonText({{"results", results}}));
        };
        file("a.json", 100, 1000, "events", {1, 2});
        file("b.json", 200, 50000, "the host's clock", {1, 3});
        const Outcome outcome = m_box.run({"compare", "a.json", "b.json", "--fail-slower", "5%"});
        QCOMPARE(outcome.exitCode, 1);
        KS_CONTAINS(outcome.out, "k?[2J?  ");
        KS_CONTAINS(outcome.out, "too few samples to tell; seems 50");
        for (const char* warning : {"global size: 100 and 200", "different methods",
                                    "a.json has no result for A=3", "b.json has no result for A=2"})
            KS_CONTAINS(outcome.err, warning);
    }

    void dataFilesKeepTheirValues()
    {
        write("global ushort* y", "", "[[launch]]\nglobal = 1");
        const auto values = [&](const std::string& flags) {
            return result("--once --print y --set y.file=" + flags)["buffers"]["y"]["values"];
        };
        writePicture({2, 1, 1, toBytes("\x2c\x01\xff\xff"), 2}, m_box.path("deep.png"));
        QCOMPARE(values("deep.png --save y=again.png"), Json({300, 65535}));
        QCOMPARE(values("again.png"), Json({300, 65535}));
        m_box.write("deep.pgm", "P5\n# depth\n2 1\n4095\n\x01\x2c\x0f\xff");
        QCOMPARE(values("deep.pgm"), Json({300, 4095}));
        const std::string arrays = sourcePath("tests/data/arrays.npz"),
                          tensors = sourcePath("tests/fuzz/seeds/safetensors/two");
        QCOMPARE(values(arrays), Json({1, 2, 3}));
        QCOMPARE(values(arrays + ":other"), Json({7, 8}));
        std::filesystem::copy(tensors, m_box.path("m.safetensors"));
        QCOMPARE(values("m.safetensors:x"), Json({3, 4}));
        QCOMPARE(values("m.safetensors:w --set y.type=float"), Json({1, -2.5}));
        KS_CONTAINS(run("run k.toml --set y.file=m.safetensors").err, "no array 'y' among w, x");
        m_box.write("w.pt", "12345678");
        KS_CONTAINS(run("run k.toml --set y.file=w.pt").err, "a PyTorch file");
        m_box.write("t.csv", "Title\n3,5\n5,5\n");
        KS_CONTAINS(run("run k.toml --once --set y.file=t.csv --set y.type=float").err,
                    "t.csv:2: '3,5' could be one number");
        QCOMPARE(values("t.csv --set y.type=float --set y.separator=,"), Json({3, 5, 5, 5}));
        QCOMPARE(values("t.csv --set y.type=float --set y.decimal=,"), Json({3.5, 5.5}));
    }

    void aJournalOutlivesAFailureButNotOtherData()
    {
        write("global const int* x, global int* y", "y[i] = x[i];",
              "tune.g = [1, 2]\nargs.x.file = 'x.csv'\nargs.y = { count = 1, expect = 2 "
              "}\n[[launch]]\nglobal = 1");
        const auto written = std::filesystem::last_write_time(m_box.write("x.csv", "1\n"));
        const auto journals = [&] {
            return std::distance(std::filesystem::directory_iterator(cacheDir() + "/tuning"), {});
        };
        std::filesystem::remove_all(cacheDir() + "/tuning");
        QCOMPARE(run("tune k.toml --once").exitCode, 1);
        QCOMPARE(journals(), 1);
        std::filesystem::last_write_time(m_box.write("x.csv", "2\n"), written);
        QCOMPARE(run("tune k.toml --once").exitCode, 0);
        QCOMPARE(journals(), 1);
    }

    void aFailureReplacesNoFile()
    {
        write("global int* y", "y[i] = A;",
              "defines.A = [1, 2]\nargs.y = { count = 1, expect = 1 }\n[[launch]]\nglobal = 1");
        QCOMPARE(run("run k.toml --once -o good.json --save y=good.csv").exitCode, 0);
        const std::string good = m_box.read("good.json");
        QCOMPARE(run("run k.toml --once -o good.json --save y=good.csv --set A=2").exitCode, 1);
        QCOMPARE(run("tune k.toml --once -o good.json --set y.expect=3").exitCode, 1);
        QCOMPARE(m_box.read("good.json") + m_box.read("good.csv") + m_box.read("good.failed.csv"),
                 good + "1\n2\n");
        for (const char* flags :
             {"-o nowhere/r.json", "--save y=nowhere/y.npy", "--save y=y.npz", "--print z"}) {
            const Outcome outcome = run("tune k.toml "s + flags);
            QCOMPARE(outcome.exitCode, 2);
            QCOMPARE(outcome.out, ""s);
        }
    }

    void noChildOfALauncherOutlivesUs()
    {
        const std::string launcher =
            m_box.write("queue", "trap '' TERM; env -i sleep 100 & echo $$ $! > ids; mv ids started; wait");
        for (const int signal : {SIGINT, SIGKILL}) {
            std::filesystem::remove(m_box.path("started"));
            QProcess app;
            app.setWorkingDirectory(QString::fromStdString(m_box.path()));
            app.start(QString::fromStdString(buildPath("bin/kernelscope")),
                      {"devices", "--via", QString::fromStdString("sh " + launcher)});
            QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(m_box.path("started")), 60'000);
            kill(static_cast<int>(app.processId()), signal);
            QVERIFY(app.waitForFinished());
            for (const std::string& id : splitWords(m_box.read("started")))
                QTRY_VERIFY_WITH_TIMEOUT(!isAlive(std::stoi(id)), 20'000);
        }
    }

    void endlessFillingEnds()
    {
        write("global int* y", "",
              "args.y = { count = 1, fill = 'sum(k, 0, 1 << 50, k)' }\n[[launch]]\nglobal = 1");
        KS_CONTAINS(run("run k.toml --timeout 1").err,
                    "filling the buffers took longer than its limit of 6 s");
    }
};

QTEST_GUILESS_MAIN(VerdictsTest)
#include "tst_verdicts.moc"
