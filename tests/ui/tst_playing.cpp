// Watching a simulation, and the forms and pictures that go with it.
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/results/PictureView.h"

#include <cstring>

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* counting = R"(
kernel void k(int gain, float time, int mouse, global const int* now, global int* next) {
    int i = get_global_id(0);
    next[i] = i == 1 ? (int)(1000 * time) : i == 2 ? mouse : now[i] + gain;
})";

constexpr const char* countingSettings = R"toml(
[args]
n = 4
gain = { value = 1, min = 0, max = 200 }
time = "time"
mouse = "mouse_down * (100 + 10 * mouse_y + mouse_x)"
now = { shape = ["n", "n"], fill = 5 }
next = { shape = ["n", "n"] }
[[launch]]
global = "n * n"
[loop]
count = 3
swap = ["now", "next"]
)toml";

int valueOf(Machine& machine, const RunResult& result, std::size_t index)
{
    int value = 0;
    std::memcpy(&value, &readWholeBuffer(machine, result, "next", {}).at(4 * index), 4);
    return value;
}

} // namespace

class PlayingTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    std::string write(const std::string& name)
    {
        m_box.write(name + ".cl", counting);
        return m_box.write(name + ".toml", concat("source = '", name, ".cl'", countingSettings));
    }

    static const RunResult& shown(WindowDriver& user) { return *user.workspace.history.shownResult(); }
    static int shownValue(WindowDriver& user, std::size_t index)
    {
        return valueOf(*user.workspace.history.shown()->targets[0].machine, shown(user), index);
    }

    static void step(WindowDriver& user, const QString& button = "Step One Frame")
    {
        const RecordPointer before = user.workspace.history.shown();
        user.click(button);
        WindowDriver::waitFor([&] { return user.workspace.history.shown() != before; }, "a frame");
    }

private slots:
    void framesGoOnUntilSomethingElseRuns()
    {
        const Rig rig;
        const Draft draft = rig.draft(counting, countingSettings);
        const auto play = [&](std::uint64_t passes) {
            return runExperiment(rig.target, draft, {.once = true, .frame = Frame{7, passes, {0.25}}}, {});
        };
        Machine& machine = *rig.target.machine;
        QCOMPARE(valueOf(machine, play(1), 0), 6);
        const RunResult later = play(4);
        QCOMPARE(later.playedPasses, 5U);
        QCOMPARE(valueOf(machine, later, 0), 10);
        QCOMPARE(valueOf(machine, later, 1), 250);

        const RunResult whole = runExperiment(rig.target, draft, {.once = true}, {});
        QCOMPARE(valueOf(machine, whole, 0), 8);
        QCOMPARE(valueOf(machine, whole, 1), 0);
        QCOMPARE(valueOf(machine, play(1), 0), 6);
    }

    void editsKeepTheState()
    {
        WindowDriver user({write("edits")});
        step(user);
        step(user);
        QCOMPARE(user.label("verdict"), "Pass 2");
        user.fill("args.gain.value", "10");
        step(user);
        QCOMPARE(shownValue(user, 0), 17);

        user.window.playground().editors().goTo({m_box.path("edits.cl"), 1, 1});
        user.retype("+ gain", "+ nothing");
        user.click("play");
        WindowDriver::waitFor([&] { return shown(user).playedPasses > 6; }, "the last good text");
        QVERIFY(user.label("playing").contains("nothing"));
        user.retype("+ nothing", "* 0 - 3");
        WindowDriver::waitFor([&] { return shownValue(user, 0) == -3; }, "the new text");
        QVERIFY(shown(user).playedPasses > 7 && shownValue(user, 1) > 0);

        auto* picture = user.find<PictureView>("Picture of the buffer");
        WindowDriver::waitFor([&] { return !picture->image().isNull(); }, "the picture");
        QTest::mousePress(picture, Qt::LeftButton, {}, picture->rect().center() + QPoint(4, -4));
        WindowDriver::waitFor([&] { return shownValue(user, 2) == 112; }, "the mouse");
        QTest::mouseRelease(picture, Qt::LeftButton);

        user.click("Reset Animation");
        const std::uint64_t passes = shown(user).playedPasses;
        WindowDriver::waitFor([&] { return shown(user).playedPasses < passes; }, "the first frame");
        user.run();
        QVERIFY(!user.workspace.player.isPlaying());
        QCOMPARE(user.workspace.history.records().size(), 1U);
    }

    void slidersKeepToTheirLimits()
    {
        WindowDriver user({write("sliders")});
        const auto drag = [&](const QString& name, int distance) {
            QWidget* slider = user.find("Drag " + name);
            QTest::mousePress(slider, Qt::LeftButton, {}, {0, 5});
            QMouseEvent move(QEvent::MouseMove, QPointF(distance, 5), QPointF(), Qt::NoButton, Qt::LeftButton,
                             {});
            QCoreApplication::sendEvent(slider, &move);
            QTest::mouseRelease(slider, Qt::LeftButton);
        };
        drag("gain", 25);
        KS_CONTAINS(user.workspace.experiment.document()->text(),
                    "gain = { value = 51, min = 0, max = 200 }");
        drag("gain", 500);
        drag("n", -500);
        KS_CONTAINS(user.workspace.experiment.document()->text(), "n = 1\ngain = { value = 200,");
    }

    void aStructMayLookLikeASlider()
    {
        const RunResult result = Rig().runOnce(
            "typedef struct { int value, min, max; } R; kernel void k(R r, global int* y) { *y = r.max; }",
            "[args]\nr = { value = 1, min = 0, max = 9 }\ny = { count = 1, expect = 9 }");
        QVERIFY2(isVerified(result), messageOf(result).c_str());
    }

    void bytesOfZeroAndOneAreBlackAndWhite()
    {
        m_box.write("grid.cl", "kernel void k(global const uchar* x, global uchar* y) { int i = "
                               "get_global_id(0); y[i] = !x[i]; }");
        WindowDriver user(
            {m_box.write("grid.toml", "source = 'grid.cl'\n[args]\nx = { shape = [2, 2], fill = 'i == 0' }\n"
                                      "y = { shape = [2, 2] }")});
        user.run();
        auto* picture = user.find<PictureView>("Picture of the buffer");
        QTRY_VERIFY(!picture->image().isNull());
        QCOMPARE(picture->image().pixelColor(1, 0), QColor(Qt::white));

        const int narrow = picture->width();
        user.press(Qt::Key_M);
        QTRY_VERIFY(picture->width() > 2 * narrow);
        user.choose("Before or after the kernel", 2);
        const auto topAt = [&](int offset) {
            return picture->grab().toImage().pixelColor(picture->rect().center() + QPoint(offset, -40));
        };
        QTRY_COMPARE(topAt(-40), QColor(Qt::white)); // the input's first value, where the output is black
        QTRY_COMPARE(topAt(40), QColor(Qt::white));  // the two sides arrive separately
    }

    void aRunKeepsItsName()
    {
        const std::string path = write("named");
        {
            WindowDriver user({path});
            user.run();
            user.workspace.history.setName(user.workspace.history.shown()->started, "first try");
        }
        WindowDriver user({path});
        QTRY_VERIFY(user.workspace.history.shown());
        QCOMPARE(user.workspace.history.shown()->name, "first try");
    }
};

QTEST_MAIN(PlayingTest)
#include "tst_playing.moc"
