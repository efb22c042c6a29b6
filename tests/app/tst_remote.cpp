// The commands through a real sshd and a real Slurm.
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/Greeting.h"
#include "tests/support/Cluster.h"
#include "tests/support/FakeDrivers.h"
#include "tests/support/Rig.h"

#include <QProcess>

#include <csignal>
#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

namespace fs = std::filesystem;

constexpr int patience = 120'000;
constexpr const char* endlessKernel = "kernel void k(volatile global int* out) { while (out[0] == 0) {} }";
constexpr const char* oneItem = "[args]\nout = { count = 1, fill = 0 }\n[[launch]]\nglobal = 1\n";

/// kernelscope, while it runs.
struct Running : QProcess {
    explicit Running(const std::vector<std::string>& arguments)
    {
        QStringList words;
        for (const std::string& argument : arguments)
            words << QString::fromStdString(argument);
        start(QString::fromStdString(buildPath("bin/kernelscope")), words);
    }
    bool says(const char* text)
    {
        return QTest::qWaitFor([&] { return contains(errors += readAllStandardError().toStdString(), text); },
                               patience);
    }

    std::string errors;
};

} // namespace

class RemoteTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    std::optional<Cluster> m_cluster;

    /// With PoCL alone, which starts quickly.
    std::string viaSsh() const
    {
        return m_cluster->ssh() + " env OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd";
    }
    std::string srun() const { return m_cluster->slurm("srun"); }

    std::vector<fs::path> cachedWorkers() const
    {
        std::vector<fs::path> files;
        for (const auto& entry :
             fs::recursive_directory_iterator(m_cluster->path("home/.cache/kernelscope/workers"))) {
            if (entry.is_regular_file())
                files.push_back(entry.path());
        }
        return files;
    }

    void stopKeepsTheLink(const std::string& launcher)
    {
        const int logins = m_cluster->logins();
        const Rig rig(Backend::OpenCl, "cpu", launcher);
        const int process = rig.target.machine->processId();
        std::stop_source stop;
        std::vector<int> drivers;
        const auto onPhase = [&](Activity phase) {
            if (phase != Activity::Running)
                return;
            drivers = m_cluster->processesNamed("--driver");
            QTest::qSleep(300);
            stop.request_stop();
        };
        const RunResult stopped = runExperiment(rig.target, rig.draft(endlessKernel, oneItem),
                                                {.timeout = 100}, stop.get_token(), {onPhase});
        QCOMPARE(stopped.status, RunStatus::Cancelled);
        QVERIFY(!drivers.empty());
        QTRY_VERIFY_WITH_TIMEOUT(
            std::ranges::none_of(m_cluster->processesNamed("--driver"),
                                 [&](int id) { return std::ranges::count(drivers, id) > 0; }),
            patience);
        QCOMPARE(messageOf(rig.runOnce("kernel void k(global int* out) { out[0] = 1; }", oneItem)), "");
        QCOMPARE(rig.target.machine->processId(), process);
        QCOMPARE(m_cluster->logins(), logins + 1);
    }

