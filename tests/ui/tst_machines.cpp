// Other machines in the window: adding, logging in, working on them, and losing them.
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "model/explorer/DeviceTreeModel.h"
#include "model/explorer/KnownMachines.h"
#include "tests/support/Cluster.h"
#include "tests/support/FakeDrivers.h"
#include "tests/ui/Screenshots.h"
#include "tests/ui/WindowDriver.h"
#include "ui/explorer/ExplorerPage.h"
#include "ui/explorer/LivePane.h"

#include "model/bench/BenchSession.h"

#include <QAction>
#include <QCheckBox>
#include <QListWidget>
#include <QTreeView>

#include <csignal>
#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

struct MachineWindow : WindowDriver {
    using WindowDriver::WindowDriver;

    const DeviceCatalog::Entry& remote() const { return workspace.catalog.entries().back(); }

    void add(const std::string& launcher)
    {
        click("Add Machine…");
        fill("Launcher", qt(launcher));
        click("Add");
    }

    /// Waits for that row under the last machine.
    void expectRow(const QString& text)
    {
        const QAbstractItemModel* model = window.findChild<QTreeView*>("deviceTree")->model();
        waitFor(
            [&] {
                return !model
                            ->match(model->index(0, 0, model->index(model->rowCount() - 1, 0)),
                                    Qt::DisplayRole, text, 1, Qt::MatchRecursive | Qt::MatchStartsWith)
                            .isEmpty();
            },
            text.toStdString());
    }

    Target awaitDevice()
    {
        waitFor([&] { return remote().link.isUp() && !remote().surveying; }, "the survey");
        return {remote().machine, *devicesOf(remote().survey).at(0)};
    }
};

} // namespace

class MachinesTest : public QObject {
    Q_OBJECT

    std::optional<Sandbox> m_box;

private slots:
    void init()
    {
        m_box.emplace();
        for (const auto& [name, value] : withDrivers(*m_box, {"pocl"}))
            qputenv(name.c_str(), value.c_str());
    }

    void theDialogOffersHostsAndTheNextWindowRemembers()
    {
        m_box->write("home/.ssh/config", "Host gpu1 gpu2\nHost login\nHost *\n");
        {
            MachineWindow driver;
            const QByteArray home = qgetenv("HOME");
            qputenv("HOME", m_box->path("home").c_str());
            driver.click("Add Machine…");
            qputenv("HOME", home);
            auto* hosts = driver.find<QListWidget>("SSH hosts");
            QCOMPARE(hosts->count(), 3);
            QTest::mouseClick(hosts->viewport(), Qt::LeftButton, {},
                              hosts->visualItemRect(hosts->item(1)).center());
            QCOMPARE(driver.find<QLineEdit>("Launcher")->text(), "ssh gpu2");
            photograph(driver.window, "add");
            driver.fill("Launcher", "-p 22");
            driver.click("Add");
            QVERIFY(driver.label("launcherProblem").contains("is no launcher"));
            driver.fill("Launcher", "env A=1,2");
            driver.click("Add");
            driver.awaitDevice();
            driver.add("env B=srun");
            driver.awaitDevice();
        }
        MachineWindow driver;
        driver.workspace.catalog.restoreMachines();
        QCOMPARE(driver.workspace.catalog.entries().size(), 3U);
        QCOMPARE(driver.workspace.catalog.entries()[1].launcher(), "env A=1,2");
        QTRY_VERIFY_WITH_TIMEOUT(driver.workspace.catalog.entries()[1].link.isUp(), patience);
        driver.expectRow("Not connected");
        driver.workspace.catalog.remove(driver.remote().key);
        QCOMPARE(knownMachines().size(), 1U);
    }

