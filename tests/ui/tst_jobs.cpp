// Whole jobs in the window, each from its first keystroke to its result.
#include "engine/client/files/ImageFile.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Process.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/Screenshots.h"
#include "tests/ui/WindowDriver.h"
#include "ui/editor/LineOverlay.h"
#include "ui/results/PictureView.h"

#include <QListWidget>
#include <QMenu>

using namespace ks;
using namespace ks::test;

namespace {

const QString softmax = R"(kernel void softmax(int rows, int cols, global const float* x, global float* y)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float total = 0;
    for (int k = 0; k < cols; ++k)
        total += exp(x[row * cols + k]);
    for (int k = 0; k < cols; ++k)
        y[row * cols + k] = exp(x[row * cols + k]) / cols;
}
)";

constexpr const char* brighten =
    R"(kernel void brighten(global const uchar4* photo, global uchar4* result, int width, int height, float gain)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float4 colour = convert_float4(photo[y * width + x]);
    colour.xyz *= gain;
    result[y * width + x] = convert_uchar4_sat(colour);
}
)";

constexpr const char* smooth = R"(kernel void smooth(int n, global const float* in, global float* out)
{
    int x = get_global_id(0), y = get_global_id(1);
    int at = y * n + x;
    int left = at > 1 ? at - 1 : at;
    out[at] = (in[left] + in[at]) / 2;
}
)";

constexpr const char* slowTranspose =
    R"(kernel void transpose(int n, global const float* in, global float* out)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}
)";

const QString tiledTranspose = R"(kernel void transpose(int n, global const float* in, global float* out)
{
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 32, top = get_group_id(1) * 32;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
)";

void paste(WindowDriver& user, const QString& text)
{
    user.editor().selectAll();
    user.editor().replaceSelectedText(text);
    QCoreApplication::processEvents();
}

PictureView& shownPicture(WindowDriver& user)
{
    auto* picture = user.find<PictureView>("Picture of the buffer");
    WindowDriver::waitFor([&] { return !picture->image().isNull(); }, "the picture");
    return *picture;
}

/// Red grows to the right and green downwards; blue is 100.
Picture gradient(std::uint32_t width, std::uint32_t height)
{
    Picture picture{width, height, 4, {}};
    for (std::uint32_t at = 0; at < width * height; ++at) {
        for (const std::uint32_t value : {at % width * 255 / width, at / width * 255 / height, 100U, 255U})
            picture.pixels.push_back(static_cast<std::byte>(value));
    }
    return picture;
}

std::string firstFinding(WindowDriver& user)
{
    const QListWidgetItem* first = user.find<QListWidget>("Findings")->item(0);
    return first ? first->text().toStdString() : "";
}

} // namespace

class JobsTest : public QObject {
    Q_OBJECT

private slots:
    void aSoftmaxIsWrittenAgainstNumPy()
    {
        const Sandbox box;
        WindowDriver user;
        user.press(Qt::Key_N);
        paste(user, softmax);
        QTRY_COMPARE_WITH_TIMEOUT(user.find<QLineEdit>("args.y.shape")->placeholderText(), "rows, cols",
                                  patience);
        photograph(user.window, "softmax-typed");
        user.fill("args.rows", "64");
        user.fill("args.cols", "100");
        Document* kernel = user.workspace.files.current();
        user.click("Add Python Reference");
        WindowDriver::waitFor([&] { return user.workspace.files.current()->path().ends_with(".py"); },
                              "the script");
        Document& script = *user.workspace.files.current();
        script.change(replaced(replaced(script.text(), "# \"", "\""), "...",
                               "np.exp(x) / np.exp(x).sum(1, keepdims=True)"));
        QCOMPARE(user.find<QLineEdit>("python")->text(), fileNameOf(script.path()));
        KS_CONTAINS(user.find<QLineEdit>("args.y.expect")->placeholderText().toStdString(), "script");
        QVERIFY(user.run().endsWith(" mismatches"));
        photograph(user.window, "softmax-wrong");

        user.workspace.files.setCurrent(kernel);
        user.retype("/ cols", "/ total");
        QCOMPARE(user.run(), "Verified");
        user.answerFileDialog("Save", qt(box.path("softmax.cl")));
        photograph(user.window, "softmax-right");
        QCOMPARE(box.run({"run", "softmax.cl", "--once", "--json"}).json()["results"][0]["verified"],
                 Json(true));
    }

