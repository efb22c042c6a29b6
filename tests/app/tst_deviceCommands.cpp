// devices, report, compare and doctor, through the real program, on real drivers and misbehaving ones.
#include "engine/client/catalog/SurveyJson.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/Property.h"
#include "engine/common/protocol/Client.h"
#include "engine/common/protocol/DeviceRequests.h"
#include "engine/common/system/Paths.h"
#include "engine/common/system/Process.h"
#include "tests/support/FakeDrivers.h"

#include <QSysInfo>

#include <filesystem>

using namespace ks;
using namespace ks::test;

namespace {

const Platform& named(const Survey& survey, const std::string& part)
{
    for (const Platform& platform : survey.platforms) {
        if (contains(platform.name, part))
            return platform;
    }
    fail(Cause::Usage, "no platform " + part);
}

/// The keys that clinfo has and we lack, or have otherwise.
template <class Subject>
std::string disagreements(const Subject& ours, const Subject& theirs)
{
    std::string keys;
    for (const auto& [key, value] : theirs.properties.items()) {
        // PoCL derives these from the memory that is free and the clock of the moment.
        const bool drifts = contains(key, "GLOBAL_MEM_SIZE") || contains(key, "CLOCK_FREQUENCY");
        if (!ours.properties.contains(key) || (!drifts && !isMomentary(key) && ours.properties[key] != value))
            keys += concat(key, '=', jsonText(value, -1), ' ');
    }
    for (const auto& [key, error] : theirs.errors) {
        if (!ours.errors.contains(key) && !ours.properties.contains(key))
            keys += key + ' ';
    }
    return keys;
}

} // namespace

class DeviceCommandsTest : public QObject {
    Q_OBJECT

    Sandbox m_box;

    Survey survey(const Environment& environment) const
    {
        return parseReport(m_box.run({"devices", "--json"}, environment).out, "stdout").at(0);
    }

    Json finding(const Environment& environment, const std::string& check, int exitCode) const
    {
        const Outcome outcome = m_box.run({"doctor", "--json"}, environment);
        const Json findings = outcome.json()["findings"];
        for (const Json& found : findings) {
            if (found["check"] == check && (exitCode == 0 || outcome.exitCode == exitCode))
                return found;
        }
        return {{"message", outcome.out}, {"fix", "no such finding"}};
    }

    void expectAgreementWithClinfo(const Environment& environment)
    {
        if (findProgram("clinfo").empty())
            QSKIP("clinfo is not installed");
        std::vector<std::string> command = {"env"};
        for (const auto& [name, value] : environment)
            command.push_back(concat(name, '=', value));
        command.insert(command.end(), {"clinfo", "--raw"});
        const Survey theirs = parseReport(runProgram(command, 120).output, "clinfo").at(0),
                     ours = survey(environment);
        QVERIFY(!devicesOf(theirs).empty());
        QCOMPARE(
            static_cast<std::size_t>(std::ranges::count(ours.platforms, Backend::OpenCl, &Platform::backend)),
            theirs.platforms.size());
        QCOMPARE(textIn(ours.host, "CL_ICDL_NAME").empty(), textIn(theirs.host, "CL_ICDL_NAME").empty());
        for (const Platform& platform : theirs.platforms) {
            const Platform& own = named(ours, platform.name);
            QCOMPARE(disagreements(own, platform), "");
            QCOMPARE(own.devices.size(), platform.devices.size());
            for (std::size_t k = 0; k < own.devices.size(); ++k)
                QCOMPARE(disagreements(own.devices[k], platform.devices[k]), "");
        }
    }

private slots:
    void everyValueIsThatOfClinfo() { expectAgreementWithClinfo(withDrivers(m_box, {"system", "oclgrind"})); }

