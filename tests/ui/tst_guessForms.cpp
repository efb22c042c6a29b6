#include "engine/client/files/ImageFile.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"

using namespace ks;
using namespace ks::test;

namespace {

const QString matmul =
    R"(__kernel void matmul(int n, __global const float* a, __global const float* b, __global float* c)
{
    int column = get_global_id(0), row = get_global_id(1);
    float total = 0;
    for (int k = 0; k < n; ++k)
        total += a[row * n + k] * b[k * n + column];
    c[row * n + column] = total;
}
)";

const std::string invert =
    R"(__kernel void invert(__global const uchar4* in, __global uchar4* out, int across, int down)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < across && y < down)
        out[y * across + x] = ~in[y * across + x];
}
)";

std::string shapeAfterRun(WindowDriver& user, const std::string& buffer)
{
    user.run();
    const RunResult& result = user.workspace.history.shown()->results.at(0);
    const auto found = std::ranges::find(result.buffers, buffer, &BufferResult::name);
    return result.error ? result.error->message : join(found->shape, "×");
}

} // namespace

class GuessForms : public QObject {
    Q_OBJECT

    Sandbox m_box;

private slots:
    void aNewKernelLeavesItsTemplateBehind()
    {
        WindowDriver user;
        user.press(Qt::Key_N);
        user.editor().selectAll();
        user.editor().replaceSelectedText(matmul);
        QTRY_COMPARE_WITH_TIMEOUT(user.find<QLineEdit>("args.n")->placeholderText(), "512", patience);
        QCOMPARE(user.find<QLineEdit>("args.c.shape")->placeholderText(), "n, n");
        user.fill("args.n", "24");
        QCOMPARE(shapeAfterRun(user, "c"), "24×24");
        user.showTab("Launch");
        QTRY_COMPARE_WITH_TIMEOUT(user.find<QLineEdit>("launch.0.global")->placeholderText(), "n, n",
                                  patience);
    }

    void guessesFollowAPictureAndTheText()
    {
        writePicture({640, 480, 4, Bytes(640 * 480 * 4)}, m_box.path("photo.png"));
        WindowDriver user({m_box.write("invert.cl", invert)});
        QCOMPARE(shapeAfterRun(user, "out"), "512×512");
        user.find("args.in.shape");
        user.workspace.experiment.setInputFile("in", m_box.path("photo.png"));
        QCOMPARE(shapeAfterRun(user, "out"), "480×640");
        user.retype("out[y * across + x]", "out[x * down + y]");
        QCOMPARE(shapeAfterRun(user, "out"), "640×480");
    }

    void aFieldThatIsEmptiedAndRetypedKeepsItsPlace()
    {
        m_box.write("kept.cl", invert);
        const std::string toml =
            "source = 'kept.cl'\n[args]\n# the picture\nacross = 64 # columns\ndown = 0x20\n"
            "in = { shape = ['down', 'across'], fill = 7 } # grey\n";
        WindowDriver user({m_box.write("kept.toml", toml)});
        for (const auto& [field, text] : {std::pair("args.across", "48"), {"args.in.fill", "9"}}) {
            user.fill(field, "");
            user.press(Qt::Key_Backspace, Qt::NoModifier);
            QVERIFY(!user.workspace.experiment.value(split(field, '.')));
            QTest::keyClicks(user.find<QLineEdit>(field), text);
        }
        QCOMPARE(user.workspace.experiment.document()->text(),
                 replaced(replaced(toml, "64", "48"), "7", "9"));
    }

    void anInputKeepsItsContentsWhenItsSizeIsSet()
    {
        WindowDriver user({m_box.write("sized.cl", invert)});
        user.fill("args.in.shape", "20, 30");
        QCOMPARE(shapeAfterRun(user, "out"), "20×30");
        KS_CONTAINS(user.workspace.experiment.document()->text(), "randint(0, 256)");
        QVERIFY(!contains(user.workspace.experiment.document()->text(), "across"));
    }
};

QTEST_MAIN(GuessForms)
#include "tst_guessForms.moc"
