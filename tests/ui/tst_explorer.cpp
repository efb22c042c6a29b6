// The Devices page and its models, driven with clicks and keys.
#include "engine/client/Engine.h"
#include "engine/common/base/Text.h"
#include "model/explorer/DeviceTreeModel.h"
#include "model/explorer/SheetModel.h"
#include "tests/support/FakeDrivers.h"
#include "tests/ui/Screenshots.h"
#include "ui/explorer/ExplorerPage.h"
#include "ui/explorer/LivePane.h"
#include "ui/theme/Theme.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QDate>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSignalSpy>
#include <QTabWidget>
#include <QTreeView>
#include <rapidcheck.h>

using namespace ks;
using namespace ks::test;

namespace {

constexpr int patience = 120'000;

/// The keys of all rows, or their texts down to that depth.
std::string printed(const QAbstractItemModel& model, int depth, const QModelIndex& parent = {})
{
    std::vector<std::string> rows;
    for (int row = 0; depth > 0 && row < model.rowCount(parent); ++row) {
        const QModelIndex index = model.index(row, 0, parent);
        const std::string below = printed(model, depth - 1, index);
        rows.push_back(index.data().toString().toStdString() +
                       (below.empty() ? "" : concat(" [", below, ']')));
    }
    return join(rows, ", ");
}

struct OpenModel : OutlineModel {
    using OutlineModel::setOutline;
};

/// A page on a machine with those variables.
struct Explorer {
    explicit Explorer(const Environment& variables) : environment(variables)
    {
        for (const auto& [name, value] : environment)
            qputenv(name.c_str(), value.c_str());
        for (QTreeView* view : {tree, table})
            new QAbstractItemModelTester(view->model(), &page);
        page.resize(1280, 800);
        page.show();
        page.activateWindow();
    }
    ~Explorer()
    {
        for (const auto& [name, value] : environment)
            qunsetenv(name.c_str());
    }

    bool settle()
    {
        return QTest::qWaitFor([&] { return !catalog.isSurveying(); }, patience);
    }
    std::string text(const char* label) const { return page.findChild<QLabel*>(label)->text().toStdString(); }
    void click(const QString& row, Qt::KeyboardModifiers modifiers = {}) const
    {
        const QModelIndex index = tree->model()
                                      ->match(tree->model()->index(0, 0), Qt::DisplayRole, row, 1,
                                              Qt::MatchRecursive | Qt::MatchStartsWith)
                                      .value(0);
        QTest::mouseClick(tree->viewport(), Qt::LeftButton, modifiers, tree->visualRect(index).center());
    }

    Environment environment;
    Engine engine;
    DeviceCatalog catalog{engine};
    ExplorerPage page{catalog};
    QTreeView* tree = page.findChild<QTreeView*>("deviceTree");
    QTreeView* table = page.findChild<QTreeView*>("properties");
};

} // namespace

class ExplorerTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