    void aRealCardIsOneCardUnderBothBackEnds()
    {
        const Survey machine = survey({{"KERNELSCOPE_DRIVER_TIMEOUT", "60"}});
        if (machine.platforms.empty() || machine.platforms[0].backend != Backend::Cuda ||
            machine.platforms[0].devices.empty())
            QSKIP("there is no CUDA device");
        const Device& card = machine.platforms[0].devices[0];
        QVERIFY(numberIn(card.properties, "NVML_POWER_LIMIT") > 0U);
        QVERIFY(card.derived["memory_bandwidth"].is_number());
        if (std::ranges::find(machine.platforms, "NVIDIA CUDA", &Platform::name) == machine.platforms.end())
            QSKIP("NVIDIA's OpenCL is not registered");
        QCOMPARE(card.derived.value("same_card_as", Json()).size(), 1U);
        expectAgreementWithClinfo({{"KERNELSCOPE_DRIVER_TIMEOUT", "60"}});
    }

    void theMultipleIsRememberedUnlessItsFileIsCut()
    {
        if (findProgram("oclgrind").empty())
            QSKIP("needs Oclgrind");
        Environment environment = withDrivers(m_box, {"oclgrind"});
        environment["XDG_CACHE_HOME"] = m_box.path("cache");
        const auto multiple = [&] {
            return numberIn(devicesOf(survey(environment)).at(0)->properties,
                            "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE");
        };
        const auto real = multiple();
        const std::string folder = "cache/kernelscope/multiples/";
        const std::string file =
            folder + std::filesystem::directory_iterator(m_box.path(folder))->path().filename().string();
        m_box.write(file, "77\n");
        QCOMPARE(multiple(), 77U);
        m_box.write(file, "7");
        QCOMPARE(multiple(), real);
    }

    void nvmlTellsWhatSpoilsATiming()
    {
        const Process child({{buildPath("bin/kernelscope-worker"), "--driver", "nvml"},
                             ProcessSpec::Link::Descriptor,
                             {{"KERNELSCOPE_NVML", buildPath("tests/libfake_nvml.so")}}});
        Client client(child.socket());
        QCOMPARE(join(client.call(FindInterference{"abcdef01"}, {}), "; "),
                 "the GPU was throttled by its power limit; 2 other processes use the GPU, which may slow "
                 "the kernel");
        // As in a container, none of the three listed has an id of ours.
        QCOMPARE(join(client.call(FindInterference{"abcdef01", 3}, {}), "; "),
                 "the GPU was throttled by its power limit");
    }

    void requirementsAnswerByExitCode()
    {
        const Environment pocl = withDrivers(m_box, {"pocl"});
        QCOMPARE(m_box.run({"devices", "--require", "opencl>=2.0,fp64"}, pocl).exitCode, 0);
        QCOMPARE(m_box.run({"devices", "--require", "opencl>=9.0"}, pocl).exitCode, 3);
        QCOMPARE(m_box.run({"devices", "--require", "opencl>=new"}, pocl).exitCode, 2);
        const Outcome wrong = m_box.run({"devices", "--device", "7", "--json"}, pocl);
        QCOMPARE(wrong.exitCode, 3);
        KS_CONTAINS(wrong.json()["error"]["message"], "0:0  ");
        KS_CONTAINS(m_box.run({"devices", "--device", "cpu"}, pocl).out, "CL_RGBA CL_FLOAT (read, write");
    }

    void havingNothingIsAnOrdinaryState()
    {
        Environment bare = withDrivers(m_box, {});
        const Outcome outcome = m_box.run({"devices"}, bare);
        QCOMPARE(outcome.exitCode, 0);
        KS_CONTAINS(outcome.out, "no driver is registered");
        KS_CONTAINS(outcome.out, "No CUDA");
        KS_CONTAINS(finding(bare, "no-icd", 1)["fix"], "pocl");
        bare["KERNELSCOPE_OPENCL"] = m_box.path("no-loader.so");
        KS_CONTAINS(m_box.run({"devices"}, bare).out, "no-loader.so: cannot open");
        KS_CONTAINS(finding(bare, "no-loader", 1)["fix"], "ocl-icd");
    }

