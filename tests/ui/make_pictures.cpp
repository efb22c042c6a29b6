// Takes the manual's pictures: make_pictures FOLDER [DEVICE]
#include "engine/client/files/Installation.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"
#include "ui/bench/BenchView.h"

#include <QApplication>
#include <QListWidget>
#include <QSlider>

using namespace ks;
using namespace ks::test;

int main(int argc, char** argv)
{
    const Sandbox sandbox;
    const QApplication application(argc, argv);
    const QStringList arguments = QApplication::arguments();
    WindowDriver user({}, arguments.value(2).toStdString());
    const auto take = [&](const QString& name) {
        const Workspace& workspace = user.workspace;
        WindowDriver::waitFor(
            [&] { return !workspace.experiment.document() || workspace.inspector.isCurrent(); },
            "the compiler");
        QTest::qWait(700);
        user.window.grab().save(arguments.value(1, ".") + '/' + name + ".png");
    };
    const auto useTheme = [&](int mode) {
        user.workspace.preferences.setValue(Preferences::Key::Theme, mode);
    };
    WindowDriver::waitFor([&] { return !user.workspace.catalog.isSurveying(); }, "the devices");
    const bool cuda =
        user.workspace.catalog.findTarget({arguments.value(2).toStdString(), Backend::Cuda}).has_value();
    const auto resource = [&](const std::string& name) {
        return resourceDir() + name + (cuda ? "-cuda.toml" : ".toml");
    };

    user.window.resize(1600, 900);
    useTheme(1);
    user.fill("Search properties", "memory");
    take("devices");
    user.press(Qt::Key_3);
    user.click("benchRun");
    WindowDriver::waitFor([&] { return !user.find("benchStop")->isEnabled(); }, "the benchmarks");
    QTest::keyClicks(user.find<BenchView>("Benchmarks"), "Load");
    take("benchmarks");

    user.workspace.preferences.setValue(Preferences::Key::Budget, 2);
    useTheme(2);
    user.workspace.open(resource("/examples/mandelbrot"));
    user.run();
    user.press(Qt::Key_B);
    user.click("Live");
    user.settle();
    take("playground");

    user.press(Qt::Key_W);
    user.workspace.open(resource("/examples/life"));
    user.fill("args.n", "256");
    user.click("play");
    WindowDriver::waitFor(
        [&] {
            return user.workspace.history.shownResult() &&
                   user.workspace.history.shownResult()->playedPasses > 90;
        },
        "the frames");
    take("life");
    user.workspace.player.stop();
    user.workspace.experiment.document()->change(user.workspace.experiment.document()->state().saved);

    useTheme(1);
    user.press(Qt::Key_W);
    user.workspace.open(resource("/examples/saxpy"));
    user.run();
    user.retype("a * x[i]", "(i % 1000 == 4 ? 0 : a) * x[i]");
    user.run();
    take("mismatch");
    user.showTab("Timing");
    user.showTab("Launch");
    user.retype("(i % 1000 == 4 ? 0 : a)", "b");
    user.run();
    take("timing");

    const auto closeAll = [&] {
        for (Document* document : user.workspace.files.documents())
            user.workspace.files.close(document);
    };
    closeAll();
    user.workspace.open(resource("/examples/matmul-naive"));
    user.showTab("Arguments");
    user.retype("b[k * n + column]", "b[column * n + k]");
    user.run();
    user.click("Debug");
    user.find("Variables");
    user.editor().goTo(7, 1);
    user.press(Qt::Key_F10);
    user.find<QSlider>("Executions of this line")->setValue(40);
    take("trace");
    user.press(Qt::Key_J);

    useTheme(2);
    closeAll();
    user.workspace.open(resource("/examples/transpose"));
    user.retype("TILE + 1]; // the extra column spreads a column over the memory's banks", "TILE];");
    user.press(Qt::Key_I);
    user.find<QListWidget>("Findings")->setCurrentRow(0);
    take("profile");
    user.press(Qt::Key_I);

    useTheme(1);
    closeAll();
    user.workspace.files.createFrom(resource("/templates/tunable"));
    user.showTab("Tunables");
    user.workspace.preferences.setValue(Preferences::Key::Budget, 0.2);
    user.press(Qt::Key_T);
    user.settle();
    user.choose("Chart of the results", 4);
    take("tuning");
    useTheme(2);
    user.showTab("Code");
    WindowDriver::waitFor([&] { return user.find<CodeView>("Listing")->lines() > 1; }, "the listing");
    user.editor().goTo(6, 1);
    take("code");
}
