// From an edit to the painted result, frames a second of a drag, and the longest that the window is held.
// bench_playground [DEVICE [edits | life [FRAMES]]]
#include "engine/client/files/Installation.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/timing/Statistics.h"
#include "tests/support/Processes.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/editor/CaretRest.h"
#include "ui/results/PictureView.h"

#include <QApplication>
#include <QClipboard>
#include <QFile>
#include <QTableView>
#include <QThread>

#include <cstdio>
#include <ctime>
#include <random>
#include <set>

#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

/// Times each event of the window's thread, and tells of each paint.
class TimedApplication : public QApplication {
public:
    using QApplication::QApplication;

    bool notify(QObject* receiver, QEvent* event) override
    {
        if (QThread::currentThread() != thread())
            return QApplication::notify(receiver, event);
        const bool isPaint = event->type() == QEvent::Paint;
        const Stopwatch stopwatch;
        const bool handled = QApplication::notify(receiver, event);
        longest = std::max(longest, 1000 * stopwatch.seconds());
        if (isPaint && onPaint)
            onPaint(receiver);
        return handled;
    }

    double longest = 0;
    std::function<void(const QObject*)> onPaint;
};

/// Unlike QTest::qWait, this never sleeps while an event waits.
void spin(const std::function<bool()>& done)
{
    QTimer tick;
    tick.start(5);
    while (!done())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void spinFor(double seconds)
{
    spin([end = timeIn(seconds)] { return Clock::now() > end; });
}

void editToPaint(TimedApplication& application, WindowDriver& user, bool ofSource)
{
    const QObject* table = user.find<QTableView>("Buffer values")->viewport();
    std::vector<double> totals, compiles, rests, paints;
    for (int round = 0; round < 7; ++round) {
        spinFor(0.7);
        const std::uint64_t before = user.workspace.history.shownResult()->dataId;
        double painted = 0;
        double arrived = 0;
        // The name is new to the driver's cache.
        QApplication::clipboard()->setText(qt(concat("typedef int edit", std::random_device()(), ";\n")));
        const Stopwatch stopwatch;
        const auto watching = QObject::connect(&user.workspace.history, &History::shownChanged, [&] {
            arrived = arrived > 0 ? arrived : 1000 * stopwatch.seconds();
        });
        application.onPaint = [&](const QObject* widget) {
            if (widget == table && painted == 0 && user.workspace.history.shownResult()->dataId != before)
                painted = 1000 * stopwatch.seconds();
        };
        if (ofSource)
            QTest::keyClick(&user.editor(), Qt::Key_V, Qt::ControlModifier);
        else
            QTest::keyClick(user.find("args.a"), Qt::Key_Up);
        spin([&] { return (painted > 0 && !user.workspace.runner.isBusy()) || stopwatch.seconds() > 60; });
        application.onPaint = {};
        QObject::disconnect(watching);
        totals.push_back(painted);
        paints.push_back(painted - arrived);
        compiles.push_back(user.workspace.history.shownResult()->overheads.compile / 1e6);
        rests.push_back(totals.back() - compiles.back());
    }
    std::printf(
        "saxpy of %llu, edit of %s to painted result: %.0f ms, of which compiling %.0f ms and the rest %.0f "
        "ms\n",
        static_cast<unsigned long long>(user.workspace.history.shownResult()->buffers.at(0).count),
        ofSource ? "the source" : "an argument", median(totals), median(compiles), median(rests));
    const Overheads& cost = user.workspace.history.shownResult()->overheads;
    std::printf(
        "  of the rest: fill %.1f, upload %.1f, download %.1f, verify %.1f, showing the result %.1f ms\n",
        cost.fill / 1e6, cost.upload / 1e6, cost.download / 1e6, cost.verify / 1e6, median(paints));
}

void drag(WindowDriver& user, int limit)
{
    user.fill("args.limit", QString::number(limit));
    user.settle();
    std::set<std::uint64_t> frames;
    const std::uint64_t still = user.workspace.history.shownResult()->dataId;
    const auto counting = QObject::connect(user.find<PictureView>("Picture of the buffer"),
                                           &PictureView::painted, [&](std::uint64_t run) {
                                               if (run != still)
                                                   frames.insert(run);
                                           });
    QWidget* ruler = user.find("Drag time");
    QTest::mousePress(ruler, Qt::LeftButton, {}, {0, 5});
    const Stopwatch stopwatch;
    for (int x = 1; stopwatch.seconds() < 4; ++x) {
        QMouseEvent move(QEvent::MouseMove, QPointF(x, 5), QPointF(), Qt::NoButton, Qt::LeftButton, {});
        QCoreApplication::sendEvent(ruler, &move);
        spinFor(0.008);
    }
    std::printf("1024 × 1024 Mandelbrot of %d steps, dragged: %.1f frames a second (goal 30 on a GPU)\n",
                limit, static_cast<double>(frames.size()) / stopwatch.seconds());
    QObject::disconnect(counting);
    QTest::mouseRelease(ruler, Qt::LeftButton);
    user.settle();
}

std::string writeMandelbrot(const Sandbox& sandbox, bool cuda)
{
    const std::string name = cuda ? "m.cu" : "m.cl";
    sandbox.write(
        name,
        concat(
            cuda ? "__global__ void m(float time, int limit, int* steps) { int x = blockIdx.x * blockDim.x + "
                   "threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"
                 : "__kernel void m(float time, int limit, __global int* steps) { int x = get_global_id(0), "
                   "y = "
                   "get_global_id(1);",
            "float re = (x - 700) / (340 * time), im = (y - 512) / (340 * time), a = 0, b = 0; int k = 0;"
            "for (; k < limit && a * a + b * b < 4; ++k) { float t = a * a - b * b + re; b = 2 * a * b + "
            "im; a = t; }"
            "steps[y * 1024 + x] = k; }"));
    return sandbox.write("m.toml", concat("source = '", name,
                                          "'\n[args]\ntime = 1.0\nlimit = 1\nsteps = { shape = [1024, 1024] "
                                          "}\n[[launch]]\nglobal = [1024, 1024]\n"));
}

void playLife(WindowDriver& user, bool cuda, std::uint64_t frames)
{
    user.workspace.open(resourceDir() + (cuda ? "/examples/life-cuda.toml" : "/examples/life.toml"));
    const auto passes = [&] {
        return user.workspace.history.shownResult() ? user.workspace.history.shownResult()->playedPasses : 0;
    };
    const auto megabytes = [] {
        double sum = megabytesOf(getpid());
        for (const int id : descendants(getpid()))
            sum += megabytesOf(id);
        return sum;
    };
    user.click("play");
    spin([&] { return passes() >= 60 || user.workspace.player.error(); });
    std::set<std::uint64_t> painted;
    const auto counting =
        QObject::connect(user.find<PictureView>("Picture of the buffer"), &PictureView::painted,
                         [&](std::uint64_t run) { painted.insert(run); });
    const double before = megabytes();
    const Stopwatch watch;
    spin([&] { return passes() >= 60 + frames || user.workspace.player.error(); });
    std::printf(
        "Life on 1024 × 1024: %.1f frames a second computed and %.1f painted, with a kernel of %.3f ms; over "
        "%zu frames all processes went from %.0f to %.0f MB\n",
        static_cast<double>(frames) / watch.seconds(), static_cast<double>(painted.size()) / watch.seconds(),
        user.workspace.history.shownResult()->time.median / 1e6, static_cast<std::size_t>(frames), before,
        megabytes());
    QObject::disconnect(counting);
    user.click("play");
}

void scrollThroughAHugeBuffer(const Sandbox& sandbox, WindowDriver& user, bool cuda)
{
    const double before = megabytesOf(getpid());
    user.workspace.open(sandbox.write(cuda ? "huge.cu" : "huge.cl",
                                      cuda ? "__global__ void k(char* y) { y[99999999] = 7; }"
                                           : "__kernel void k(__global char* y) { y[99999999] = 7; }"));
    user.workspace.experiment.set({"args", "y"}, Value{Value::Table{{"count", {"100000000"}}}});
    user.workspace.experiment.set({"launch", "0", "global"}, Value{"1"});
    user.run();
    auto* table = user.find<QTableView>("Buffer values");
    spinFor(0.5);
    const Stopwatch stopwatch;
    QTest::keyClick(table, Qt::Key_End);
    spin([&] { return table->currentIndex().data() == "7" || stopwatch.seconds() > 10; });
    std::printf("100 million elements: the last shows after %.0f ms; the window grew by %.0f MB\n",
                1000 * stopwatch.seconds(), megabytesOf(getpid()) - before);
}

} // namespace