    void badDriversSpoilOnlyTheirOwnRows()
    {
        const Survey machine =
            survey(withDrivers(m_box, {"pocl", "crash-load", "crash-query", "crash-context", "errors",
                                       "no-list", "sizes", "unterminated", "latin", "many", "future"}));
        QVERIFY(named(machine, "Portable").devices.at(0).errors.empty());
        KS_CONTAINS(named(machine, "libcrash-load.so").error.value_or(""),
                    "segmentation fault while loading");
        const std::vector<Device>& crashing = named(machine, "crash-query").devices;
        KS_CONTAINS(crashing.at(0).errors.at("CL_DEVICE_MAX_CLOCK_FREQUENCY"),
                    "segmentation fault while reading");
        QCOMPARE(computeUnits(crashing[0]), 8U);
        QCOMPARE(numberIn(crashing.at(1).properties, "CL_DEVICE_MAX_CLOCK_FREQUENCY"), 0U);
        const auto only = [&](const char* behaviour) { return named(machine, behaviour).devices.at(0); };
        KS_CONTAINS(only("crash-context").errors["CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"],
                    "while creating a context");
        KS_CONTAINS(only("errors").errors["CL_DEVICE_NAME"], "CL_OUT_OF_HOST_MEMORY");
        KS_CONTAINS(named(machine, "no-list").error.value_or(""), "CL_OUT_OF_RESOURCES");
        KS_CONTAINS(only("sizes").errors["CL_DEVICE_MAX_COMPUTE_UNITS"], "3 bytes instead of 4");
        KS_CONTAINS(only("sizes").errors["CL_DEVICE_VENDOR"], "1099511627776 bytes");
        QCOMPARE(only("unterminated").name, "No end");
        QCOMPARE(only("latin").name, "Caf\uFFFD \uFFFD\uFFFD[2J GPU");
        QVERIFY(!only("latin").errors.contains("CL_DEVICE_SVM_CAPABILITIES"));
        QCOMPARE(only("future").properties["CL_DEVICE_SVM_CAPABILITIES"],
                 Json::array({"CL_DEVICE_SVM_COARSE_GRAIN_BUFFER", "0x100000"}));
        QCOMPARE(named(machine, "many").devices.size(), 64U);
    }

    void aHangEndsAtTheLimit()
    {
        Environment environment = withDrivers(m_box, {"good", "hang-load", "hang-query"});
        environment.erase("KERNELSCOPE_DRIVER_TIMEOUT");
        const Outcome outcome = m_box.run({"devices"}, environment);
        QCOMPARE(outcome.exitCode, 0);
        KS_CONTAINS(outcome.out, "Fake good");
        KS_CONTAINS(outcome.out, "hung while loading: no answer in 4.5 s");
        KS_CONTAINS(outcome.out, "hung while reading CL_DEVICE_MAX_CLOCK_FREQUENCY");
        KS_CONTAINS(m_box.run({"devices", "--driver-timeout", "0.5"}, environment).out,
                    "no answer in 0.45 s");
    }

    void doctorFindsWhatIsBroken()
    {
        Environment environment = withDrivers(m_box, {"pocl", "good"});
        m_box.write("vendors/gone.icd", "libgone.so.1\n");
        m_box.write("vendors/twice.icd", m_box.path("vendors/./libgood.so"));
        m_box.write("vendors/empty.icd", "");
        const Outcome outcome = m_box.run({"doctor"}, environment);
        QCOMPARE(outcome.exitCode, 1);
        for (const char* part :
             {"libgone.so.1, which is missing", "registered twice", "empty.icd is empty",
              "cannot run a trivial kernel", "ok: Portable Computing Language: a trivial kernel ran"})
            KS_CONTAINS(outcome.out, part);
        QCOMPARE(devicesOf(survey(environment)).size(), 2U);

        environment = withDrivers(m_box, {"pocl"});
        environment["POCL_CACHE_DIR"] = m_box.write("a-file", "") + "/cache";
        KS_CONTAINS(finding(environment, "pocl-cache", 1)["fix"], "export POCL_CACHE_DIR");
        QCOMPARE(finding(withDrivers(m_box, {"good"}), "hiding-variable", 1)["fix"],
                 Json("unset OCL_ICD_VENDORS"));
    }

