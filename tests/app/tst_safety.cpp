// The real program when it is killed, given files past a limit or of a newer format, or run abroad.
#include "engine/client/files/TextFormat.h"
#include "engine/common/system/Process.h"
#include "tests/support/Processes.h"
#include "tests/support/Sandbox.h"

#include <QProcess>

#include <csignal>

using namespace ks;
using namespace ks::test;

namespace {

const std::string copyKernel = "// Größe\nkernel void k(global const float* x, global float* y)\n"
                               "{ int i = get_global_id(0); y[i] = SCALE * x[i]; }\n";

std::string many(const std::string& text, int count)
{
    std::string all;
    for (int k = 0; k < count; ++k)
        all += replaced(text, "@", concat(k));
    return all;
}

} // namespace

class SafetyTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    std::string refusal(const std::vector<std::string>& arguments) const
    {
        const Outcome outcome = m_box.run(arguments);
        return concat(outcome.exitCode, ' ', outcome.out, outcome.err);
    }

private slots:
    void noWorkerOutlivesTheApp_data()
    {
        QTest::addColumn<int>("number");
        QTest::newRow("kill -9") << SIGKILL;
        QTest::newRow("Ctrl+C") << SIGINT;
    }

    void noWorkerOutlivesTheApp()
    {
        QFETCH(int, number);
        const std::string source =
            m_box.write("spin.cl", "kernel void k(global volatile int* y) { while (*y == 0) {} }");
        QProcess app;
        app.start(QString::fromStdString(buildPath("bin/kernelscope")),
                  {"run", QString::fromStdString(source), "--device=cpu", "--set=y.fill=0", "--timeout=100"});
        QVERIFY(app.waitForStarted());
        const auto id = static_cast<int>(app.processId());
        const auto hasSpun = [](int child) {
            const std::vector<std::string> fields = statOf(child);
            return fields.size() > 11 && parseInteger(fields[11]) > 150; // hundredths of a second
        };
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::any_of(descendants(id), hasSpun), 90'000);
        const std::vector<int> family = descendants(id);
        kill(id, number);
        QVERIFY(app.waitForFinished());
        QVERIFY(number == SIGKILL || app.exitCode() == 130);
        QTRY_VERIFY_WITH_TIMEOUT(std::ranges::none_of(family, isAlive), 20'000);
    }

    void aNewerFormatIsRefusedByName()
    {
        m_box.write("new.toml", "format = 2\nfuture = true");
        KS_CONTAINS(refusal({"run", "new.toml"}),
                    "2 kernelscope: new.toml:1:10: format: this file has format 2");
        m_box.write("report.json", R"({"format": 2, "platforms": []})");
        m_box.write("results.json", R"({"format": 2, "results": []})");
        for (const std::string name : {"report.json", "results.json"}) {
            KS_CONTAINS(refusal({"compare", name, name}), "2 kernelscope: " + name);
            KS_CONTAINS(refusal({"compare", name, name}), "format 2");
        }
    }

    void anUnknownStatusIsNotTakenForAnother()
    {
        m_box.write("edited.json", R"({"results": [{"status": "OK", "device": {}}]})");
        KS_CONTAINS(refusal({"compare", "edited.json", "edited.json"}), "the status 'OK' is unknown");
    }

    void filesFromWindowsRunWithAccentsAndADecimalComma()
    {
        const std::string numbers = m_box.write(
            "numbers", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
        runProgram({"localedef", "-c", "-i", numbers, m_box.path("de_DE")}, 60, {});
        QVERIFY(std::filesystem::exists(m_box.path("de_DE/LC_NUMERIC")));

        using Encoding = TextFormat::Encoding;
        const auto save = [&](const std::string& name, const std::string& text, Encoding encoding) {
            m_box.write("Mes données/" + name, encodeText(text, {encoding, encoding != Encoding::Latin1,
                                                                 TextFormat::LineEnd::CrLf}));
        };
        save("en-têtes/é.h", copyKernel, Encoding::Latin1);
        save("Noyau 1.CL", "#include \"en-têtes\\é.h\"\n", Encoding::Utf16Little);
        save("entrées/x.csv", "Größe\n1,5\n-2\n", Encoding::Latin1);
        save("à faire.TOML",
             "source = 'Noyau 1.CL'\ndefines.SCALE = 0.5\n[args]\nx.file = 'entrées\\x.csv'\ny.count = 2\n",
             Encoding::Utf8);
        const Outcome outcome =
            m_box.run({"run", "Mes données/à faire.TOML", "--once", "--save", "y=résultat 1.csv"},
                      {{"LOCPATH", m_box.path()}, {"LC_ALL", ""}, {"LC_NUMERIC", "de_DE"}});
        QVERIFY2(outcome.exitCode == 0, (outcome.out + outcome.err).c_str());
        QCOMPARE(m_box.read("résultat 1.csv"), std::string("0.75\n-1\n"));
    }

    void aLargeDataFileArrivesWhole()
    {
        std::vector<int> values(4'500'001);
        for (std::size_t k = 0; k < values.size(); ++k)
            values[k] = static_cast<int>(k);
        m_box.write("large.bin", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int)});
        m_box.write("keep.cl", "kernel void k(global int* y) { y[0] = 0; }");
        const Outcome outcome = m_box.run({"run", "keep.cl", "--once", "--json", "--global=1",
                                           "--set=y.file=large.bin", "--set=y.expect=i"});
        QVERIFY2(outcome.exitCode == 0, outcome.out.c_str());
        QCOMPARE(outcome.json()["results"][0]["buffers"]["y"]["count"], Json(values.size()));
    }

    void whatPassesALimitIsRefused()
    {
        m_box.write("k.cl", "kernel void k(global int* y) {}");
        const auto sparse = [&](const std::string& name, std::uint64_t size) {
            std::filesystem::resize_file(m_box.write(name, ""), size);
            return name;
        };
        const auto experiment = [&](const std::string& toml) {
            return refusal({"run", m_box.write("limit.toml", "source = 'k.cl'\n" + toml)});
        };
        KS_CONTAINS(refusal({"run", sparse("big.cl", 65 << 20)}), "limit of 64 MiB");
        KS_CONTAINS(refusal({"run", sparse("big.toml", 5 << 20)}), "limit of 4 MiB");
        KS_CONTAINS(refusal({"report", "-o", "a.md", "--from", sparse("big.json", 65 << 20)}),
                    "limit of 64 MiB");
        KS_CONTAINS(experiment("args.y.file = '" + sparse("big.bin", 9ULL << 30) + "'"), "limit of 8 GiB");
        KS_CONTAINS(experiment("args.y = " + many("[", 40)), "limit of 32");
        KS_CONTAINS(experiment("args.y.count = '" + many("(", 300) + "'"), "200");
        KS_CONTAINS(experiment("[sweep]\n" + many("n@ = [1, 2]\n", 70)), "at most 10000 problem sizes");
        const std::string wide = m_box.write("wide.json", "{" + many("\"@\": 0, ", 10'001) + "}");
        KS_CONTAINS(refusal({"report", "-o", "a.md", "--from", wide}), "more than 10000 keys");
        for (int level = 0; level < 30; ++level)
            m_box.write(concat(level, ".cl"), many(concat("#include \"", level + 1, ".cl\"\n"), 2));
        KS_CONTAINS(refusal({"run", "0.cl"}), "included more than");
    }
};

QTEST_GUILESS_MAIN(SafetyTest)
#include "tst_safety.moc"
