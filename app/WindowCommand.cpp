#include "app/Command.h"
#include "engine/common/base/Error.h"
#include "ui/MainWindow.h"

#include <QApplication>

#include <clocale>

namespace ks {

int runWindow(char* program, const std::vector<std::string>& files, const std::string& selector,
              const std::vector<std::string>& launchers)
{
    if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
        qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        fail(Cause::Usage, "the window needs a display; the commands in --help need none");
    int count = 1;
    const QApplication application(count, &program);
    std::setlocale(LC_NUMERIC,
                   "C"); // Qt has just set the user's locale, which would change how libraries parse numbers
    QApplication::setApplicationName("kernelscope");
    QApplication::setDesktopFileName("kernelscope");

    Workspace workspace;
    workspace.devices.setSelector(selector);
    MainWindow window(workspace);
    workspace.catalog.restoreMachines();
    for (const std::string& launcher : launchers)
        workspace.catalog.addMachine(launcher);
    window.start(files);
    window.show();
    const int code = QApplication::exec();
    workspace.engine.disconnect();
    return code;
}

} // namespace ks
