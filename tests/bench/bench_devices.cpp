// Times `kernelscope devices --json` and `clinfo --raw` in turns, on this machine's drivers and on slow ones.
#include "engine/common/base/Text.h"
#include "tests/support/FakeDrivers.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QThread>

#include <cstdio>

using namespace ks;
using namespace ks::test;

namespace {

double milliseconds(const QString& program, const QStringList& arguments, const Environment& environment)
{
    // Lets the last run's driver processes finish their exit, so that nobody pays for another's.
    QThread::msleep(400);
    QProcessEnvironment variables = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : environment)
        variables.insert(QString::fromStdString(name), QString::fromStdString(value));
    QProcess process;
    process.setProcessEnvironment(variables);
    QElapsedTimer timer;
    timer.start();
    process.start(program, arguments);
    if (!process.waitForFinished(120'000) || !process.readAllStandardOutput().toLower().contains("compute"))
        qFatal("%s described no device", qPrintable(program));
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values[values.size() / 2];
}

QString kernelscope()
{
    return QString::fromStdString(buildPath("bin/kernelscope"));
}

void race(const char* title, const Environment& environment, int rounds, double goal)
{
    std::vector<double> ours, theirs;
    for (int round = 0; round < rounds; ++round) {
        ours.push_back(milliseconds(kernelscope(), {"devices", "--json"}, environment));
        theirs.push_back(milliseconds("clinfo", {"--raw"}, environment));
    }
    const double ratio = median(ours) / median(theirs);
    std::printf("%-28s devices --json %6.0f ms   clinfo --raw %6.0f ms   ratio %.2f (goal %.2f: %s)\n", title,
                median(ours), median(theirs), ratio, goal, ratio <= goal ? "met" : "missed");
}

} // namespace

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Sandbox box;
    milliseconds("clinfo", {"--raw"}, {});
    milliseconds(kernelscope(), {"devices", "--json"}, {});
    race("This machine", {}, 9, 1.25);
    if (QCoreApplication::arguments().contains("--real-only"))
        return 0;
    race("No kernel cache", {{"POCL_KERNEL_CACHE", "0"}, {"CUDA_CACHE_DISABLE", "1"}}, 3, 1.25);
    race("Two drivers that take 1 s", withDrivers(box, {"slow-a", "slow-b", "pocl"}), 3, 1);

    Environment hanging = withDrivers(box, {"hang-load", "hang-query", "hang-context", "pocl"});
    hanging.erase("KERNELSCOPE_DRIVER_TIMEOUT");
    std::printf("%-28s devices --json %6.0f ms   (goal 5000)\n", "Three drivers that hang",
                milliseconds(kernelscope(), {"devices", "--json"}, hanging));
    std::printf("%-28s devices        %6.0f ms\n", "The list, no kernel cache",
                milliseconds(kernelscope(), {"devices"}, {{"POCL_KERNEL_CACHE", "0"}}));
}
