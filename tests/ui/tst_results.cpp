// What the window says of a run that is odd, under way or refused.
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/Screenshots.h"
#include "tests/ui/WindowDriver.h"
#include "ui/charts/Chart.h"

#include <QComboBox>

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* store = "kernel void k(int level, global int* y) { y[get_global_id(0)] = level; }\n";

std::string writeExperiment(const Sandbox& box, const std::string& settings)
{
    box.write("k.cl", store);
    return box.write("k.toml", "source = 'k.cl'\n" + settings);
}

} // namespace

class ResultsTest : public QObject {
    Q_OBJECT

private slots:
    void aRefusedRunHasNoTime()
    {
        const Sandbox box;
        box.write("three.csv", "1\n1\n1\n");
        WindowDriver user(
            {writeExperiment(box, "[args]\nlevel = 1\ny = { count = 8, expect_file = 'three.csv' }")});
        QCOMPARE(user.run(), "Cannot run");
        KS_CONTAINS(user.label("detail").toStdString(), "three.csv");
        QCOMPARE(user.label("time"), "");
        QVERIFY(user.workspace.history.chart().empty());
        photograph(user.window, "refused");
    }

    void eachKernelOfAFileRuns()
    {
        const Sandbox box;
        WindowDriver user({box.write("two.cl", concat(store, replaced(store, " k(", " other(")))});
        QVERIFY(user.run().startsWith("Ran"));
        QCOMPARE(user.workspace.history.shown()->results.size(), 2U);
        photograph(user.window, "two-kernels");
        user.fill("launch.0.kernel", "other");
        QTRY_COMPARE_WITH_TIMEOUT(user.find<QLineEdit>("args.level")->placeholderText(), "1", patience);
        user.run();
        QCOMPARE(user.workspace.history.shown()->results.size(), 1U);
    }

    void theRooflineDoesNotAskForFlopsThatAreZero()
    {
        const Sandbox box;
        WindowDriver user({writeExperiment(box, "[[launch]]\nglobal = 64\nflops = 0")});
        user.run();
        user.showTab("Timing");
        user.choose("Timing chart", 4);
        const auto advice = [&] {
            for (const Chart* chart : user.window.findChildren<Chart*>()) {
                if (chart->isVisible())
                    return chart->accessibleDescription();
            }
            return QString();
        };
        QTRY_VERIFY(advice().startsWith("With 0 flops"));
    }

    void theMeanFollowsADrag()
    {
        const Sandbox box;
        WindowDriver user({writeExperiment(box, "[args]\nlevel = 1\ny = { shape = [8, 8] }")});
        user.click("Live");
        user.settle();
        QWidget* ruler = user.find("Drag level");
        QTest::mousePress(ruler, Qt::LeftButton, {}, {0, 5});
        QMouseEvent move(QEvent::MouseMove, QPointF(60, 5), QPointF(), Qt::NoButton, Qt::LeftButton, {});
        QCoreApplication::sendEvent(ruler, &move);
        const QString level = user.find<QLineEdit>("args.level")->text();
        QVERIFY(level.toInt() > 9);
        QTRY_VERIFY_WITH_TIMEOUT(user.label("summary").contains("mean " + level), patience);
        QTest::mouseRelease(ruler, Qt::LeftButton);
    }

    void aFirstSaveNamesNeighboursRelatively()
    {
        const Sandbox box;
        WindowDriver user;
        user.press(Qt::Key_N);
        user.find("args.x.fill");
        user.workspace.experiment.setInputFile("x", box.write("work/x.csv", "1\n2\n"));
        user.answerFileDialog("Save", qt(box.path("work/mine.cl")));
        KS_CONTAINS(box.read("work/mine.toml"), "file = \"x.csv\"");
    }

    void aNewKernelIsInTheChosenLanguage()
    {
        const Sandbox box;
        WindowDriver user;
        user.press(Qt::Key_2);
        user.showTab("Examples");
        user.choose("Language of examples and new kernels",
                    user.find<QComboBox>("Language of examples and new kernels")->findText("CUDA"));
        user.press(Qt::Key_N);
        KS_CONTAINS(user.workspace.files.current()->text(), "__global__");
    }
};

QTEST_MAIN(ResultsTest)
#include "tst_results.moc"
