// Profile and Trace, as the window shows them.
#include "engine/common/base/Text.h"
#include "model/CommandText.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/Screenshots.h"
#include "tests/ui/WindowDriver.h"
#include "ui/editor/LineOverlay.h"
#include "ui/profile/WarpView.h"

#include <QComboBox>
#include <QListWidget>
#include <QMenu>
#include <QSlider>
#include <QTableWidget>
#include <QTreeWidget>

using namespace ks;
using namespace ks::test;

class ProfileAndTraceTest : public QObject {
    Q_OBJECT

    static LineMark markAt(WindowDriver& user, int line)
    {
        const std::map<int, LineMark>& marks = LineOverlay::of(user.editor()).marks();
        return marks.contains(line - 1) ? marks.at(line - 1) : LineMark();
    }

    static void awaitTrace(WindowDriver& user)
    {
        WindowDriver::waitFor(
            [&] { return user.workspace.debugger.trace() && !user.workspace.debugger.isWorking(); },
            "the trace");
    }

    static void selectVariable(WindowDriver& user, const QString& name)
    {
        auto* variables = user.find<QTreeWidget>("Variables");
        variables->setCurrentItem(variables->findItems(name, Qt::MatchExactly).value(0));
    }

private slots:
    void aStridedStoreIsFoundShownAndFixed()
    {
        const Sandbox box;
        box.write("k.cl", "kernel void copy(int n, global const float* in, global float* out)\n{\n"
                          "    int x = get_global_id(0), y = get_global_id(1);\n    out[x * n + y] = 2 * "
                          "in[y * n + x];\n}\n");
        WindowDriver user({box.write(
            "k.toml", "source = 'k.cl'\n[args]\nn = 256\nin = { count = 'n * n', fill = 'i' }\n"
                      "out = { count = 'n * n' }\n[[launch]]\nglobal = ['n', 'n']\nlocal = [32, 8]\n")});
        user.press(Qt::Key_I);
        auto* findings = user.find<QListWidget>("Findings");
        KS_CONTAINS(findings->item(0)->text().toStdString(),
                    "k.cl:4: the store to 'out' touches 8× the sectors");
        QVERIFY(markAt(user, 4).heat > 0.9);
        photograph(user.window, "profile");
        findings->setCurrentRow(0);
        QCOMPARE(user.find<WarpView>("Addresses of one warp")->picture().columns.size(), 32U);
        photograph(user.window, "warp");
        user.click("Roofline");
        photograph(user.window, "roofline");

        user.press(Qt::Key_B);
        user.retype("x * n + y", "y * n + x");
        user.run();
        KS_CONTAINS(user.label("profileSummary").toStdString(), "nothing to fix");
        user.showTab("Compare");
        KS_CONTAINS(user.label("counts").toStdString(), "73,728 → 16,384");
        photograph(user.window, "compare");
        user.workspace.exportResult(box.path("page.html"));
        QTRY_VERIFY(QFile::exists(box.path("page.html").c_str()));
        KS_CONTAINS(box.read("page.html"), "<td>73,728</td><td>16,384</td>");
    }

    void theGeneratedCodeHasTheHeatOfItsLines_data()
    {
        QTest::addColumn<bool>("isCuda");
        QTest::newRow("an AMD card that is not there") << false;
        QTest::newRow("CUDA") << true;
    }

