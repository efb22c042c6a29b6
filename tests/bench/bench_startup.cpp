// From the start of the process to the first painted window, with the drivers as they are and with one that
// hangs.
#include "engine/common/base/Clock.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/FakeDrivers.h"
#include "tests/support/Sandbox.h"
#include "ui/MainWindow.h"

#include <QApplication>
#include <QProcess>

#include <cstdio>

using namespace ks;
using namespace ks::test;

namespace {

class PaintWatch : public QObject {
    bool eventFilter(QObject*, QEvent* event) override
    {
        if (event->type() == QEvent::Paint) {
            QTimer::singleShot(0, [] {
                std::puts("painted");
                std::fflush(stdout);
                QCoreApplication::exit();
            });
        }
        return false;
    }
};

int openWindow(const std::string& file)
{
    Workspace workspace;
    MainWindow window(workspace);
    PaintWatch watch;
    window.installEventFilter(&watch);
    window.start(file.empty() ? std::vector<std::string>() : std::vector{file});
    window.show();
    return QApplication::exec();
}

void measure(const char* name, const std::string& file)
{
    std::vector<double> times;
    for (int round = 0; round < 9; ++round) {
        const Sandbox sandbox;
        QProcess process;
        const Stopwatch stopwatch;
        process.start(QApplication::applicationFilePath(), {"window", QString::fromStdString(file)});
        times.push_back(process.waitForReadyRead() ? 1000 * stopwatch.seconds() : HUGE_VAL);
        process.waitForFinished();
    }
    std::printf("%-28s median %.0f ms, worst %.0f ms (goal 300 ms)\n", name, median(times),
                std::ranges::max(times));
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    if (argc == 3)
        return openWindow(argv[2]);
    measure("Devices page", "");
    measure("Playground with a kernel", sourcePath("resources/examples/saxpy.toml"));
    const Sandbox drivers;
    for (const auto& [name, value] : withDrivers(drivers, {"system", "hang-load"}))
        qputenv(name.c_str(), value.c_str());
    measure("With a driver that hangs", "");
}