    void aPhotoIsFilteredLive()
    {
        const Sandbox box;
        writePicture(gradient(640, 480), box.path("photo.png"));
        WindowDriver user({box.write("brighten.cl", brighten)});
        user.find("args.photo.shape");
        user.workspace.experiment.setInputFile("photo", box.path("photo.png"));
        user.click("Live");
        user.settle();
        for (const auto& [gain, blue] : {std::pair("0.25", 25), {"2", 200}}) {
            user.fill("args.gain", gain);
            QTRY_COMPARE_WITH_TIMEOUT(shownPicture(user).image().pixelColor(5, 5).blue(), blue, patience);
        }
        user.retype("colour.xyz *= gain", "colour.xyz = 255 - colour.xyz");
        QTRY_COMPARE_WITH_TIMEOUT(shownPicture(user).image().pixelColor(5, 5).blue(), 155, patience);
        user.settle();
        user.choose("Before or after the kernel", 2);
        photograph(user.window, "photo");
    }

    void aSimulationIsWatched()
    {
        const Sandbox box;
        WindowDriver user({resourceDir() + "/examples/wave.toml"});
        user.click("play");
        const QImage early = shownPicture(user).image();
        QTRY_VERIFY_WITH_TIMEOUT(shownPicture(user).image() != early, patience);
        QTest::mousePress(&shownPicture(user), Qt::LeftButton);
        photograph(user.window, "wave");
        user.press(Qt::Key_M);
        photograph(user.window, "wave-alone");
        QTest::mouseRelease(&shownPicture(user), Qt::LeftButton);
        user.click("play");
        QVERIFY(!user.workspace.player.isPlaying());
        QCOMPARE(user.run(), "Verified");
    }

    void oneWrongPixelLeadsToItsLine()
    {
        const Sandbox box;
        box.write("smooth.cl", smooth);
        WindowDriver user({box.write("smooth.toml", R"toml(source = "smooth.cl"
[args]
n = 8
in = { shape = ["n", "n"], fill = "i" }
out = { shape = ["n", "n"], expect = "(in[max(i - 1, 0)] + in[i]) / 2" }
)toml")});
        QCOMPARE(user.run(), "1 mismatch");
        photograph(user.window, "bug");
        PictureView& picture = shownPicture(user);
        // The second pixel of the first row; the picture is square and centred.
        const int side = std::min(picture.width(), picture.height());
        QContextMenuEvent click(QContextMenuEvent::Mouse,
                                picture.rect().center() + QPoint(-side * 5 / 16, -side * 13 / 32), {});
        QCoreApplication::sendEvent(&picture, &click);
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        QVERIFY(menu);
        menu->actions().at(0)->trigger();
        menu->close();
        user.activate();
        QTRY_COMPARE_WITH_TIMEOUT(user.label("answer"), "Work-item (1, 0) wrote out[1] at line 6.", patience);
        QCOMPARE(LineOverlay::of(user.editor()).marks().at(4).note, "left = 1");
        photograph(user.window, "bug-traced");
        user.retype("at > 1", "at > 0");
        QCOMPARE(user.run(), "Verified");
    }

    void aSlowTransposeIsMadeFastAndExported()
    {
        const Sandbox box;
        box.write("transpose.cl", slowTranspose);
        WindowDriver user({box.write("transpose.toml", R"toml(source = "transpose.cl"
[args]
n = 1024
in = { shape = ["n", "n"], fill = "i" }
out = { shape = ["n", "n"], expect = "in[i % n * n + i / n]" }
[[launch]]
global = ["n", "n"]
local = [32, 32]
)toml")});
        user.press(Qt::Key_I);
        QTRY_VERIFY_WITH_TIMEOUT(contains(firstFinding(user), "cl:4: the store to 'out'"), patience);
        photograph(user.window, "transpose-slow");
        user.press(Qt::Key_B);
        paste(user, tiledTranspose);
        QCOMPARE(user.run(), "Verified");
        QTRY_VERIFY_WITH_TIMEOUT(contains(firstFinding(user), "cl:8: the load from 'tile'"), patience);
        photograph(user.window, "transpose-tiled");
        user.retype("[32];", "[33];");
        QCOMPARE(user.run(), "Verified");
        QTRY_VERIFY_WITH_TIMEOUT(user.label("profileSummary").contains("nothing to fix"), patience);
        user.showTab("Compare");
        user.answerFileDialog("Export Program…", qt(box.path("transpose.py")));
        QTRY_VERIFY_WITH_TIMEOUT(user.label("status").startsWith("Exported"), patience);
        photograph(user.window, "transpose-fast");
        KS_CONTAINS(runProgram({systemPython, box.path("transpose.py")}, 60).output, "verified");
    }
};

QTEST_MAIN(JobsTest)
#include "tst_jobs.moc"
