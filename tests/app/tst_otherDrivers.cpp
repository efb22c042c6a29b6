// Every OpenCL example runs, is profiled and is traced on drivers other than the system's PoCL.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <QDir>

using namespace ks;
using namespace ks::test;

class OtherDriversTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::map<std::string, std::string> m_environment;

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<std::string>("library");
        QTest::addColumn<int>("oldestVersion");
        QTest::newRow("PoCL 7") << buildPath("pocl-7/lib/libpocl.so.2") << 7;
        // Debian 12's has groups of at most 32 work-items.
        QTest::newRow("Rusticl") << std::string("libRusticlOpenCL.so.1") << 25;
    }

    void init()
    {
        QFETCH_GLOBAL(std::string, library);
        QFETCH_GLOBAL(int, oldestVersion);
        m_box.write("vendors/driver.icd", library + '\n');
        m_environment = {{"OCL_ICD_VENDORS", m_box.path("vendors")},
                         {"KERNELSCOPE_CUDA", m_box.path("no-libcuda.so")},
                         {"RUSTICL_ENABLE", "llvmpipe"},
                         {"RUSTICL_FEATURES", "fp64"}};
        static std::map<std::string, std::int64_t> versions;
        if (!versions.contains(library)) {
            const Outcome outcome = m_box.run({"devices", "--json"}, m_environment);
            const std::string version =
                outcome.json().value("/platforms/0/devices/0/properties/CL_DRIVER_VERSION"_json_pointer, "0");
            versions[library] = parseInteger(split(version, '.').at(0)).value();
        }
        if (versions[library] < oldestVersion)
            QSKIP(concat("needs version ", oldestVersion, " or later of ", library).c_str());
    }

    void anExampleRunsIsProfiledAndIsTraced_data()
    {
        QTest::addColumn<std::string>("path");
        for (const QFileInfo& file :
             QDir(sourcePath("resources/examples").c_str()).entryInfoList({"*.toml"})) {
            if (!file.baseName().endsWith("-cuda"))
                QTest::newRow(qPrintable(file.baseName())) << file.filePath().toStdString();
        }
    }

    void anExampleRunsIsProfiledAndIsTraced()
    {
        QFETCH(std::string, path);
        const Outcome profiled = m_box.run({"profile", path, "--once", "--json"}, m_environment);
        QVERIFY2(profiled.exitCode == 0, profiled.err.c_str());
        Json result = profiled.json()["results"][0];
        QCOMPARE(result["status"], Json("ok"));
        QCOMPARE(result["profile"]["verified"], Json(true));
        QVERIFY(result["profile"]["lines"].size() > 1);

        const Outcome traced = m_box.run({"trace", path, "--item", "1", "--json"}, m_environment);
        QVERIFY2(traced.exitCode == 0, traced.err.c_str());
        Json trace = traced.json()["results"][0]["trace"];
        QCOMPARE(trace["verified"], Json(true));
        QVERIFY(trace["steps"].size() > 1);
    }
};

QTEST_GUILESS_MAIN(OtherDriversTest)
#include "tst_otherDrivers.moc"
