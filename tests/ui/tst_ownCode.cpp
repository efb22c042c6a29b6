// Capturing, attaching a source, a Python reference and exporting, as the window offers them.
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/capture/CaptureDialog.h"

#include <QAbstractItemModelTester>
#include <QPlainTextEdit>
#include <QTreeView>

#include <filesystem>

using namespace ks;
using namespace ks::test;

class OwnCodeTest : public QObject {
    Q_OBJECT

    static void trigger(WindowDriver& user, const QString& entry)
    {
        for (QAction* action : user.window.findChildren<QAction*>()) {
            if (action->iconText() == entry)
                return action->trigger();
        }
        throw std::runtime_error("no " + entry.toStdString());
    }

    static void capture(WindowDriver& user, const Sandbox& box, const std::string& arguments)
    {
        trigger(user, "Capture…");
        user.fill("Program", qt(concat("'", capturable("python3"), "' '",
                                       sourcePath("tests/data/capture/simple.py"), "' ", arguments)));
        user.fill("Start in", qt(box.path()));
        user.click("Capture");
    }

private slots:
    void aStoppedProgramIsCapturedOpenedAndExported()
    {
        const Sandbox box;
        WindowDriver user;
        capture(user, box, "wait");
        WindowDriver::waitFor([&] { return std::filesystem::exists(box.path("waiting")); }, "the program");
        QTRY_COMPARE(user.find<QPlainTextEdit>("The program's output")->toPlainText(), "grown\n");
        QTest::mouseClick(user.window.findChild<CaptureDialog*>()->findChild<QAbstractButton*>("startOrStop"),
                          Qt::LeftButton);
        QAbstractItemModel* table = user.find<QTreeView>("Kernels")->model();
        const QAbstractItemModelTester tester(table);
        WindowDriver::waitFor([&] { return user.label("captureSummary").contains("Saved: 1 of 1"); },
                              "the capture");
        QCOMPARE(table->index(0, CaptureModel::Launches).data(), "3");
        QCOMPARE(table->index(0, CaptureModel::Outcome).data(), "Verified");
        user.click("&Open Experiment");
        user.workspace.runner.run();
        QCOMPARE(user.settle(), "Verified");
        user.answerFileDialog("Export Program…", qt(box.path("out.py")));
        WindowDriver::waitFor([&] { return user.label("status").startsWith("Exported"); }, "the export");
        KS_CONTAINS(runProgram({systemPython, box.path("out.py")}, 60).output, "verified");
    }

    void aBinaryGetsItsSource()
    {
        const Sandbox box;
        const std::string program = sourcePath("tests/data/capture/simple.py");
        QCOMPARE(runProgram({"env", "-C", box.path(), systemPython, program, "save"}, 60).exitCode, 0);
        QCOMPARE(box.run({"capture", "--", capturable("python3"), program, "load"}).exitCode, 0);
        const std::string source = box.write(
            "mine.cl",
            "kernel void grow(global float* values, float step) { values[get_global_id(0)] += step; }");
        WindowDriver user({box.path("capture-simple/grow.toml")});
        WindowDriver::waitFor([&] { return user.workspace.inspector.inspection().built; }, "the compiler");
        user.answerFileDialog("Attach Source…", qt(source));
        WindowDriver::waitFor([&] { return user.label("status").startsWith("Attached"); }, "the source");
        QCOMPARE(user.workspace.files.current()->path(), source);
        user.workspace.runner.run();
        QCOMPARE(user.settle(), "Verified");
    }

    void aSkeletonRunsAndItsTracebackIsAProblem()
    {
        const Sandbox box;
        box.write("k.toml", "source = 'k.cl'\n[args]\nn = 64\n");
        WindowDriver user({box.write("k.cl", "kernel void k(global const float* in, global float* y, int n)\n"
                                             "{ int i = get_global_id(0); if (i < n) y[i] = 2 * in[i]; }")});
        WindowDriver::waitFor([&] { return user.workspace.inspector.inspection().built; }, "the compiler");
        trigger(user, "Add Python Reference");
        WindowDriver::waitFor([&] { return user.workspace.files.current()->path() == box.path("k.py"); },
                              "the script");
        Document& script = *user.workspace.files.current();
        KS_CONTAINS(script.text(), "def expected(n, in_, y):");
        QVERIFY(user.run().startsWith("Ran"));
        script.change(replaced(replaced(script.text(), "# \"", "\""), "...", "2 * missing"));
        user.run();
        const Diagnostic problem = user.workspace.problems.all().back();
        KS_CONTAINS(problem.message, "NameError");
        KS_CONTAINS(split(script.text(), '\n').at(static_cast<std::size_t>(problem.place.line - 1)),
                    "missing");
        script.change(replaced(script.text(), "missing", "in_"));
        QCOMPARE(user.run(), "Verified");
        user.press(Qt::Key_S);
        QCOMPARE(box.run({"run", "k.toml", "--once", "--json"}).json()["results"][0]["verified"], Json(true));
    }
};

QTEST_MAIN(OwnCodeTest)
#include "tst_ownCode.moc"
