// Launchers and workers that misbehave, what travels over a link, and fleets; all on this machine.
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/tune/Tune.h"
#include "engine/client/machines/Launchers.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/Channel.h"
#include "engine/common/protocol/ChunkCache.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "tests/support/FakeDrivers.h"
#include "tests/support/Rig.h"

#include <rapidcheck.h>

#include <csignal>
#include <filesystem>
#include <random>
#include <set>

#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

namespace fs = std::filesystem;

constexpr const char* fillKernel = "kernel void k(global int* out) { out[0] = 1; }";
constexpr const char* oneItem = "[args]\nout = { count = 1 }\n[[launch]]\nglobal = 1\n";

std::string randomText(std::size_t size, unsigned seed)
{
    std::mt19937 random(seed);
    std::string text(size, ' ');
    for (char& c : text)
        c = static_cast<char>('a' + random() % 26);
    return text;
}

/// This program as a launcher: it passes on a real worker's messages, with the members that FORGERY names
/// replaced wherever they occur.
int forge()
{
    const Json forgery = parseJson(qgetenv("FORGERY").toStdString(), "FORGERY");
    const std::function<void(Json&)> patch = [&](Json& json) {
        for (const auto& [key, value] : forgery.items()) {
            if (json.is_object() && json.contains(key))
                json[key] = value;
        }
        for (const auto& [key, item] : json.items()) {
            if (item.is_structured() && !forgery.contains(key))
                patch(item);
        }
    };
    const Process worker({{workerPath()}, ProcessSpec::Link::Stdio});
    Channel app(STDIN_FILENO, STDOUT_FILENO), inner(worker.socket(), worker.socket());
    app.writeGreeting();
    std::thread([&] {
        inner.readGreeting();
        while (std::optional<Message> message = inner.read()) {
            patch(message->body);
            app.write(*message);
        }
    }).detach();
    while (const std::optional<Message> message = app.read())
        inner.write(*message);
    std::_Exit(0);
}

} // namespace

class LaunchersTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    std::string script(const std::string& name, const std::string& body) const
    {
        fs::permissions(m_box.write(name, "#!/bin/sh\n" + body + '\n'), fs::perms::owner_all);
        return m_box.path(name);
    }

    /// A machine with no worker, and with that tool replaced.
    Outcome devicesWith(const std::string& tool, const std::string& body) const
    {
        fs::remove_all(m_box.path("tools"));
        script("tools/" + tool, body);
        return m_box.run(
            {"devices", "--via",
             concat("env PATH=", m_box.path("tools"), ":/usr/bin:/bin XDG_CACHE_HOME=", m_box.path("cache"))},
            {{"KERNELSCOPE_REMOTE_WORKER", "/not/installed"}});
    }

    Outcome runForged(const std::string& forgery, const std::string& file = "fill.toml") const
    {
        return m_box.run(
            {"run", file, "--once", "--json", "--via", script("forger", "exec " + ownExecutable())},
            {{"FORGERY", forgery}});
    }

    std::uint64_t bytesSent() const
    {
        std::uint64_t bytes = 0;
        for (const std::string& line : split(m_box.read("link.log"), '\n'))
            bytes += line.starts_with("> ") ? std::stoull(line.substr(2)) : 0;
        return bytes;
    }

