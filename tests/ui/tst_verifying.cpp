// Verdicts, varying and lost files, as the window shows them.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/playground/RunBar.h"

#include <QMenu>

#include <filesystem>

using namespace ks;
using namespace ks::test;

class VerifyingTest : public QObject {
    Q_OBJECT

    static std::string experiment(const Sandbox& box)
    {
        box.write("k.cl", "kernel void k(int n, global float* y)\n{\n    int i = get_global_id(0);\n    if "
                          "(i < n / 4 * 4)\n        y[i] = sqrt(i + 1.0f) / 3;\n}\n");
        return box.write("k.toml", "source = 'k.cl'\ntune.group = [64, 32]\n[args]\nn = 1024\ny = { count = "
                                   "'n', expect = 'sqrt(i + 1) / 3' }\n"
                                   "[[launch]]\nglobal = 'round_up(n, group)'\nlocal = 'group'\n");
    }

private slots:
    void initTestCase() { qputenv("POCL_DEVICES", "pthread basic"); }

    void varyFindsWhatARunMisses()
    {
        const Sandbox box;
        WindowDriver user({experiment(box)});
        QCOMPARE(user.run(), "Verified");
        QVERIFY(user.label("detail").startsWith("Worst error"));
        QMenu* sizes = user.window.runBar().commands().vary->menu();
        emit sizes->aboutToShow();
        QCOMPARE(sizes->actions().size(), 1);
        sizes->actions()[0]->trigger();
        QCOMPARE(user.settle(), "Wrong when varied");
        QVERIFY(user.label("detail").startsWith("Right only when n is a multiple of 4"));
        // A busy machine adds warnings about the time.
        QVERIFY(std::ranges::any_of(user.workspace.problems.all(), [](const Diagnostic& problem) {
            return contains(problem.message, "at n = 1, y[0] is 0");
        }));

        std::filesystem::remove(box.path("k.cl"));
        QVERIFY(user.label("lost").contains("deleted"));
        user.click("Save Again");
        KS_CONTAINS(box.read("k.cl"), "kernel void k");
    }

    void tuningCoversAllDevices()
    {
        const Sandbox box;
        WindowDriver user({experiment(box)}, "all");
        user.workspace.runner.tune(0);
        user.settle();
        std::set<std::string> winning;
        for (const RunResult& result : user.workspace.history.shown()->results) {
            if (result.best)
                winning.insert(result.deviceName);
        }
        QVERIFY(winning.size() >= 2);
    }
};

QTEST_MAIN(VerifyingTest)
#include "tst_verifying.moc"
