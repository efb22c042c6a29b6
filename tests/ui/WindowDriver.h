// Works a real window with clicks and keys, for tests, benchmarks and the manual's pictures.
#pragma once

#include "model/QtText.h"
#include "ui/MainWindow.h"
#include "ui/editor/Editor.h"
#include "ui/editor/EditorTabs.h"
#include "ui/playground/PlaygroundPage.h"

#include <QAbstractButton>
#include <QLabel>
#include <QLineEdit>
#include <QTabBar>
#include <QTest>

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QTimer>
#include <stdexcept>

namespace ks::test {

inline constexpr int patience = 90'000; // ms; a loaded machine compiles slowly

class WindowDriver {
public:
    explicit WindowDriver(const std::vector<std::string>& files = {}, const std::string& selector = "cpu")
    {
        workspace.preferences.setValue(Preferences::Key::Budget, 0.2);
        workspace.devices.setSelector(selector);
        window.resize(1366, 768);
        window.start(files);
        window.show();
        activate();
    }

    /// With no window manager, nothing gives the keyboard back after a menu or a dialog.
    void activate()
    {
        window.activateWindow();
        waitFor([&] { return window.isActiveWindow(); }, "the window");
    }

    static void waitFor(const std::function<bool()>& condition, const std::string& what)
    {
        if (!QTest::qWaitFor(condition, patience))
            throw std::runtime_error("waited in vain for " + what);
    }

    /// The visible widget with that accessible name, object name or text, once there is one.
    template <class Widget = QWidget>
    Widget* find(const QString& name)
    {
        Widget* found = nullptr;
        const auto search = [&] {
            for (Widget* widget : window.findChildren<Widget*>()) {
                const auto* button = qobject_cast<QAbstractButton*>(widget);
                if (widget->isVisible() &&
                    (widget->accessibleName() == name || widget->objectName() == name ||
                     (button && button->text() == name)))
                    found = widget;
            }
            return found != nullptr;
        };
        waitFor(search, name.toStdString());
        return found;
    }

    Editor& editor() { return *window.playground().editors().current(); }
    QString label(const QString& name) { return find<QLabel>(name)->text(); }
    void click(const QString& name) { QTest::mouseClick(find<QAbstractButton>(name), Qt::LeftButton); }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        QTest::keyClick(window.focusWidget() ? window.focusWidget() : &window, key, modifiers);
        QCoreApplication::processEvents();
    }

    void showTab(const QString& title)
    {
        for (QTabBar* bar : window.findChildren<QTabBar*>()) {
            for (int tab = 0; tab < bar->count() && bar->isVisible(); ++tab) {
                if (bar->tabText(tab).startsWith(title))
                    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
            }
        }
    }

    /// By its name, whichever tab it shares.
    void showFile(const QString& name)
    {
        for (Document* document : workspace.files.documents()) {
            if (fileNameOf(document->path()).startsWith(name))
                workspace.files.setCurrent(document);
        }
    }

    void choose(const QString& box, int index)
    {
        QTest::keyClick(find(box), Qt::Key_Home);
        for (int k = 0; k < index; ++k)
            QTest::keyClick(find(box), Qt::Key_Down);
    }

    void fill(const QString& field, const QString& text)
    {
        auto* edit = find<QLineEdit>(field);
        edit->setFocus();
        edit->selectAll();
        QTest::keyClicks(edit, text);
    }

    /// Triggers the menu's entry, and types `name` into the file dialog that comes up.
    void answerFileDialog(const QString& entry, const QString& name)
    {
        QTimer typist;
        QObject::connect(&typist, &QTimer::timeout, &window, [&] {
            if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                typist.stop();
                dialog->findChild<QLineEdit*>("fileNameEdit")->setText(name);
                QMetaObject::invokeMethod(dialog, "accept", Qt::QueuedConnection);
            }
        });
        typist.start(10);
        for (QAction* action : window.findChildren<QAction*>()) {
            if (action->iconText() == entry)
                action->trigger();
        }
        waitFor([&] { return !typist.isActive() && !QApplication::activeModalWidget(); },
                entry.toStdString());
    }

    /// Selects the first `old` in the editor, and types over it.
    void retype(const QString& old, const QString& text)
    {
        editor().setFocus();
        if (!editor().findFirst(old, false, true, false, false, true, 0, 0))
            throw std::runtime_error("the editor has no " + old.toStdString());
        QTest::keyClicks(&editor(), text);
        editor().cancelList();
        QCoreApplication::processEvents();
    }

    /// Gives the verdict.
    QString settle()
    {
        waitFor([&] { return !workspace.runner.isBusy() && workspace.runner.isUpToDate(); }, "the run");
        return label("verdict");
    }

    QString run()
    {
        press(Qt::Key_Return);
        return settle();
    }

    Workspace workspace;
    MainWindow window{workspace};
};

} // namespace ks::test
