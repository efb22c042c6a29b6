#include "engine/client/files/ImageFile.h"
#include "engine/common/base/Text.h"
#include "model/CommandText.h"
#include "model/results/LineDiff.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/charts/Chart.h"
#include "ui/results/DataPane.h"
#include "ui/results/PictureView.h"

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QDropEvent>
#include <QListWidget>
#include <QMimeData>
#include <QRegularExpression>
#include <QTableView>
#include <QTreeView>

#include <random>

using namespace ks;
using namespace ks::test;
using namespace std::string_literals;

namespace {

const std::string kernel = "__kernel void k(float a, __global const float* x, __global float* y)\n{\n    int "
                           "i = get_global_id(0);\n    y[i] = a * x[i];\n}\n";
const std::string settings = R"(# Mine
source = "k.cl"

[args]
a = 2.0  # the scale
x = { count = 1000, fill = "i" }
y = { count = 1000, expect = "a * x[i]" }

[[launch]]
global = 1000
)";

std::string writeExperiment(const Sandbox& sandbox, const std::string& source = kernel,
                            const std::string& toml = settings)
{
    sandbox.write("k.cl", source);
    return sandbox.write("k.toml", toml);
}

QString cell(WindowDriver& user, int row, int column = 0)
{
    const QAbstractItemModel* model = user.find<QTableView>("Buffer values")->model();
    return model->index(row, column).data().toString();
}

QString currentCell(WindowDriver& user)
{
    return user.find<QTableView>("Buffer values")->currentIndex().data().toString();
}
const ChartData& chartOf(WindowDriver& user, const QString& title)
{
    return user.find<Chart>(title)->data();
}

/// QScintilla 2.14's own annotation() gives the right length, but not the text.
std::string annotationAt(const Editor& editor, unsigned long line)
{
    std::string text(static_cast<std::size_t>(editor.SendScintilla(Editor::SCI_ANNOTATIONGETTEXT, line)),
                     ' ');
    editor.SendScintilla(Editor::SCI_ANNOTATIONGETTEXT, line, static_cast<void*>(text.data()));
    return text;
}

} // namespace

class Playground : public QObject {
    Q_OBJECT
private slots:
    void initTestCase()
    {
        static const QtMessageHandler usual = qInstallMessageHandler(
            [](QtMsgType type, const QMessageLogContext& context, const QString& text) {
                if (!text.startsWith("This plugin does not support"))
                    usual(type, context, text);
            });
    }

    void oneClickRunsAnExample()
    {
        const Sandbox sandbox;
        WindowDriver user;
        const QAbstractItemModelTester tester(&user.workspace.history);
        QTRY_VERIFY_WITH_TIMEOUT(user.workspace.devices.isSettled(), patience);
        user.click("Run an example");
        QCOMPARE(user.settle(), "Verified");
        QVERIFY(user.label("time").contains("s ±"));
        QTRY_VERIFY(user.label("summary").startsWith("float[1048576]"));
        QCOMPARE(user.find<QLineEdit>("args.x.fill")->text(), "i % 7");
        for (const QString tab : {"Timing", "Resources", "Code", "Launch", "Data"})
            user.showTab(tab);
        for (const QWidget* widget : user.window.playground().findChildren<QWidget*>()) {
            const bool needsName =
                qobject_cast<const QLineEdit*>(widget) || qobject_cast<const QComboBox*>(widget);
            QVERIFY2(!needsName || !widget->isVisible() || !widget->accessibleName().isEmpty(),
                     widget->metaObject()->className());
        }
    }