    void theGeneratedCodeHasTheHeatOfItsLines()
    {
        QFETCH(bool, isCuda);
        const Sandbox box;
        if (isCuda && box.run({"devices", "--device", "cuda"}).exitCode != 0)
            QSKIP("needs a CUDA device");
        const std::string source =
            box.write(isCuda ? "k.cu" : "k.cl",
                      concat(isCuda ? "__global__ void k(const float* in, float* out)\n{\n"
                                      "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                    : "kernel void k(global const float* in, global float* out)\n{\n"
                                      "    int i = get_global_id(0);\n",
                             "    float v = in[i];\n    out[8 * i] = 2 * v;\n}\n"));
        if (!isCuda && box.run({"inspect", source, "--arch", "gfx1100"}).exitCode != 0)
            QSKIP("rocm-device-libs is not installed");
        WindowDriver user(
            {box.write("k.toml", concat("source = '", source,
                                        "'\n[args]\nin = { count = '1 << 20', fill = 'i' }\nout = "
                                        "{ count = '8 << 20' }\n[[launch]]\nglobal = '1 << 20'\n"))},
            isCuda ? "cuda" : "cpu");
        user.press(Qt::Key_I);
        user.find<QListWidget>("Findings");
        user.showTab("Code");
        if (!isCuda) {
            const auto* choice = user.find<QComboBox>("Architecture");
            WindowDriver::waitFor([&] { return choice->findText("gfx1100") > 0; }, "the architectures");
            user.choose("Architecture", choice->findText("gfx1100"));
        }
        auto* listing = user.find<CodeView>("Listing");
        const auto heatAt = [&](const QString& instruction) {
            for (const auto& [line, mark] : LineOverlay::of(*listing).marks()) {
                if (listing->text(line).contains(instruction))
                    return mark.heat;
            }
            return -1.0;
        };
        WindowDriver::waitFor([&] { return heatAt(isCuda ? "st.global" : "global_store") > 0; }, "the heat");
        QCOMPARE(heatAt(isCuda ? "st.global" : "global_store"), markAt(user, 5).heat);
        QCOMPARE(heatAt(isCuda ? "ld.global" : "global_load"), markAt(user, 4).heat);
        QVERIFY(markAt(user, 5).heat > markAt(user, 4).heat);
        photograph(user.window, isCuda ? "code-cuda" : "code");
    }

    void aWrongValueLeadsToItsLineAndItsWriter()
    {
        const Sandbox box;
        box.write("k.cl", R"(float square(float v) { return v * v; }
kernel void k(global const float* x, global float* y)
{
    local float tile[64];
    int i = get_global_id(0), l = i % 64;
    tile[l] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < 3; ++k)
        sum += square(tile[(l + k) % 64]);
    if (i > 500)
        sum = 0;
    y[i] = sqrt(sum - 9);
}
)");
        WindowDriver user({box.write(
            "k.toml",
            "source = 'k.cl'\n[args]\nx = { count = 256, fill = 'i % 64' }\ny = { count = 256, expect = "
            "'sqrt(sum(k, 0, 3, x[(i + k) % 64] * x[(i + k) % 64]))' }\n[[launch]]\nglobal = 256\nlocal = "
            "64\n")});
        user.run();
        photograph(user.window, "mismatch");
        user.click("Debug");
        awaitTrace(user);
        KS_CONTAINS(user.label("answer").toStdString(), "Work-item 0 wrote y[0] at line 13");
        QCOMPARE(markAt(user, 10).note, "sum = 5");
        QCOMPARE(markAt(user, 12).emphasis, LineMark::Emphasis::Dimmed);
        QCOMPARE(markAt(user, 13).emphasis, LineMark::Emphasis::Current);

        user.editor().goTo(10, 1);
        user.press(Qt::Key_F10);
        user.find<QSlider>("Executions of this line")->setValue(4);
        QCOMPARE(markAt(user, 10).note, "← tile[2] = 2");
        user.press(Qt::Key_F11, Qt::NoModifier);
        QCOMPARE(user.find<QTreeWidget>("Call stack")->topLevelItemCount(), 2);
        user.press(Qt::Key_F8, Qt::ShiftModifier);
        selectVariable(user, "tile[2]");
        user.click("Across the Group");
        auto* group = user.find<QTableWidget>("Values across the group");
        QTRY_COMPARE_WITH_TIMEOUT(group->rowCount(), 8, patience);
        QCOMPARE(group->item(7, 7)->text(), "1");
        photograph(user.window, "trace");
        user.click("As a picture");
        photograph(user.window, "group");
        user.click("Across the Group");
        user.click("Who Wrote It");
        awaitTrace(user);
        QCOMPARE(user.label("answer"), "Work-item 2 wrote tile[2] at line 6.");
        user.click("Back to the previous work-item");
        user.press(Qt::Key_F11);
        QCOMPARE(markAt(user, 13).emphasis, LineMark::Emphasis::Current); // the first NaN

        user.press(Qt::Key_L);
        user.retype("9);", "1);");
        QTRY_COMPARE_WITH_TIMEOUT(markAt(user, 13).note, "y[0] = 2", patience);
        user.press(Qt::Key_L);

        user.showTab("Data");
        auto* table = user.find<QTableView>("Buffer values");
        table->setCurrentIndex(table->model()->index(3, 0));
        emit table->customContextMenuRequested({});
        qobject_cast<QMenu*>(QApplication::activePopupWidget())->actions().at(0)->trigger();
        QApplication::activePopupWidget()->close();
        awaitTrace(user);
        QCOMPARE(user.label("answer"), "Work-item 3 wrote y[3] at line 13.");
        KS_CONTAINS(playgroundCommand(user.workspace).command.toStdString(), "k.toml --item 3,0,0");
    }

    void resourcesNamesItsArchitectureAndTakesAnother()
    {
        const Sandbox box;
        WindowDriver user({box.write("k.cu", "__global__ void k(float* y) { __shared__ float t[8192]; "
                                             "t[threadIdx.x] = y[0]; __syncthreads(); y[1] = t[9]; }")},
                          "");
        WindowDriver::waitFor(
            [&] { return user.workspace.inspector.isCurrent() && user.workspace.devices.isSettled(); },
            "the compile");
        if (!user.workspace.inspector.inspection().built)
            QSKIP("NVRTC is not installed");
        user.showTab("Resources");
        auto* choice = user.find<QComboBox>("Architecture");
        QTRY_VERIFY_WITH_TIMEOUT(choice->findText("sm_86") > 0, patience);
        user.choose("Architecture", choice->findText("sm_86"));
        QTRY_COMPARE_WITH_TIMEOUT(user.workspace.inspector.forArchitecture().architecture, "sm_86", patience);
        KS_CONTAINS(user.label("resources").toStdString(), "sm_86");
        // 100 KiB hold three blocks of 33 KiB, which is 24 of 48 warps at 256 threads.
        QCOMPARE(user.workspace.inspector.forArchitecture().kernels.at(0).occupancy.at(7).occupancy, 0.5);
        photograph(user.window, "architecture");
    }

    void aFaultAndAFindingLeadToTheirWorkItem()
    {
        const Sandbox box;
        box.write("k.cl", "kernel void k(global int* y)\n{\n    int i = get_global_id(0);\n    y[i == 5 ? 8 "
                          ": i] = i;\n}\n");
        WindowDriver user(
            {box.write("k.toml", "source = 'k.cl'\nargs.y = { count = 8 }\n[[launch]]\nglobal = 8\n")});
        user.run();
        user.click("Debug");
        awaitTrace(user);
        KS_CONTAINS(user.label("answer").toStdString(), "Work-item 5 writes y[8], which is out of bounds");
        user.press(Qt::Key_J);
        user.press(Qt::Key_K);
        user.click("Debug Finding");
        awaitTrace(user);
        QCOMPARE(markAt(user, 3).note, "i = 5");
        photograph(user.window, "finding");
    }
};

QTEST_MAIN(ProfileAndTraceTest)
#include "tst_profileAndTrace.moc"