private slots:
    void initTestCase() { theme().apply(Theme::Mode::Light); }

    void anOutlineBecomesAnyOther()
    {
        OpenModel model;
        const QAbstractItemModelTester tester(&model);
        QVERIFY(rc::check([&](const std::vector<unsigned char>& numbers) {
            std::vector<Outline> rows;
            std::vector<std::string> expected;
            for (const unsigned char number :
                 std::span(numbers).first(std::min<std::size_t>(numbers.size(), 9))) {
                rows.push_back(
                    {QString::number(number % 7), OutlineKind::Plain, {{QString::number(number)}}});
                expected.push_back(concat(number));
            }
            model.setOutline({"Name"}, rows);
            RC_ASSERT(printed(model, 1) == join(expected, ", "));
        }));
    }

    void theTreeFillsAsEachDriverAnswers()
    {
        Explorer explorer(withDrivers(m_box, {"good", "crash-load", "hang-load"}));
        QTRY_VERIFY_WITH_TIMEOUT(contains(printed(*explorer.tree->model(), 3), "Fake good [Fake GPU 0]"),
                                 patience);
        QTRY_VERIFY_WITH_TIMEOUT(
            contains(printed(*explorer.tree->model(), 3), "libcrash-load.so [the driver crashed"), patience);
        QVERIFY(explorer.catalog.isSurveying());
        KS_CONTAINS(printed(*explorer.tree->model(), 5), "Compute units: 8");
        QCOMPARE(explorer.text("explorerTitle"), "Fake GPU 0");
        photograph(explorer.page, "waiting");
    }

    void aDeviceIsSearchedCopiedRefreshedAndExported()
    {
        Explorer explorer(withDrivers(m_box, {"system"}));
        QVERIFY(explorer.settle());
        photograph(explorer.page, "device");
        const Target best = explorer.catalog.defaultTarget().value();
        QCOMPARE(explorer.text("explorerTitle"), best.device.name);
        KS_CONTAINS(explorer.text("memory"), "iB");
        std::string requested;
        connect(&explorer.page, &ExplorerPage::exampleRequested, this,
                [&](const Target& target) { requested = target.device.id; });
        QTest::mouseClick(explorer.page.findChild<QPushButton*>("runExample"), Qt::LeftButton);
        QCOMPARE(requested, best.device.id);

        QTest::keyClick(explorer.tree, Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "address_bits");
        QCOMPARE(printed(*explorer.table->model(), 2), "Memory [Address width]");
        for (int format = 0;
             const char* expected : {"64 bits", "| 64 bits |", "\"CL_DEVICE_ADDRESS_BITS\": 64"}) {
            explorer.page.menuActions().copy[format++]->trigger();
            KS_CONTAINS(QApplication::clipboard()->text().toStdString(), expected);
        }

        withDrivers(m_box, {"pocl", "markup"});
        explorer.click("OpenCL: Portable");
        QTest::keyClick(explorer.tree, Qt::Key_F5);
        QVERIFY(explorer.catalog.isSurveying());
        QSignalSpy exported(&explorer.page, &ExplorerPage::reportExported);
        explorer.page.exportReport(QString::fromStdString(m_box.path("r.html")));
        QVERIFY(exported.wait(patience));
        KS_CONTAINS(m_box.read("r.html"), "Fake markup");
        KS_CONTAINS(m_box.read("r.html"), QDate::currentDate().toString("yyyy-").toStdString());
        QVERIFY(std::ranges::any_of(explorer.page.findChildren<QPushButton*>(), [](QPushButton* button) {
            return button->isVisible() && button->text() == "Open It";
        }));
        QCOMPARE(explorer.text("explorerTitle"), "Portable Computing Language");
        KS_CONTAINS(printed(*explorer.table->model(), 2), "Address width"); // the search covers its devices
        explorer.click("<img");
        QCOMPARE(explorer.page.findChild<QLabel*>("explorerTitle")->textFormat(), Qt::PlainText);
        KS_CONTAINS(explorer.tree->currentIndex().data(Qt::ToolTipRole).toString().toStdString(), "&lt;img");
    }

    void aSavedReportStandsBesideALiveDevice()
    {
        Explorer explorer(withDrivers(m_box, {"pocl"}));
        QVERIFY(explorer.settle());
        explorer.page.openReport(QString::fromStdString(m_box.write("bad.json", "{\n\"format\": }")));
        QTRY_VERIFY_WITH_TIMEOUT(contains(explorer.text("explorerNotice"), "bad.json:2"), patience);
        explorer.page.openReport(QString::fromStdString(sourcePath("tests/data/h100-clinfo.json")));
        QTRY_COMPARE_WITH_TIMEOUT(explorer.text("explorerTitle"), "NVIDIA H100 80GB HBM3", patience);
        QCOMPARE(explorer.catalog.targets().size(), 1U);
        QStringList features;
        for (const QLabel* label : explorer.page.findChild<QWidget*>("features")->findChildren<QLabel*>())
            features << label->text();
        QCOMPARE(features.join(' '),
                 "✓ fp64 ✗ fp16 ✓ images ✗ sub-groups ✓ 64-bit atomics ✗ SPIR-V ✓ tensor cores through CUDA");
        photograph(explorer.page, "report");
        explorer.click(QString::fromStdString(explorer.catalog.targets()[0].device.name),
                       Qt::ControlModifier);
        QCOMPARE(explorer.table->model()->columnCount(), 3);
        KS_CONTAINS(printed(*explorer.table->model(), 2), "Address width");
        photograph(explorer.page, "compare");
        QTest::mouseClick(explorer.page.findChild<QCheckBox*>("differencesOnly"), Qt::LeftButton, {}, {8, 8});
        QVERIFY(!contains(printed(*explorer.table->model(), 2), "Address width"));
        explorer.page.menuActions().removeEntry->trigger();
        QCOMPARE(explorer.tree->model()->rowCount(), 1);
    }

    void aReportIsPastedWithTheTextAroundIt()
    {
        Explorer explorer(withDrivers(m_box, {"pocl"}));
        QVERIFY(explorer.settle());
        QApplication::clipboard()->setText("It crashes on my card.");
        QTest::keyClick(explorer.tree, Qt::Key_V, Qt::ControlModifier);
        QTRY_VERIFY_WITH_TIMEOUT(contains(explorer.text("explorerNotice"), "the clipboard"), patience);
        QApplication::clipboard()->setText(
            "It crashes on my card:\n```\nNumber of platforms      1\n  Platform Name      Theirs\n\n"
            "  Platform Name      Theirs\nNumber of devices      1\n  Device Name      Their Card\n"
            "  Max compute units      60\n```\nThanks!");
        QTest::keyClick(explorer.tree, Qt::Key_V, Qt::ControlModifier);
        QTRY_COMPARE_WITH_TIMEOUT(explorer.text("explorerTitle"), "Their Card", patience);
        QCOMPARE(explorer.text("explorerNotice"), "");
    }

    void withNoDeviceTheDoctorSaysWhy()
    {
        Explorer explorer(withDrivers(m_box, {}));
        QTRY_VERIFY_WITH_TIMEOUT(contains(explorer.text("doctorVerdict"), "Errors:"), patience);
        QVERIFY(std::ranges::any_of(explorer.page.findChildren<QLineEdit*>(), [](QLineEdit* fix) {
            return fix->isVisible() && fix->text().contains("pocl");
        }));
        photograph(explorer.page, "doctor");
    }

    void aCardIsPolledOnlyWhileItsChartsAreSeen()
    {
        Explorer explorer(withDrivers(m_box, {"good"}));
        QVERIFY(explorer.settle());
        CardMonitor& monitor = explorer.page.findChild<LivePane*>()->monitor();
        auto* tabs = explorer.page.findChild<QTabWidget*>();
        QTest::qWait(700);
        QCOMPARE(monitor.sampleCount(), 0U);
        tabs->setCurrentIndex(1);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.sampleCount() >= 2, patience);
        const std::vector<ChartPoint> power = monitor.charts().back().series[0].points;
        QCOMPARE(power.at(1).y - power[0].y, 1.0);
        tabs->setCurrentIndex(0);
        const std::size_t before = monitor.sampleCount();
        QTest::qWait(1700);
        QVERIFY(monitor.sampleCount() <= before + 1); // one may have been under way
    }

    void aRealCardShowsLiveReadings()
    {
        Explorer explorer(Environment{{"KERNELSCOPE_DRIVER_TIMEOUT", "60"}});
        QVERIFY(explorer.settle());
        if (!explorer.catalog.defaultTarget(Backend::Cuda))
            QSKIP("there is no CUDA device");
        photograph(explorer.page, "gpu");
        explorer.page.findChild<QTabWidget*>()->setCurrentIndex(1);
        CardMonitor& monitor = explorer.page.findChild<LivePane*>()->monitor();
        QTRY_VERIFY_WITH_TIMEOUT(monitor.sampleCount() >= 12, patience);
        for (const ChartData& chart : monitor.charts())
            QVERIFY2(!chart.series[0].points.empty(), chart.title.c_str());
        photograph(explorer.page, "live");
    }
};

QTEST_MAIN(ExplorerTest)
#include "tst_explorer.moc"