    void errorsShowAsYouTypeAndAClickGoesThere()
    {
        const Sandbox sandbox;
        sandbox.write("scale.h", "// fine\n");
        WindowDriver user({writeExperiment(sandbox, "#include \"scale.h\"\n" + kernel)});
        user.retype("a * x", "b * x");
        QTRY_VERIFY_WITH_TIMEOUT(contains(annotationAt(user.editor(), 4), "'b'"), patience);
        user.retype("b * x", "a * x");
        QTRY_VERIFY_WITH_TIMEOUT(user.workspace.problems.all().empty(), patience);
        sandbox.write("scale.h", "// fine\nwrong;;(\n");
        QTRY_VERIFY_WITH_TIMEOUT(!user.workspace.problems.all().empty(), patience);
        auto* list = user.find<QListWidget>("Problems");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->item(0)).center());
        QTRY_COMPARE(user.editor().file().path(), sandbox.path("scale.h"));
        QVERIFY(user.workspace.history.records().empty());
    }

    void everyFailureIsToldAndTheNextRunWorks()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        QCOMPARE(user.run(), "Verified");
        user.retype("a * x[i];", "a * x[i] +;");
        QCOMPARE(user.run(), "Build error");
        QTRY_COMPARE(cell(user, 3), "6");
        user.retype(" +;", "; *(volatile __global int*)(size_t)(i + 8) = 1;");
        QCOMPARE(user.run(), "Fault");
        user.retype("*(volatile __global int*)(size_t)(i + 8) = 1;",
                    "while (((volatile __global float*)y)[0] == 0);");
        user.workspace.preferences.setValue(Preferences::Key::Timeout, 0.5);
        QCOMPARE(user.run(), "Timed out");
        user.workspace.preferences.setValue(Preferences::Key::Timeout, 60);
        user.click("Run");
        QTRY_COMPARE_WITH_TIMEOUT(user.workspace.runner.phase(), Activity::Running, patience);
        user.click("Stop");
        QCOMPARE(user.settle(), "Stopped");
        user.retype("== 0);", "== 1); if (i == 5) printf(\"<b>%d\", i);");
        QCOMPARE(user.run(), "Verified");
        user.showTab("Output");
        QCOMPARE(user.find("Output")->property("plainText").toString(), "<b>5");
    }

    void checkMarksWhatARunMisses()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        user.retype("a * x[i];", "a * x[i] + 0 * x[i + 1];");
        QCOMPARE(user.run(), "Verified");
        user.click("Sanitize");
        QTRY_VERIFY_WITH_TIMEOUT(contains(annotationAt(user.editor(), 3), "out-of-bounds read in 'x'"),
                                 patience);
    }

    void formAndTextAreOneDocument()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        const Document& toml = *user.workspace.experiment.document();
        QTRY_VERIFY_WITH_TIMEOUT(!user.workspace.inspector.inspection().kernels.empty(), patience);
        user.fill("args.a", "3.5");
        QCOMPARE(toml.text(), replaced(settings, "2.0", "3.5"));
        user.fill("args.x.fill", "i +* 2");
        QVERIFY(!user.find("args.x.fill")->accessibleDescription().isEmpty());
        user.press(Qt::Key_Z);
        QTRY_COMPARE(user.find<QLineEdit>("args.x.fill")->text(), "i");
        user.showTab("Launch");
        user.fill("launch.0.local", "10");
        user.press(Qt::Key_S);
        QCOMPARE(sandbox.read("k.toml"), replaced(settings, "2.0", "3.5") + "local = 10\n");

        user.showTab("Arguments");
        user.retype("float a,", "int extra, float a,");
        user.fill("args.extra", "7");
        QCOMPARE(user.find<QLineEdit>("args.a")->text(), "3.5");
        user.showFile("k.toml");
        user.retype("3.5", "4.5");
        QTRY_COMPARE(user.find<QLineEdit>("args.a")->text(), "4.5");
        user.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        KS_CONTAINS(QGuiApplication::clipboard()->text().toStdString(), "k.toml --device ");
        KS_CONTAINS(QGuiApplication::clipboard()->text().toStdString(), " --set a=4.5 --set extra=7");
        QCOMPARE(user.run(), "Verified");
    }

    void liveFollowsTypingAndDragging()
    {
        const Sandbox sandbox;
        WindowDriver user(
            {writeExperiment(sandbox, kernel, replaced(settings, ", expect = \"a * x[i]\"", ""))});
        user.click("Live");
        user.settle();
        user.retype("a * x[i]", "a * x[i] + 100");
        QTRY_COMPARE_WITH_TIMEOUT(cell(user, 1), "102", patience);
        user.settle();
        const std::size_t kept = user.workspace.history.records().size();
        QWidget* ruler = user.find("Drag a");
        QTest::mousePress(ruler, Qt::LeftButton, {}, {10, 5});
        for (const auto& [x, value] : {std::pair(35, "102.25"), {60, "102.5"}}) {
            QMouseEvent move(QEvent::MouseMove, QPointF(x, 5), QPointF(), Qt::NoButton, Qt::LeftButton, {});
            QCoreApplication::sendEvent(ruler, &move);
            QTRY_COMPARE_WITH_TIMEOUT(cell(user, 1), value, patience);
        }
        QTest::mouseRelease(ruler, Qt::LeftButton, {}, {60, 5});
        user.settle();
        QCOMPARE(user.workspace.history.records().size(), kept + 1);
        user.press(Qt::Key_Z);
        QTRY_COMPARE(user.find<QLineEdit>("args.a")->text(), "2.0");
        user.workspace.open(sandbox.write("other.cl", kernel));
        QVERIFY(!user.workspace.runner.isLive());
    }

    void dataViewsShowTheMismatches()
    {
        const Sandbox sandbox;
        WindowDriver user(
            {writeExperiment(sandbox, replaced(kernel, "a * x[i]", "a * x[i] + (i == 40 || i == 900)"))});
        QCOMPARE(user.run(), "2 mismatches");
        for (const char* value : {"81 ≠ 80", "1801 ≠ 1800"}) {
            user.click("Next mismatch");
            QTRY_COMPARE(currentCell(user), value);
        }
        user.fill("Go to index", "512\r");
        user.click("Hexadecimal");
        QTRY_COMPARE(currentCell(user), "0x44800000");
        QTRY_VERIFY(user.label("summary").contains("min 0   max 1998"));
        user.click("Histogram");
        QCOMPARE(chartOf(user, "Histogram of y").series.at(0).points.size(), 64U);
        user.click("Plot");
        auto* plot = user.find<Chart>("Values of y");
        QTRY_VERIFY(plot->valuesAt(plot->positionOf(550, 1101))
                        .contains(QRegularExpression("Index: 5[45].\ny: 1[01]")));
        for (const auto& [name, start] : {std::pair("a.png", "PNG"),
                                          {"a.svg", "<svg"},
                                          {"a.pdf", "%PDF"},
                                          {"a.csv", "\"Index\",\"y\""}}) {
            plot->exportTo(qt(sandbox.path(name)));
            KS_CONTAINS(sandbox.read(name), start);
        }
        user.click("Picture");
        user.choose("Kind of picture", 4);
        auto* picture = user.find<PictureView>("Picture of the buffer");
        QTRY_VERIFY(!picture->image().isNull() &&
                    picture->image().pixel(8, 1) != picture->image().pixel(9, 1) &&
                    picture->image().pixel(0, 0) == picture->image().pixel(0, 20));
        const double fitted = picture->scale();
        QTest::keyClick(picture, Qt::Key_Plus);
        QCOMPARE(picture->scale(), 2 * fitted);
        QTRY_VERIFY(user.label("summary").startsWith("x 1"));
        user.window.findChild<DataPane*>()->saveTo(qt(sandbox.path("y.csv")));
        QTRY_VERIFY(sandbox.read("y.csv").starts_with("0\n2\n4\n"));
    }

    void aDroppedPictureBecomesAnInput()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        writePicture({40, 25, 1, Bytes(1000, std::byte(255))}, sandbox.path("white.png"));
        QTRY_VERIFY_WITH_TIMEOUT(!user.workspace.inspector.inspection().kernels.empty(), patience);
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(qt(sandbox.path("white.png")))});
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent drop({5, 5}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&user.window, &enter);
        QCoreApplication::sendEvent(&user.window, &drop);
        KS_CONTAINS(user.workspace.experiment.document()->text(), "x = { file = \"white.png\" }");
        QCOMPARE(user.run(), "Verified");
        QTRY_COMPARE(cell(user, 5), "2");
    }

    void historyComparesRestoresAndSurvivesARestart()
    {
        const Sandbox sandbox;
        const std::string slow =
            "float s = 0; for (int k = 0; k < 400; ++k) s = sin(s + i); y[i] = (s > 9) + a";
        {
            WindowDriver user({writeExperiment(sandbox, replaced(kernel, "y[i] = a", slow))});
            user.workspace.preferences.setValue(Preferences::Key::Budget,
                                                1.5); // enough samples on a loaded machine
            user.run();
            user.press(Qt::Key_B);
            user.retype("400", "1");
            user.run();
            QVERIFY(user.label("speedup").contains("× faster"));
            user.showTab("Compare");
            KS_CONTAINS(user.find<CodeView>("Changes to the text")->text().toStdString(),
                        "\n+    float s = 0; for (int k = 0; k < 1;");
            user.click("A/B with Baseline");
            user.settle();
            QVERIFY(user.workspace.history.shownResult()->speedup->ratio > 2);
            user.workspace.exportResult(sandbox.path("r.html"));
            QTRY_VERIFY(contains(sandbox.read("r.html"), "<svg") &&
                        contains(sandbox.read("r.html"), "k &lt; 1;"));
        }
        WindowDriver user;
        QTRY_COMPARE(user.workspace.history.rowCount(), 3);
        QCOMPARE(user.workspace.history.baseline()->number, 1);
        user.showTab("Timing");
        QCOMPARE(chartOf(user, "Median time of each run, with its 95% interval").series.at(0).points.size(),
                 3U);
        QTest::keyClick(user.find("History"), Qt::Key_End);
        user.click("Restore This Run");
        KS_CONTAINS(user.editor().text().toStdString(), slow);
    }

    void anotherFileServesAsTheBaseline()
    {
        const Sandbox sandbox;
        const std::string slow =
            "float s = 0; for (int k = 0; k < 400; ++k) s = sin(s + i); y[i] = (s > 9) + a";
        sandbox.write("slow.cl", replaced(kernel, "y[i] = a", slow));
        const QString candidate = qt(sandbox.write("slow.toml", replaced(settings, "k.cl", "slow.cl")));
        WindowDriver user({writeExperiment(sandbox)});
        user.workspace.preferences.setValue(Preferences::Key::Budget, 1.5);
        user.answerFileDialog("A/B with File…", candidate);
        QCOMPARE(user.settle(), "Verified");
        QVERIFY(user.workspace.history.shownResult()->speedup.value().ratio > 2);
        QVERIFY(user.label("comparison").startsWith("Against slow.toml: "));
        KS_CONTAINS(user.find<CodeView>("Changes to the text")->text().toStdString(), "\n-    " + slow);
        QVERIFY(
            playgroundCommand(user.workspace).command.endsWith("--sample-time 1.5 --baseline " + candidate));

        sandbox.write("slow.cl", replaced(kernel, "y[i] =", "y[i + 1] ="));
        user.answerFileDialog("A/B with File…", candidate);
        QCOMPARE(user.settle(), "Fault");
        QVERIFY(user.label("detail").startsWith("In the baseline, "));
        QCOMPARE(user.workspace.history.rowCount(), 1);
    }

    void manyProblemsBorrowRoom()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox, replaced(kernel, "y[i] =", "b; c; d; e; f; g; y[i] ="))});
        const QWidget* messages = user.find("Messages");
        const int before = messages->height();
        QCOMPARE(user.run(), "Build error");
        QTRY_VERIFY(messages->height() > before + 30);
        user.retype("b; c; d; e; f; g;", " ");
        QCOMPARE(user.run(), "Verified");
        QTRY_COMPARE_WITH_TIMEOUT(messages->height(), before, patience);
    }

    void tuningAppliesItsWinner()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox, replaced(kernel, "a * x[i]", "a * x[i] + (GOOD != 2)"))});
        user.showTab("Tunables");
        user.fill("New name", "GOOD");
        user.click("Add Macro");
        user.fill("defines.GOOD", "1, 2, 3");
        user.press(Qt::Key_T);
        QCOMPARE(user.settle(), "Verified");
        QCOMPARE(user.find<QTreeView>("Results")->model()->rowCount(), 3);
        user.click("Apply");
        KS_CONTAINS(user.workspace.experiment.document()->text(), "GOOD = [2, 1, 3]");
        user.fill("New name", "a");
        user.click("Add Sweep");
        user.fill("sweep.a", "1, 4, 16");
        QCOMPARE(user.run(), "Verified");
        QCOMPARE(chartOf(user, "Time against a").series.at(0).points.at(2).x, 16);
    }

    void generatedCodeIsLinkedToItsSourceAndDiffed()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        user.run();
        user.showTab("Code");
        auto* listing = user.find<CodeView>("Listing");
        QTRY_VERIFY_WITH_TIMEOUT(listing->lines() > 1, patience);
        user.retype("a * x[i]", "a / x[i]");
        user.choose("Compare the code with", 1);
        QTRY_VERIFY_WITH_TIMEOUT(listing->text().contains(QRegularExpression("\n\\+.*div")), patience);

        user.workspace.open(sandbox.write(
            "c.cu", "__global__ void k(float* y)\n{\n    int i = threadIdx.x;\n    y[i] = y[i] / 3;\n}\n"));
        QTRY_VERIFY_WITH_TIMEOUT(user.workspace.inspector.isCurrent(), patience);
        if (!user.workspace.inspector.inspection().built)
            QSKIP("PoCL's code names no source lines, and NVRTC is not installed");
        QTRY_VERIFY_WITH_TIMEOUT(listing->text().contains(".entry"), patience);
        user.editor().goTo(4, 1);
        const int division = static_cast<int>(listing->text().section("div.", 0, 0).count('\n'));
        QCOMPARE(listing->markerFindNext(division, 1 << CodeView::Linked), division);
        listing->setFocus();
        listing->setCursorPosition(division - 1, 0);
        user.press(Qt::Key_Down, Qt::NoModifier);
        QTRY_COMPARE(user.editor().markerFindNext(0, 1 << CodeView::Linked), 3);
    }

    void theEditorEdits()
    {
        const Sandbox sandbox;
        WindowDriver user({writeExperiment(sandbox)});
        user.editor().goTo(4, 1);
        user.press(Qt::Key_Slash);
        QCOMPARE(user.editor().text(3), "    // y[i] = a * x[i];\n");
        user.press(Qt::Key_Slash);
        user.editor().goTo(5, 1);
        QTest::keyClicks(&user.editor(), "get_num_g\r");
        QCOMPARE(user.editor().text(4), "get_num_groups}\n");
        user.press(Qt::Key_H);
        user.fill("Find", "float");
        user.fill("Replace with", "float2");
        user.click("Replace All");
        QCOMPARE(user.editor().text().count("float2 "), 1);
        QCOMPARE(user.editor().text().count("float2*"), 2);
    }

    void filesKeepTheirFormAndNoEditIsLost()
    {
        const Sandbox sandbox;
        const TextFormat windows{TextFormat::Encoding::Utf16Little, true, TextFormat::LineEnd::CrLf};
        WindowDriver user({writeExperiment(sandbox, encodeText(kernel, windows))});
        sandbox.write("k.cl", encodeText("// é\n" + kernel, windows));
        QTRY_COMPARE(user.editor().text(0), "// é\n");
        user.retype("int i", "long i");
        sandbox.write("k.cl", encodeText("// theirs\n", windows));
        user.press(Qt::Key_S);
        QVERIFY(user.label("status").contains("not saved"));
        user.click("Keep Mine");
        user.press(Qt::Key_S);
        QCOMPARE(sandbox.read("k.cl"), encodeText("// é\n" + replaced(kernel, "int i", "long i"), windows));

        user.press(Qt::Key_N);
        QCOMPARE(user.run(), "Verified");
        user.workspace.files.saveAs(user.workspace.files.current(), sandbox.path("my kernel.cl"));
        KS_CONTAINS(sandbox.read("my kernel.toml"), "source = \"my kernel.cl\"");
        QCOMPARE(user.workspace.history.rowCount(), 1);
        user.press(Qt::Key_W);
        QCOMPARE(user.workspace.files.documents().size(), 2U);
    }

    void editsComeBackAfterAKillAndWindowsKeepApart()
    {
        const Sandbox sandbox;
        WindowDriver first({writeExperiment(sandbox)});
        first.retype("int i", "uint i");
        const QDir windows(qt(sandbox.path(".data/kernelscope/windows")));
        const auto written = [&] {
            return sandbox.read(".data/kernelscope/windows/" +
                                QDir(windows.path()).entryList({"*.json"}).value(0).toStdString());
        };
        QTRY_VERIFY(!QDir(windows.path()).entryList({"*.json"}).isEmpty() && contains(written(), "uint i"));
        const std::string leftByAKill = written();
        QVERIFY(WindowDriver().workspace.files.documents().empty());

        QTest::qWait(20);
        sandbox.write(".data/kernelscope/windows/killed.json", leftByAKill);
        WindowDriver next;
        QCOMPARE(next.editor().text().toStdString(), replaced(kernel, "int i", "uint i"));
        QVERIFY(next.editor().file().isModified() && !next.workspace.runner.isBusy());
        QCOMPARE(sandbox.read("k.cl"), kernel);
    }

    void aDiffHoldsEveryChange()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 300; ++round) {
            std::array<std::string, 2> texts, back;
            for (std::string& text : texts) {
                for (auto lines = random() % 4; lines-- > 0;)
                    text += concat("abc"[random() % 3], '\n');
            }
            for (const std::string& line : split(lineDiff(texts[0], texts[1]), '\n')) {
                back[0] += line.size() > 1 && line[0] != '+' ? line.substr(1) + '\n' : "";
                back[1] += line.size() > 1 && line[0] != '-' ? line.substr(1) + '\n' : "";
            }
            QVERIFY(texts[0] == texts[1] || back == texts);
        }
    }
};

QTEST_MAIN(Playground)
#include "tst_playground.moc"