private slots:
    void initTestCase()
    {
        if (const std::string why = Cluster::whyMissing(); !why.empty())
            QSKIP(why.c_str());
        qputenv("KERNELSCOPE_REMOTE_WORKER", "/not/installed");
        qputenv("KERNELSCOPE_DRIVER_TIMEOUT", "60");
        qputenv("SSH_ASKPASS_REQUIRE", "never");
        m_cluster.emplace();
        m_box.write("add.h", "#define ADD(a, b) ((a) + (b))\n");
        m_box.write("factor.h", "#define FACTOR 2\n");
        m_box.write("k.cl", "#include \"add.h\"\n#define WHICH \"factor.h\"\n#include WHICH\n"
                            "kernel void k(global const float* x, global float* y)\n"
                            "{ int i = get_global_id(0); y[i] = ADD(FACTOR * x[i], 1); }\n");
        m_box.write("x.csv", "1\n2\n3\n4\n");
        m_box.write("k.toml", "source = 'k.cl'\n[args]\nx = { file = 'x.csv' }\n"
                              "y = { count = 4, expect = '2 * x[i] + 1' }\n[[launch]]\nglobal = 4\n");
    }

    void cleanup() { QTRY_COMPARE_WITH_TIMEOUT(join(m_cluster->leftovers(), "; "), "", 30'000); }

    void theWorkerIsSentOnceWhateverTheLoginPrints()
    {
        const Outcome first =
            m_box.run({"run", "k.toml", "--once", "--print", "y", "--json", "--via", viaSsh()});
        QVERIFY2(first.exitCode == 0, first.err.c_str());
        KS_CONTAINS(first.err, "sending the worker");
        QCOMPARE(first.json()["results"][0]["buffers"]["y"]["values"], Json({3, 5, 7, 9}));
        QCOMPARE(m_cluster->logins(), 1);
        QCOMPARE(cachedWorkers().size(), 1U);
        KS_CONTAINS(cachedWorkers()[0].string(), protocolBuild());

        const Outcome second = m_box.run({"devices", "--via", m_cluster->ssh("csh")});
        QVERIFY2(second.exitCode == 0, second.err.c_str());
        QVERIFY(!contains(second.err, "sending") && !contains(second.out, "Welcome"));
        KS_CONTAINS(second.out, "[default]");
    }

    void aDamagedWorkerIsReplacedByManyAtOnce()
    {
        const fs::path worker = cachedWorkers().at(0);
        const auto size = fs::file_size(worker);
        // On a copy, since a driver's process of the last test may still be running this file.
        const fs::path cut = worker.string() + ".cut";
        fs::copy_file(worker, cut);
        fs::resize_file(cut, size - 1);
        fs::rename(cut, worker);
        std::string fleet = "# one home for all\r\n";
        for (int k = 0; k < 6; ++k)
            fleet += viaSsh() + "\r\n";
        const Outcome outcome =
            m_box.run({"report", "--json", "--via-file", m_box.write("fleet.txt", fleet)});
        QVERIFY2(outcome.exitCode == 0, outcome.err.c_str());
        QCOMPARE(outcome.json()["fleet"]["groups"][0]["machines"], Json({0, 1, 2, 3, 4, 5}));
        QCOMPARE(cachedWorkers().size(), 1U);
        QCOMPARE(fs::file_size(worker), size);
    }

    void everyCommandWorks()
    {
        m_box.write("t.toml", m_box.read("k.toml") + "[defines]\nA = [1, 2]\n");
        for (const auto& [command, expected] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"inspect k.cl", "const float* x"},
                 {"tune t.toml --sample-time 0.05 --restart", "A=2"},
                 {"check k.toml", "no errors found"},
                 {"doctor", ""},
                 {"compare cpu cpu", "No differences"},
                 {"bench --only launch-latency", "aunch"}}) {
            std::vector<std::string> words = split(command, ' ');
            words.insert(words.end(), {"--via", viaSsh()});
            const int logins = m_cluster->logins();
            const Outcome outcome = m_box.run(words);
            QVERIFY2(outcome.exitCode == 0, (command + outcome.out + outcome.err).c_str());
            KS_CONTAINS(outcome.out, expected);
            QCOMPARE(m_cluster->logins(), logins + 1);
        }
    }

    void noHostKeyIsAcceptedForTheUser()
    {
        const auto known = fs::file_size(m_cluster->path("known_hosts"));
        for (const auto& [host, advice] : {std::pair("stranger", "accepts no host key for you"),
                                           {"impostor", "not the one that you accepted"}}) {
            // Without a terminal, even where the tests have one.
            const Outcome outcome = m_box.run({"devices", "--via", "setsid -w " + m_cluster->ssh(host)});
            QCOMPARE(outcome.exitCode, 4);
            KS_CONTAINS(outcome.err, advice);
        }
        QCOMPARE(fs::file_size(m_cluster->path("known_hosts")), known);
    }

    void onATerminalSshAsksByItself()
    {
        QProcess terminal;
        terminal.start("script",
                       {"-qec",
                        QString::fromStdString(concat(buildPath("bin/kernelscope"), " devices --via '",
                                                      m_cluster->ssh("locked"), "'")),
                        "/dev/null"});
        QByteArray screen;
        QTRY_VERIFY_WITH_TIMEOUT((screen += terminal.readAll()).contains("Enter passphrase"), patience);
        QTest::qWait(3500);
        QVERIFY(!terminal.readAll().contains("still connecting"));
        terminal.write("sesame\n");
        QVERIFY(terminal.waitForFinished(patience));
        KS_CONTAINS(terminal.readAll().toStdString(), "[default]");
    }

    void aTerminalInTheLinkIsNamed()
    {
        const Outcome outcome = m_box.run({"devices", "--via", m_cluster->ssh("-tt node")});
        QCOMPARE(outcome.exitCode, 4);
        KS_CONTAINS(outcome.err, "take -t or --pty out");
    }

    void stopEndsTheKernelAndKeepsTheLogin() { stopKeepsTheLink(viaSsh()); }

    void aDroppedLinkStaysDownUntilItIsWanted()
    {
        const Rig rig(Backend::OpenCl, "cpu", viaSsh());
        Machine& machine = *rig.target.machine;
        const auto onPhase = [&](Activity phase) {
            if (phase == Activity::Running)
                kill(machine.processId(), SIGKILL);
        };
        const RunResult lost =
            runExperiment(rig.target, rig.draft(endlessKernel, oneItem), {.timeout = 100}, {}, {onPhase});
        QCOMPARE(lost.status, RunStatus::DriverError);
        KS_CONTAINS(messageOf(lost), "was lost");
        QCOMPARE(machine.state().kind, LinkState::Kind::Lost);
        const std::string kernel = "kernel void k(global int* out) { out[0] = 1; }";
        KS_CONTAINS(messageOf(rig.runOnce(kernel, oneItem)), "was lost");
        machine.retry();
        QCOMPARE(messageOf(rig.runOnce(kernel, oneItem)), "");
    }

    void slurmRunsItWithOneTaskSpeaking()
    {
        m_cluster->startSlurm();
        for (const std::string& launcher : {srun() + " -n 2", srun() + " --unbuffered"}) {
            const Outcome outcome = m_box.run(
                {"run", "k.toml", "--once", "--device", "cpu", "--save", "y=y.csv", "--via", launcher});
            QVERIFY2(outcome.exitCode == 0, outcome.err.c_str());
            KS_CONTAINS(m_box.read("y.csv"), "7");
        }
        const Outcome refused = m_box.run({"devices", "--via", srun() + " -p none"});
        QCOMPARE(refused.exitCode, 4);
        KS_CONTAINS(refused.err, "nvalid partition");
        QTRY_COMPARE_WITH_TIMEOUT(m_cluster->queue(), "", patience);
    }

    void stopKeepsTheAllocationAndClosingReleasesIt()
    {
        stopKeepsTheLink(concat(m_cluster->ssh(), ' ', srun()));
        QTRY_COMPARE_WITH_TIMEOUT(m_cluster->queue(), "", patience);
    }

    void aPlaceInTheQueueIsToldAndGivenBack()
    {
        std::optional<Rig> holder(std::in_place, Backend::OpenCl, "cpu", srun());
        const std::string throughLogin = concat(m_cluster->ssh(), ' ', srun());
        for (const auto& [launcher, ending] :
             {std::pair(srun(), SIGINT), {throughLogin, SIGINT}, {throughLogin, SIGKILL}}) {
            Running waiting({"devices", "--via", launcher});
            QVERIFY2(waiting.says("waiting in Slurm's queue"), waiting.errors.c_str());
            KS_CONTAINS(m_cluster->queue(), "PENDING");
            kill(static_cast<int>(waiting.processId()), ending);
            QVERIFY(waiting.waitForFinished(patience));
            QVERIFY(ending == SIGKILL || waiting.exitCode() == 130);
            QTRY_COMPARE_WITH_TIMEOUT(m_cluster->queue(), "RUNNING\n", 30'000);
        }
        Running waiting({"devices", "--via", throughLogin});
        QVERIFY(waiting.says("waiting in Slurm's queue"));
        holder.reset();
        QVERIFY(waiting.waitForFinished(patience));
        QCOMPARE(waiting.exitCode(), 0);
    }

    void aCancelledJobIsALostLink()
    {
        const Rig rig(Backend::OpenCl, "cpu", srun());
        runProgram({m_cluster->slurm("scancel"), "--partition=all"}, 60);
        QTRY_COMPARE_WITH_TIMEOUT(rig.target.machine->state().kind, LinkState::Kind::Lost, patience);
        KS_CONTAINS(rig.target.machine->state().text, "srun: ");
    }
};

QTEST_GUILESS_MAIN(RemoteTest)
#include "tst_remote.moc"