int main(int argc, char** argv)
{
    const Sandbox sandbox;
    TimedApplication application(argc, argv);
    const std::string selector = argc > 1 ? argv[1] : "";
    WindowDriver user({}, selector);
    WindowDriver::waitFor([&] { return !user.workspace.catalog.isSurveying(); }, "the devices");
    const bool cuda = user.workspace.catalog.findTarget({selector, Backend::Cuda}).has_value();
    const std::string_view part = argc > 2 ? argv[2] : "";
    if (part != "edits")
        playLife(user, cuda, argc > 3 ? std::stoull(argv[3]) : 300);
    if (part == "life")
        return 0;
    user.workspace.open(resourceDir() + (cuda ? "/examples/saxpy-cuda.toml" : "/examples/saxpy.toml"));
    const QString verdict = user.run();
    std::printf("%s: %s\n", qPrintable(targetTitle(user.workspace.devices.targets().at(0))),
                qPrintable(verdict));
    application.longest = 0;
    user.click("Live");
    user.settle();
    editToPaint(application, user, true);
    editToPaint(application, user, false);
    if (cuda) {
        user.fill("args.n", "1 << 28");
        user.settle();
        editToPaint(application, user, false);
    }
    if (part == "edits")
        return 0;
    user.workspace.open(writeMandelbrot(sandbox, cuda));
    user.click("Live");
    drag(user, 256);
    drag(user, 1); // all but the kernel's own time
    user.workspace.files.createFrom(resourceDir() +
                                    (cuda ? "/templates/tunable-cuda.toml" : "/templates/tunable.toml"));
    user.showTab("Sweep");
    user.run();
    std::printf("Longest event during runs, a drag and a sweep: %.0f ms (goal 50 ms)\n", application.longest);
    user.showTab("Data");
    application.longest = 0;
    user.press(Qt::Key_3);
    user.click("benchRun");
    spin([stop = user.find("benchStop")] { return !stop->isEnabled(); });
    std::printf("Longest event during the benchmarks: %.0f ms (goal 50 ms)\n", application.longest);
    scrollThroughAHugeBuffer(sandbox, user, cuda);

    spinFor(2);
    QTest::qWait(CaretRest::blinkingTime + 500);
    const std::clock_t start = std::clock();
    QTimer::singleShot(3000, [] { QCoreApplication::exit(); });
    QApplication::exec();
    std::printf("Idle for 3 s: %.1f ms of CPU\n",
                1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}
