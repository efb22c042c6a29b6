#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

using namespace ks;
using namespace ks::test;

class Drafting : public QObject {
    Q_OBJECT

    Sandbox m_box;

    Json runOnce(const std::string& file, const std::map<std::string, std::string>& environment = {})
    {
        return m_box.run({"run", file, "--once", "--device", "portable", "--json"}, environment)
            .json()
            .at("results")
            .at(0);
    }

private slots:
    void initTestCase()
    {
        m_box.write(
            "a folder/pick.cl",
            "kernel void pick(global const int* at, global const float* x, global float* y, int items)\n"
            "{ int i = get_global_id(0); if (i < items) y[i] = GAIN * x[at[i]]; }\n");
        m_box.write("twice.cl", "kernel void twice(global float* v, int count) { if (get_global_id(0) < "
                                "count) v[get_global_id(0)] *= 2; }");
    }

    void aDraftRunsWithNothingLeftToGuess()
    {
        m_box.write("out/keep", "");
        const Outcome outcome = m_box.run({"draft", "a folder/pick.cl", "-D", "GAIN=3", "--set", "items=500",
                                           "-o", "out/pick.toml", "--json"});
        QCOMPARE(outcome.json()["unresolved"], Json::array({"at"}));
        const std::string toml = m_box.read("out/pick.toml");
        KS_CONTAINS(toml, "# Unresolved: its values index another buffer.\nat = ");
        KS_CONTAINS(toml, "# Guessed: as large as its largest index.\ny = { count = \"items\" }");
        Json result = runOnce("out/pick.toml");
        QCOMPARE(result["status"], Json("ok"));
        QCOMPARE(result["guessed"], Json::object());
        QCOMPARE(result["buffers"]["y"]["count"], Json(500));
    }

    void anExperimentIsKeptAndCompleted()
    {
        m_box.write("mine.toml", "# Mine\nsource = 'twice.cl'\n\n[args]\ncount = 12 # a dozen\n");
        const std::string toml = m_box.run({"draft", "mine.toml"}).out;
        KS_CONTAINS(toml, "# Mine\nsource = 'twice.cl'\n\n[args]\ncount = 12 # a dozen\n# Guessed");
        KS_CONTAINS(toml, "global = \"count\"");
    }

    void aBuildErrorWritesNothing()
    {
        m_box.write("broken.cl", "kernel void k() { nonsense }");
        QCOMPARE(m_box.run({"draft", "broken.cl", "-o", "broken.toml"}).exitCode, 1);
        QVERIFY(!QFile::exists(QString::fromStdString(m_box.path("broken.toml"))));
    }

    void withoutLibclangItSaysSo()
    {
        Json result = runOnce("twice.cl", {{"KERNELSCOPE_LIBCLANG", m_box.path("absent.so")}});
        QCOMPARE(result["status"], Json("ok"));
        QCOMPARE(result["unresolved"], Json::array({"v", "count"}));
        KS_CONTAINS(jsonText(result["warnings"]), "libclang is not installed");
    }
};

QTEST_GUILESS_MAIN(Drafting)
#include "tst_draft.moc"