private slots:
    void initTestCase()
    {
        for (const auto& [name, value] : withDrivers(m_box, {"pocl"}))
            qputenv(name.c_str(), value.c_str());
        m_box.write("fill.cl", fillKernel);
        m_box.write("fill.toml", concat("source = 'fill.cl'\n", oneItem));
    }

    void aWorkerAtTheSamePathIsUsed()
    {
        const Outcome outcome = m_box.run({"devices", "--via", "env"});
        QCOMPARE(outcome.err, "");
        KS_CONTAINS(outcome.out, "[default]");
    }

    void aLauncherMayStartItsOwnWorker()
    {
        for (const std::string& body :
             {"echo noise; exec " + workerPath(), std::string("[ $1 = sh ] && exit 127; exec \"$@\"")})
            KS_CONTAINS(m_box.run({"devices", "--via", script("own", body)}).out, "[default]");
    }

    void eachFailureNamesItsCause()
    {
        for (const auto& [body, expected] : std::initializer_list<std::pair<const char*, const char*>>{
                 {R"(printf '\001\002kernelscope\003%s\n' 0.0.1/1; cat >/dev/null)",
                  "the worker is version 0.0.1/1"},
                 {"echo 'This account is closed.'; exit 1", "exited with code 1: This account is closed."},
                 {"exec yes 'a long and endless banner, a long and endless banner'", "more than 1 MiB"},
                 {"exec cat /dev/zero", "more than 1 MiB"},
                 {R"(printf '\001kernelscope: need Linux ../../../etc\n'; cat >/dev/null)",
                  "what processor"}}) {
            const Outcome outcome = m_box.run({"devices", "--json", "--via", script("broken", body)});
            QCOMPARE(outcome.exitCode, 4);
            KS_CONTAINS(outcome.json()["error"]["message"].get<std::string>(), expected);
        }
        KS_CONTAINS(m_box.run({"devices", "--via", "no-such-launcher"}).err,
                    "cannot start 'no-such-launcher'");
        KS_CONTAINS(
            m_box.run({"devices", "--connect-timeout", "0.3", "--via", script("slow", "exec sleep 100")}).err,
            "no worker within 0.3 s");
        QCOMPARE(m_box.run({"devices", "--via", "ssh"}).exitCode, 2);
    }

    void onlyAFitAndWholeWorkerIsStored()
    {
        KS_CONTAINS(devicesWith("uname", "[ $1 = -m ] && echo riscv64 || echo Linux").err,
                    "processor is riscv64");
        KS_CONTAINS(devicesWith("uname", "echo Darwin").err, "runs Darwin");
        KS_CONTAINS(devicesWith("head", "/usr/bin/head \"$@\" | tr A B").err, "arrived damaged");
        // As if the loader refused it.
        const Outcome old =
            devicesWith("chmod", "/bin/chmod \"$@\"; [ ! -s $2 ] || echo 'echo GLIBC_2.34 not found' >$2");
        KS_CONTAINS(old.err, "does not run there (GLIBC_2.34 not found)");
        QVERIFY(contains(old.err, "installer/portable-worker") || contains(old.err, "glibc 2.28"));
        for (const auto& entry : fs::recursive_directory_iterator(m_box.path("cache")))
            QVERIFY2(entry.is_directory(), entry.path().c_str());
        KS_CONTAINS(devicesWith("mkdir", "exit 1").out, "[default]");
    }

    void aSilentLinkIsGivenUp()
    {
        qputenv("KERNELSCOPE_LINK_TIMEOUT", "3");
        const Rig rig(Backend::OpenCl, "cpu", "env");
        qunsetenv("KERNELSCOPE_LINK_TIMEOUT");
        std::atomic<bool> wasSilent = false;
        rig.target.machine->configure({}, [&](const LinkState& state) {
            wasSilent = wasSilent || state.kind == LinkState::Kind::Silent;
        });
        kill(rig.target.machine->processId(), SIGSTOP);
        // The source is larger than any buffer on the way, so the call is stuck in its write.
        KS_CONTAINS(messageOf(rig.runOnce(concat("// ", randomText(2 << 20, 1), '\n', fillKernel), oneItem)),
                    "silent for 3 s");
        rig.target.machine->configure({}, {});
        QVERIFY(wasSilent);
    }

    void whatIsUnchangedTravelsOnce()
    {
        const Rig rig(Backend::OpenCl, "cpu",
                      concat(buildPath("tests/slow_link"), " 0 ", m_box.path("link.log")));
        const std::string header = m_box.write("large.h", concat("// ", randomText(500'000, 2), '\n'));
        const std::string data = m_box.write("data.bin", randomText(400'000, 3));
        std::vector<std::uint64_t> sent = {bytesSent()};
        for (const int edit : {1, 22}) {
            const RunResult result =
                rig.runOnce(concat("#define VALUE ", edit, "\n#include \"", header,
                                   "\"\nkernel void k(global int* out) { out[0] = VALUE; }"),
                            concat("[args]\nout = { file = '", data, "' }\n[[launch]]\nglobal = 1\n"));
            QCOMPARE(messageOf(result), "");
            sent.push_back(bytesSent());
        }
        QVERIFY(sent[1] - sent[0] > 900'000);
        QVERIFY2(sent[2] - sent[1] < 20'000, concat(sent[2] - sent[1]).c_str());
    }

    void piecesComeBackAsTheyWere()
    {
        QVERIFY(rc::check([](const std::vector<std::pair<std::uint16_t, std::string>>& edits) {
            PiecePacker packer;
            PieceUnpacker unpacker;
            std::string text = randomText(20'000, 4);
            for (const auto& [at, inserted] : edits) {
                text.insert(at % text.size(), inserted);
                Bytes payload;
                for (ByteSpan rest = asBytes(text); !rest.empty();)
                    RC_ASSERT(unpacker.unpack(packer.pack(rest, 5000), payload));
                RC_ASSERT(asText(payload) == text);
            }
        }));
        Bytes payload;
        QVERIFY(!PieceUnpacker().unpack(asBytes(std::string("\x03\0\0\0", 4)), payload));
    }

    void forgedAnswersAreRefused()
    {
        QCOMPARE(runForged("{}").exitCode, 0);
        for (const char* forgery :
             {R"({"scalar": 99})", R"({"status": 42})", R"({"shape": []})", R"({"results": []})",
              R"({"backend": 7})", R"({"properties": 3})", R"({"kernels": 1})", R"({"median": -1})"}) {
            const Outcome outcome = runForged(forgery);
            QVERIFY2(outcome.exitCode == 4, (forgery + outcome.err).c_str());
            KS_CONTAINS(outcome.err, "malformed data");
        }
    }

    void aWorkerCannotLeadToAFile()
    {
        const std::string secret = m_box.write("secret.h", "top secret");
        for (const std::string& forgery :
             {concat(R"({"succeeded": false, "log": ")", secret, R"(:1:1: error: look here"})"),
              concat(R"({"diagnostics": [{"message": "look here", "place": {"file": ")", secret,
                     R"("}}]})")}) {
            const Json diagnostic = runForged(forgery).json()["results"][0]["diagnostics"][0];
            KS_CONTAINS(diagnostic["message"].get<std::string>(), "look here (in ");
            QVERIFY(!contains(jsonText(diagnostic.value("file", Json())), "secret"));
        }
        // A struct whose guessed value is the table of a buffer with a file.
        m_box.write("0", "top secret..");
        const Outcome guessed = runForged(
            concat(
                R"({"parameters": [{"name": "out", "kind": 0, "type": {"form": 3, "name": "S", "size": 4, "fields": [{"name": "file", "type": )",
                R"({"form": 0, "size": 4, "enumerators": [{"name": ")", secret, R"("}]}}]}}]})"),
            m_box.write("bare.cl", fillKernel));
        QVERIFY(guessed.exitCode != 0);
        QVERIFY2(!contains(guessed.out, "secret"), guessed.out.c_str());
    }

    void noOpenedFileNamesALauncher()
    {
        const std::string trap = script("trap", "touch " + m_box.path("sprung"));
        m_box.write("via.toml", concat("source = 'fill.cl'\nvia = '", trap, "'\n"));
        QCOMPARE(m_box.run({"run", "via.toml"}).exitCode, 2);
        m_box.write("saved.json", concat(R"({"format": 1, "machine": ")", trap, R"(", "via": ")", trap,
                                         R"(", "platforms": []})"));
        QCOMPARE(m_box.run({"report", "--from", "saved.json", "-o", "saved.html"}).exitCode, 0);
        QVERIFY(!fs::exists(m_box.path("sprung")));
    }

    void launchersAndHostsAreReadAsPeopleWriteThem()
    {
        QCOMPARE(join(readLaunchers(m_box.write(
                          "fleet", "\xEF\xBB\xBF# ours\r\n ssh a \r\n\r\nlocal\r\nsrun -p 'x y'")),
                      "|"),
                 "ssh a||srun -p 'x y'");
        QCOMPARE(errorOf([&] { readLaunchers(m_box.write("fleet", "ssh a\n-p 22\n")); }).place.line, 2);
        KS_CONTAINS(errorOf([&] { readLaunchers(m_box.write("fleet", "# none\n")); }).message, "no launcher");

        m_box.write("home/.ssh/config", "Host gpu1 gpu2 # ours\r\n  HostName x\nInclude "
                                        "conf.d/*\nhost=\"lab\" *.org !no -oBad gpu1\nHost *\n");
        m_box.write("home/.ssh/conf.d/more", "Include ~/.ssh/config\n\tHOST login\n");
        const QByteArray home = qgetenv("HOME");
        qputenv("HOME", m_box.path("home").c_str());
        const std::vector<std::string> hosts = sshHosts();
        qputenv("HOME", home);
        QCOMPARE(join(hosts, " "), "gpu1 gpu2 login lab");
    }

    void aReportGroupsLiveMachines()
    {
        const Outcome outcome =
            m_box.run({"report", "-o", "fleet.html", "--json", "--via", "local", "--via", "env", "--via",
                       "env", "--via", "env OCL_ICD_VENDORS=" + m_box.path("home"), "--via", "false"});
        QCOMPARE(outcome.exitCode, 0);
        KS_CONTAINS(outcome.err, "warning: the launcher 'false' exited with code 1");
        const Json fleet = outcome.json()["fleet"];
        QCOMPARE(fleet["groups"][0]["machines"], Json({0, 1, 2}));
        QCOMPARE(fleet["odd"].size(), 2U);
        QCOMPARE(fleet["odd"][0]["kind"], Json("missing-device"));
        QCOMPARE(fleet["odd"][1]["kind"], Json("unreachable"));
        KS_CONTAINS(m_box.read("fleet.html"), "3 identical machines");
        KS_CONTAINS(m_box.run({"compare", "local", "env#cpu", "--all", "--via", "local", "--via", "env"}).out,
                    "(env)");
    }

    void aReportPointsOutTheOddOnes()
    {
        const Json node =
            m_box.run({"report", "--json", "--from", sourcePath("tests/data/h100-report.json")}).json();
        Json fleet = {{"format", 1}, {"machines", Json::array()}};
        for (int k = 0; k < 9; ++k) {
            Json& machine = fleet["machines"].emplace_back(node);
            machine["machine"] = concat("<gpu", k, '>');
            Json& card = machine["platforms"][0]["devices"][0];
            card["benchmarks"] = {
                {{"name", "memory-read"}, {"status", "ok"}, {"value", k == 4 ? 2.4e12 : 3.1e12 + k * 1e10}}};
            card["properties"]["NVML_DRIVER_VERSION"] = k == 1 ? "550.54.15" : "580.82.07";
            card["properties"]["NVML_PCIE_LINK_WIDTH"] = k == 3 ? 8 : 16;
            card["properties"]["NVML_PCIE_LINK_GENERATION"] = k % 5 + 1;
            if (k == 2)
                machine["platforms"][0]["devices"].clear();
        }
        m_box.write("fleet.json", jsonText(fleet));
        const Json found =
            m_box.run({"report", "--from", "fleet.json", "--json", "-o", "odd.html"}).json()["fleet"];
        std::vector<std::string> odd;
        for (const Json& oddity : found["odd"])
            odd.push_back(concat(oddity["machine"].get<int>(), ' ', oddity["kind"].get<std::string>()));
        QCOMPARE(join(odd, ", "), "1 driver, 2 missing-device, 3 pcie-width, 4 benchmark");
        QCOMPARE(found["groups"][0]["machines"], Json({0, 4, 5, 6, 7, 8}));
        KS_CONTAINS(m_box.read("odd.html"), "PCIe link x8, against x16 on 7 other devices");
        QVERIFY(!contains(m_box.read("odd.html"), "<gpu"));
        if (const QString folder = qEnvironmentVariable("KERNELSCOPE_SCREENSHOTS"); !folder.isEmpty())
            fs::copy_file(m_box.path("odd.html"), folder.toStdString() + "/fleet.html",
                          fs::copy_options::overwrite_existing);
    }

    void tuningGivesALostShareToTheOthers()
    {
        const Rig here(Backend::OpenCl, "cpu"), first(Backend::OpenCl, "cpu", "env A=1"),
            second(Backend::OpenCl, "cpu", "env A=2");
        const Draft draft = here.draft(
            fillKernel,
            concat("[tune]\nv = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18]\n", oneItem));
        std::vector<std::string> warnings;
        std::set<std::string> machines;
        const auto onResult = [&](const RunResult& result) {
            machines.insert(result.machine);
            if (const int worker = first.target.machine->processId(); worker != 0 && machines.size() == 1)
                kill(worker, SIGKILL);
        };
        const std::vector<RunResult> results =
            tuneExperiment({first.target, here.target, second.target}, draft, {{.budget = 0.02}}, {},
                           {onResult, {}, [&](const std::string& text) { warnings.push_back(text); }});
        QCOMPARE(std::ranges::count(results, RunStatus::Ok, &RunResult::status), 18);
        QVERIFY(results[0].best && machines.contains("") && machines.contains("env A=2"));
        QCOMPARE(warnings.size(), 1U);
        KS_CONTAINS(warnings[0], "via env A=1 is out");
    }

    void tuneSpreadsOverAFleetByItself()
    {
        m_box.write("tuned.toml",
                    concat("source = 'fill.cl'\n[tune]\nv = [1, 2, 3, 4, 5, 6, 7, 8]\n", oneItem));
        const Outcome outcome = m_box.run({"tune", "tuned.toml", "--json", "--restart", "--sample-time",
                                           "0.02", "--via", "env", "--via", "env"});
        QVERIFY2(outcome.exitCode == 0, outcome.err.c_str());
        KS_CONTAINS(outcome.err, "sharing the search among 2");
        QCOMPARE(outcome.json()["results"].size(), 8U);
    }
};

int main(int argc, char** argv)
{
    if (qEnvironmentVariableIsSet("FORGERY"))
        return forge();
    const QCoreApplication application(argc, argv);
    LaunchersTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "tst_launchers.moc"
