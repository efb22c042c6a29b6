// The Benchmarks page, driven with clicks on a real device.
#include "engine/client/Engine.h"
#include "model/bench/BenchModel.h"
#include "tests/support/FakeDrivers.h"
#include "tests/ui/WindowDriver.h"
#include "ui/bench/BenchPage.h"
#include "ui/charts/Chart.h"
#include "ui/theme/Theme.h"

#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTreeView>

using namespace ks;
using namespace ks::test;

namespace {

struct Page {
    Page()
    {
        new QAbstractItemModelTester(&model, &page);
        page.resize(1366, 740);
        page.show();
    }

    bool settle()
    {
        return QTest::qWaitFor([&] { return !catalog.isSurveying() && !button("benchStop")->isEnabled(); },
                               patience);
    }
    QPushButton* button(const char* name) const { return page.findChild<QPushButton*>(name); }
    void click(const char* name) const { QTest::mouseClick(button(name), Qt::LeftButton); }
    std::string text(const char* label) const { return page.findChild<QLabel*>(label)->text().toStdString(); }
    QModelIndex row(const char* name) const { return model.indexOf(*findBenchmark(name)); }
    std::string figure(const char* name) const
    {
        return row(name).siblingAtColumn(BenchModel::FigureColumn).data().toString().toStdString();
    }
    void select(const char* name) const
    {
        view.scrollTo(row(name));
        QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(row(name)).center());
    }

    Engine engine;
    DeviceCatalog catalog{engine};
    BenchPage page{catalog};
    QTreeView& view = *page.findChild<QTreeView*>();
    BenchModel& model = *page.findChild<BenchModel*>();
};

} // namespace

class BenchPageTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;

private slots:
    void init()
    {
        theme().apply(Theme::Mode::Light);
        for (const auto& [name, value] : withDrivers(m_box.emplace(), {"pocl"}))
            qputenv(name.c_str(), value.c_str());
    }

    void runsOneAndRemembersIt()
    {
        std::string figure;
        {
            Page first;
            QVERIFY(first.settle());
            QCOMPARE(first.figure("host-to-device"), "–");
            QCOMPARE(first.figure("tensor-fp16"), "Unsupported");
            first.select("host-to-device");
            first.click("benchRunOne");
            QCOMPARE(first.figure("host-to-device"), "Measuring…");
            QVERIFY(first.settle());
            figure = first.figure("host-to-device");
            KS_CONTAINS(figure, "B/s");
            QCOMPARE(first.text("benchFigure"), figure);
            QVERIFY(first.page.findChild<Chart*>()->isVisible());
            QCOMPARE(resultsOf(first.catalog.defaultTarget()->device).size(), 1U);
        }
        Page second;
        QVERIFY(second.settle());
        QCOMPARE(second.figure("host-to-device"), figure);
    }

    void showsResultsAsTheyComeAndStops()
    {
        Page shown;
        QVERIFY(shown.settle());
        shown.click("benchRun");
        QVERIFY(
            QTest::qWaitFor([&] { return !shown.model.barsAt(shown.row("memory-read")).empty(); }, patience));
        QVERIFY(!shown.button("benchRun")->isEnabled());
        shown.click("benchStop");
        QVERIFY(shown.settle());
        KS_CONTAINS(shown.text("benchStatus"), "Stopped after");
        KS_CONTAINS(shown.figure("memory-read"), "B/s");
        QCOMPARE(shown.figure("launch-latency"), "–");
    }

    void opensTheKernelInThePlayground()
    {
        WindowDriver driver;
        driver.window.pageActions().at(2)->trigger();
        WindowDriver::waitFor([&] { return !driver.workspace.catalog.isSurveying(); }, "the survey");
        driver.find<QTreeView>("Benchmarks")
            ->setCurrentIndex(driver.window.findChild<BenchModel*>()->indexOf(*findBenchmark("fp64")));
        driver.click("Open in playground");
        KS_CONTAINS(driver.editor().text().toStdString(), "multiply_add");
        KS_CONTAINS(driver.run().toLower().toStdString(), "verified");
    }

    void comparesWithASavedReport()
    {
        Page shown;
        QVERIFY(shown.settle());
        shown.catalog.openReport(sourcePath("tests/data/h100-report.json"));
        QVERIFY(QTest::qWaitFor([&] { return shown.model.columns().size() > 1; }, patience));
        shown.select("tensor-bf16");
        KS_CONTAINS(shown.text("benchOthers"), "H100");
        const BenchModel::Bar bar = shown.model.barsAt(shown.row("tensor-bf16")).at(0);
        QVERIFY(bar.column == 1 && bar.length > 0.8 && bar.length < 1 && bar.theoreticalPeak == 1);

        QTest::keyClick(shown.page.findChild<QComboBox*>(), Qt::Key_Down);
        QVERIFY(!shown.button("benchRun")->isEnabled());
        shown.select("cache-latency");
        KS_CONTAINS(shown.page.findChild<Chart*>()->data().series.back().name, "L2");
    }
};

QTEST_MAIN(BenchPageTest)
#include "tst_benchPage.moc"