    void thePlaygroundWorksThereAndOutlivesTheLink()
    {
        MachineWindow driver;
        driver.add("env");
        const Target target = driver.awaitDevice();
        driver.workspace.open(
            m_box->write("k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = 7; }\n"));
        driver.workspace.devices.choose(target);
        // No window manager gives the keyboard back after the dialog.
        driver.window.activateWindow();
        WindowDriver::waitFor([&] { return driver.window.isActiveWindow(); }, "the window");
        driver.run();
        QCOMPARE(driver.workspace.history.shownResult()->machine, "env");
        driver.showTab("Data");
        photograph(driver.window, "playground");

        kill(target.machine->processId(), SIGKILL);
        driver.expectRow("The link was lost");
        QVERIFY(driver.label("status").contains("was lost"));
        driver.retype("7", "8");
        driver.run();
        QVERIFY(!driver.workspace.runner.failure());
        QCOMPARE(driver.workspace.history.shownResult()->machine, "env");

        driver.window.showPage(&driver.window.explorer());
        driver.awaitDevice();
        const int worker = target.machine->processId();
        driver.click("Disconnect");
        driver.expectRow("Not connected");
        QTRY_VERIFY_WITH_TIMEOUT(kill(worker, 0) != 0, patience);
        driver.click("Connect");
        driver.awaitDevice();
    }

    void benchmarksAndTheMonitorWorkThere()
    {
        MachineWindow driver;
        driver.add("env");
        driver.awaitDevice();
        BenchSession session(driver.workspace.catalog);
        session.choose(session.subjects().back().key);
        QCOMPARE(session.current()->machine, driver.remote().machine);
        session.run(chooseBenchmarks({"launch-latency"}));
        QTRY_VERIFY_WITH_TIMEOUT(!session.isRunning(), patience);
        QVERIFY(session.current()->results.at(0).ok());

        const Sandbox card;
        driver.add("env OCL_ICD_VENDORS=" + withDrivers(card, {"plain"}).at("OCL_ICD_VENDORS"));
        const Target target = driver.awaitDevice();
        auto* tree = driver.find<QTreeView>("deviceTree");
        const Platform& platform = driver.remote().survey.platforms.at(0);
        tree->setCurrentIndex(static_cast<DeviceTreeModel*>(tree->model())
                                  ->indexOf({&driver.remote(), &platform, platform.devices.data()}));
        driver.showTab("Live");
        QTRY_VERIFY_WITH_TIMEOUT(driver.window.findChild<LivePane*>()->monitor().sampleCount() >= 2,
                                 patience);
        photograph(driver.window, "live");
    }

    void theUserAnswersSshAndSlurmIsWaitedFor()
    {
        if (const std::string why = Cluster::whyMissing(); !why.empty())
            QSKIP(why.c_str());
        qputenv("KERNELSCOPE_REMOTE_WORKER", "/not/installed");
        qputenv("OCL_ICD_VENDORS",
                "/etc/OpenCL/vendors/pocl.icd"); // srun passes it to a user outside the sandbox
        Cluster cluster;
        const auto knownBytes = [&] { return std::filesystem::file_size(cluster.path("known_hosts")); };
        const auto known = knownBytes();
        {
            MachineWindow driver;
            driver.add(cluster.ssh("stranger"));
            QVERIFY(driver.label("loginQuestion").contains("fingerprint is"));
            driver.expectRow("Waiting for your consent");
            photograph(driver.window, "hostkey");
            QTest::keyClick(driver.find("loginQuestion")->window(), Qt::Key_Return);
            driver.expectRow("Not connected");
            QCOMPARE(knownBytes(), known);
            driver.click("Connect");
            driver.click("Yes");
            driver.awaitDevice();
            QVERIFY(knownBytes() > known);
            QVERIFY(driver.label("explorerSubtitle").contains("Welcome to the cluster"));

            driver.add(cluster.ssh("impostor"));
            driver.expectRow("Could not connect");
            photograph(driver.window, "failed");

            cluster.startSlurm();
            driver.add(cluster.slurm("srun"));
            driver.awaitDevice();
            driver.add(concat(cluster.ssh("locked"), ' ', cluster.slurm("srun")));
            for (const char* phrase : {"wrong", "sesame"}) {
                driver.fill("Password", phrase);
                photograph(driver.window, "password");
                driver.click("Log In");
            }
            driver.expectRow("Waiting in Slurm's queue");
            photograph(driver.window, "queued");
            QCOMPARE(cluster.logins(), 2);
        }
        QTRY_COMPARE_WITH_TIMEOUT(cluster.queue() + join(cluster.leftovers(), "; "), "", 30'000);
    }
};

QTEST_MAIN(MachinesTest)
#include "tst_machines.moc"
