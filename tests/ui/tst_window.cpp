// What holds for the whole window: names, the keyboard, the manual, and the command for what is on screen.
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/SettingsDialog.h"

#include <QAbstractScrollArea>
#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QTextBlock>
#include <QTextBrowser>

#include <QMessageBox>
#include <set>

using namespace ks;
using namespace ks::test;

namespace {

QString pathOf(const QWidget* widget)
{
    return widget->isWindow() ? QString()
                              : pathOf(widget->parentWidget()) + '/' + widget->metaObject()->className();
}

bool isControl(const QWidget* widget)
{
    const bool isViewport = qobject_cast<QAbstractScrollArea*>(widget->parent()) != nullptr;
    const bool isTabPart = qobject_cast<QTabBar*>(widget->parent()) != nullptr; // the menu closes and scrolls
    const bool isFieldPart = qobject_cast<QLineEdit*>(widget->parent()) != nullptr;
    return widget->isVisible() && widget->isEnabled() && !widget->focusProxy() && !isViewport && !isTabPart &&
           !isFieldPart &&
           (widget->focusPolicy() & Qt::TabFocus || qobject_cast<const QAbstractButton*>(widget));
}

/// A line for each visible control that a screen reader could not name, or that Tab does not reach.
QStringList flawsOf(const QWidget& window)
{
    QStringList flaws;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        if (!isControl(widget))
            continue;
        if (QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
            flaws << "no name: " + pathOf(widget);
        if (!(widget->focusPolicy() & Qt::TabFocus))
            flaws << "no focus: " + pathOf(widget);
    }
    return flaws;
}

QString copiedCommand(WindowDriver& user)
{
    user.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
    return QApplication::clipboard()->text();
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private slots:
    void everyControlHasANameAndTakesTheKeyboard()
    {
        WindowDriver user;
        user.click("Run an example");
        user.settle();
        user.run();
        QStringList flaws;
        for (const char* tab :
             {"Data", "Timing", "Compare", "Sweep", "Resources", "Code", "Launch", "Tunables", "Output"}) {
            user.showTab(tab);
            flaws << flawsOf(user.window);
        }
        for (const Qt::Key page : {Qt::Key_3, Qt::Key_1}) {
            user.press(page);
            flaws << flawsOf(user.window);
        }
        user.click("Why is my GPU not listed?");
        WindowDriver::waitFor([&] { return user.find("Check again")->isEnabled(); }, "the doctor");
        flaws << flawsOf(user.window);
        auto* settings = new SettingsDialog(user.workspace.preferences, &user.window);
        settings->show();
        flaws << flawsOf(*settings);
        flaws.removeDuplicates();
        QVERIFY2(flaws.isEmpty(), qPrintable(flaws.join('\n')));
    }

    void noTwoMenuItemsShareAShortcut()
    {
        WindowDriver user;
        std::set<QKeySequence> taken;
        for (const QAction* menu : user.window.menuBar()->actions()) {
            for (const QAction* item : menu->menu()->actions()) {
                for (const QKeySequence& keys : item->shortcuts())
                    QVERIFY2(taken.insert(keys).second, qPrintable(item->text()));
            }
        }
        QVERIFY(taken.size() > 25);
    }

    void eachPageCopiesACommandThatWorks()
    {
        WindowDriver user;
        WindowDriver::waitFor([&] { return !user.workspace.catalog.isSurveying(); }, "the devices");
        const QString device = qt(user.workspace.catalog.defaultTarget().value().device.id);
        QCOMPARE(copiedCommand(user), "kernelscope devices --device " + device);
        user.click("Why is my GPU not listed?");
        QCOMPARE(copiedCommand(user), "kernelscope doctor");
        user.press(Qt::Key_3);
        QCOMPARE(copiedCommand(user), "kernelscope bench --device " + device);

        QCOMPARE(m_box.run({"report", "-o", "my report.json"}).exitCode, 0);
        user.press(Qt::Key_1);
        user.workspace.open(m_box.path("my report.json"));
        WindowDriver::waitFor([&] { return user.workspace.catalog.entries().size() == 2; }, "the report");
        QCOMPARE(copiedCommand(user), "kernelscope devices --device " + device + " --from '" +
                                          qt(m_box.path("my report.json")) + '\'');
        user.click("Compare All Devices");
        std::vector<std::string> words = splitWords(copiedCommand(user).toStdString());
        QCOMPARE(words.at(1), "compare");
        words.erase(words.begin());
        QCOMPARE(m_box.run(words).exitCode, 0);

        user.workspace.open(resourceDir() + "/examples/saxpy.toml");
        QVERIFY(copiedCommand(user).startsWith("kernelscope run "));
    }

    void theCaretRestsUntilTheNextKey()
    {
        WindowDriver user;
        const int flashTime = QApplication::cursorFlashTime();
        QVERIFY(flashTime > 0);
        user.press(Qt::Key_N);
        const auto period = [&] { return user.editor().SendScintilla(Editor::SCI_GETCARETPERIOD); };
        QTRY_COMPARE_WITH_TIMEOUT(period(), 0, patience);
        user.press(Qt::Key_Down, Qt::NoModifier);
        QCOMPARE(period(), flashTime / 2);
    }

    void saveAsAsksBeforeItReplacesAFileWhoseEndingItAdds()
    {
        m_box.write("mine.cl", "// mine");
        WindowDriver user;
        user.press(Qt::Key_N);
        bool asked = false;
        QTimer refuser;
        connect(&refuser, &QTimer::timeout, this, [&] {
            if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
                asked = true;
                question->button(QMessageBox::No)->click();
            } else if (asked && QApplication::activeModalWidget()) {
                QApplication::activeModalWidget()->close();
            }
        });
        refuser.start(10);
        user.answerFileDialog("Save As…", qt(m_box.path("mine")));
        QVERIFY(asked);
        QCOMPARE(m_box.read("mine.cl"), "// mine");
    }

    void theManualOpensAndItsLinksLeadOn()
    {
        WindowDriver user;
        user.press(Qt::Key_F1, Qt::NoModifier);
        auto* manual = user.find<QTextBrowser>("Manual");
        QVERIFY(manual->toPlainText().contains("no host code"));
        manual->setSource(QUrl("docs/timing.md#comparing"));
        QVERIFY(manual->toPlainText().startsWith("Timing and tuning"));
        WindowDriver::waitFor([&] { return manual->cursorForPosition({30, 0}).blockNumber() > 5; },
                              "the section");
    }
};

QTEST_MAIN(WindowTest)
#include "tst_window.moc"