    void reportsKeepNamesAsTextAndCanBeAnonymous()
    {
        const Environment environment = withDrivers(m_box, {"markup"});
        QCOMPARE(m_box.run({"report", "-o", "r.json"}, environment).exitCode, 0);
        for (const std::string name : {"a.html", "a.json", "a.md", "a.txt"}) {
            QCOMPARE(m_box.run({"report", "--from", "r.json", "-o", name}).exitCode, 0);
            KS_CONTAINS(m_box.read(name), "abcdef01");
            KS_CONTAINS(m_box.read(name), "1650123456789");
            QCOMPARE(m_box.run({"report", "--from", "r.json", "--anonymous", "-o", name}).exitCode, 0);
            KS_CONTAINS(m_box.read(name), "NVML_POWER_LIMIT");
            QVERIFY(!contains(m_box.read(name), "abcdef01") && !contains(m_box.read(name), "1650123456789"));
        }
        QVERIFY(!contains(m_box.read("a.json"), concat('"', QSysInfo::machineHostName().toStdString(), '"')));
        QVERIFY(!contains(m_box.read("a.html") + m_box.read("a.md"), "<img"));
        QCOMPARE(m_box.run({"report", "-o", "r.pdf"}, environment).exitCode, 2);
        QCOMPARE(m_box.run({"report", "-o", "r.json/r.html"}, environment).exitCode, 2);
    }

    void theHtmlReportWorksInChromium()
    {
        const std::string chromium = findProgram("chromium");
        if (chromium.empty())
            QSKIP("Chromium is not installed");
        QCOMPARE(m_box.run({"report", "-o", "r.html"}, withDrivers(m_box, {"markup", "pocl"})).exitCode, 0);
        m_box.write("driven.html", replaced(m_box.read("r.html"), "</body>", R"(<script>
            const shown = rows => [...document.querySelectorAll(rows)].filter(row => row.offsetParent).length;
            const facts = [document.title.startsWith('Devices of'), document.images.length, shown('.card'), shown('tr.same')];
            document.getElementById('differences').click();
            facts.push(shown('tr.same') > 0);
            const field = document.getElementById('search');
            field.value = 'cl_device_max_compute_units';
            field.dispatchEvent(new Event('input'));
            document.body.textContent = ['seen', ...facts, shown('tbody tr:not(.group)')].join();
            </script></body>)"));
        const ProgramOutcome outcome =
            runProgram({chromium, "--headless", "--no-sandbox", "--disable-gpu",
                        "--disable-background-networking", "--user-data-dir=" + m_box.path("chromium"),
                        "--dump-dom", "file://" + m_box.path("driven.html")},
                       200);
        KS_CONTAINS(outcome.output.substr(outcome.output.find("<body") + 1), "seen,true,0,2,0,true,3");
    }

    void compareShowsOnlyDifferences()
    {
        const std::string raw = sourcePath("tests/data/h100-clinfo-raw.txt");
        KS_CONTAINS(m_box.run({"compare", raw, sourcePath("tests/data/h100-clinfo.json")}).out,
                    "No differences");
        const Environment environment = withDrivers(m_box, {"many"});
        const Json live = m_box.run({"compare", "0:1", "2", "--json"}, environment).json()["comparisons"][0];
        KS_CONTAINS(jsonText(live, -1), R"("values":[9,10])");
        QVERIFY(!contains(jsonText(live), "CL_DEVICE_GLOBAL_MEM_SIZE"));
        KS_CONTAINS(m_box.run({"compare", raw + "#h100", "0"}, environment).out, "79.2 GiB");
        QCOMPARE(m_box.run({"compare", "missing.json", "0"}, environment).exitCode, 2);
    }
};

QTEST_GUILESS_MAIN(DeviceCommandsTest)
#include "tst_deviceCommands.moc"
