// Lets a person look at what a test sees.
#pragma once

#include "ui/theme/Theme.h"

#include <QApplication>
#include <QTest>
#include <QWidget>

namespace ks::test {

/// If KERNELSCOPE_SCREENSHOTS names a folder, saves the window there at two sizes in dark and light, and its
/// dialogs with it.
inline void photograph(QWidget& window, const QString& name)
{
    const QString folder = qEnvironmentVariable("KERNELSCOPE_SCREENSHOTS");
    if (folder.isEmpty())
        return;
    const QSize before = window.size();
    for (const Theme::Mode mode : {Theme::Mode::Dark, Theme::Mode::Light}) {
        theme().apply(mode);
        for (const QSize size : {QSize(1920, 1080), QSize(1366, 768)}) {
            window.resize(size);
            QTest::qWait(300);
            for (QWidget* top : QApplication::topLevelWidgets()) {
                if (top->isVisible())
                    top->grab().save(QString("%1/%2-%3-%4.png")
                                         .arg(folder, name,
                                              top == &window ? QString::number(size.width()) : "dialog",
                                              theme().isDark() ? "dark" : "light"));
            }
        }
    }
    window.resize(before);
}

} // namespace ks::test
