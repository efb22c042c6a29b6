// Replays the fuzzers' seeds, among them each input that once broke a parser.
#include "engine/client/files/Files.h"
#include "tests/fuzz/Targets.h"
#include "tests/support/Sandbox.h"

#include <filesystem>

using namespace ks;
using namespace ks::test;

class SeedsTest : public QObject {
    Q_OBJECT

private slots:
    void isTakenOrRefused_data()
    {
        QTest::addColumn<QString>("seed");
        for (const auto& [name, target] : fuzz::targets()) {
            for (const auto& file :
                 std::filesystem::directory_iterator(sourcePath("tests/fuzz/seeds/" + name)))
                QTest::addRow("%s/%s", name.c_str(), file.path().filename().c_str())
                    << QString::fromStdString(file.path());
        }
    }

    void isTakenOrRefused()
    {
        QFETCH(QString, seed);
        const std::filesystem::path path = seed.toStdString();
        const fuzz::Target target = fuzz::targets().at(path.parent_path().filename());
        QVERIFY_THROWS_NO_EXCEPTION(target(readFile(path, 1 << 20)));
    }
};

QTEST_GUILESS_MAIN(SeedsTest)
#include "tst_seeds.moc"
