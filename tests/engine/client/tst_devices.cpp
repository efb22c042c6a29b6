// The property tables against the APIs' headers, and the pure logic over devices.
#include "engine/client/catalog/Comparison.h"
#include "engine/client/catalog/Requirement.h"
#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/report/DeviceReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/device/TheoreticalPeaks.h"
#include "tests/support/Sandbox.h"

#include <QProcess>

#include <QRegularExpression>
#include <rapidcheck.h>

using namespace ks;
using namespace ks::test;

namespace {

using Constants = std::map<std::string, std::uint64_t>;

/// Names with a value such as "0x1002", "7" or "(1 << 3)".
Constants constantsIn(const std::string& header, const QString& introduction)
{
    Constants found;
    const QRegularExpression pattern(introduction + R"(\(?(0x[0-9A-Fa-f]+|\d+)(?: ?<< ?(\d+))?)");
    for (const auto& match : pattern.globalMatch(QString::fromStdString(readText(header, 1 << 24))))
        found[match.captured(1).toStdString()] = match.captured(2).toULongLong(nullptr, 0)
                                                 << match.captured(3).toInt();
    return found;
}

std::string disagreements(PropertyTable table, const Constants& header)
{
    std::string wrong;
    const auto check = [&](std::string_view name, std::uint64_t value) {
        if (const auto known = header.find(std::string(name));
            known != header.end() && known->second != value)
            wrong += concat(name, ' ');
    };
    for (const Property& property : table) {
        if (property.id != 0)
            check(property.key, property.id);
        for (const NamedConstant& constant : property.constants)
            check(constant.name, constant.value);
    }
    return wrong;
}

Device cudaH100()
{
    Device device{.name = "NVIDIA H100 80GB HBM3", .type = DeviceType::Gpu, .address = {{Backend::Cuda}}};
    device.properties = {{"CU_DEVICE_UUID", "00000000-1111-2222-3333-444444444444"},
                         {"CU_DEVICE_TOTAL_MEMORY", 85017493504},
                         {"CUDA_DRIVER_VERSION", 13000}};
    for (const auto& [name, value] : Constants{{"COMPUTE_CAPABILITY_MAJOR", 9},
                                               {"COMPUTE_CAPABILITY_MINOR", 0},
                                               {"MULTIPROCESSOR_COUNT", 132},
                                               {"CLOCK_RATE", 1980000},
                                               {"MEMORY_CLOCK_RATE", 2619000},
                                               {"GLOBAL_MEMORY_BUS_WIDTH", 5120},
                                               {"PCI_BUS_ID", 0},
                                               {"PCI_DEVICE_ID", 6}})
        device.properties["CU_DEVICE_ATTRIBUTE_" + name] = value;
    return device;
}

Platform openCl(const std::string& name, DeviceType type, int units, bool unified = false)
{
    const Json properties = {{"CL_DEVICE_MAX_COMPUTE_UNITS", units},
                             {"CL_DEVICE_HOST_UNIFIED_MEMORY", unified},
                             {"CL_DEVICE_VERSION", "OpenCL 1.2 x"}};
    return {.name = name + " platform", .devices = {{.name = name, .type = type, .properties = properties}}};
}

/// Ids: 0:0 CUDA H100, 1:0 Iris, 2:0 OpenCL H100, 3:0 Epyc, 4:0 Oclgrind.
Survey workstation()
{
    Survey survey = readReport(sourcePath("tests/data/h100-clinfo-raw.txt")).at(0);
    survey.platforms.insert(survey.platforms.begin(), {{.name = "Empty"},
                                                       openCl("Oclgrind", DeviceType::Simulator, 999),
                                                       openCl("Epyc 9654", DeviceType::Cpu, 384),
                                                       openCl("Iris", DeviceType::Gpu, 512, true)});
    survey.platforms.push_back({.backend = Backend::Cuda, .name = "CUDA", .devices = {cudaH100()}});
    numberPlatforms(survey);
    deriveValues(survey);
    return survey;
}

std::string chosen(const Survey& survey, const DeviceNeed& need)
{
    std::vector<std::string> ids;
    for (const Choice& choice : chooseDevices({&survey, 1}, need))
        ids.push_back(choice.device->id);
    return join(ids, " ");
}

std::vector<std::string> keysOf(const Sheet& sheet)
{
    std::vector<std::string> keys;
    for (const SheetGroup& group : sheet.groups)
        std::ranges::transform(group.rows, std::back_inserter(keys), &SheetRow::key);
    return keys;
}

} // namespace

class DevicesTest : public QObject {
    Q_OBJECT

private slots:
    void theTablesHoldEveryQueryOfTheKhronosHeaders()
    {
        const QString define = R"(#define (CL_\w+) +)";
        Constants header = constantsIn("/usr/include/CL/cl.h", define);
        header.merge(constantsIn("/usr/include/CL/cl_ext.h", define));
        QVERIFY(header.size() > 600);
        QCOMPARE(disagreements(openClDeviceProperties(), header) +
                     disagreements(openClPlatformProperties(), header),
                 "");

        // Handles, what only a sub-device has, and values that are no queries.
        const QRegularExpression unasked(
            "^CL_DEVICE_(PLATFORM|PARENT_DEVICE|REFERENCE_COUNT|HANDLE_LIST|COMMAND_BUFFER_SYNC_DEVICES|"
            "TYPE_|PARTITION_(TYPE$|STYLE|EQUALLY|BY_)|.*_FP_ATOMIC_)");
        const QRegularExpression query("^CL_(DEVICE|PLATFORM|DRIVER)_");
        std::string missing;
        for (const auto& [name, value] : header) {
            const QString text = QString::fromStdString(name);
            const auto isIt = [id = value](const Property* row) {
                return row->key.starts_with("CL_") && row->id == id;
            };
            if (value >= 0x900 && text.contains(query) && !text.contains(unasked) &&
                std::ranges::none_of(allProperties(), isIt))
                missing += name + ' ';
        }
        QCOMPARE(missing, "");
    }

    void theTableHoldsEveryAttributeOfTheCudaHeader()
    {
        if (!QFile::exists("/usr/local/cuda/include/cuda.h"))
            QSKIP("there is no CUDA toolkit");
        const Constants header = constantsIn("/usr/local/cuda/include/cuda.h", R"((CU_\w+) *= *)");
        QCOMPARE(disagreements(cudaProperties(), header), "");
        int attributes = 0;
        for (const auto& [name, value] : header) {
            if (name.starts_with("CU_DEVICE_ATTRIBUTE_") && ++attributes)
                QVERIFY2(std::ranges::count(cudaProperties(), value, &Property::id) == 1, name.c_str());
        }
        QVERIFY(attributes > 100);
    }

    void everyPropertyIsExplainedOnce()
    {
        for (const Property* property : allProperties())
            QVERIFY2(findProperty(property->key) == property && !property->label.empty() &&
                         property->meaning.ends_with('.'),
                     property->key.data());
    }

    void anOldDeviceIsAskedNothingOfVendorsOrOfLaterVersions()
    {
        const Json old = {{"CL_DEVICE_VERSION", "OpenCL 1.2"}},
                   modern = {{"CL_DEVICE_VERSION", "OpenCL 3.0"}};
        QVERIFY(!mayQuery(*findProperty("CL_DEVICE_SVM_CAPABILITIES"), old));
        QVERIFY(mayQuery(*findProperty("CL_DEVICE_SVM_CAPABILITIES"), modern));
        const QRegularExpression extension("_(KHR|EXT|NV|AMD|INTEL|ARM|QCOM|ALTERA)$");
        for (const Property& property : openClDeviceProperties())
            QVERIFY2(!QString(property.key.data()).contains(extension) || !mayQuery(property, modern),
                     property.key.data());
    }

    void anyAnswerDecodesOrIsRefused()
    {
        QVERIFY(rc::check([](const std::string& bytes) {
            for (const Property& property : openClDeviceProperties()) {
                // dump() throws if the text is not UTF-8.
                const Error error = errorOf([&] {
                    Json(valueText(&property, decodeProperty(property, asBytes(bytes))).human).dump();
                });
                RC_ASSERT(error.message.empty() || error.cause == Cause::Driver);
            }
        }));
    }

    void valuesReadInWords()
    {
        const auto human = [](const char* key, const Json& value) {
            return valueText(findProperty(key), value).human;
        };
        QCOMPARE(human("CL_DEVICE_LOCAL_MEM_SIZE", 49152), "48 KiB");
        QCOMPARE(human("CL_DEVICE_NUMERIC_VERSION", 0xc00000), "3.0.0");
        QCOMPARE(human("CU_DEVICE_ATTRIBUTE_CLOCK_RATE", 1980000), "1980 MHz");
        QCOMPARE(human("CU_DEVICE_ATTRIBUTE_COMPUTE_MODE", 3), "exclusive process");
        QCOMPARE(human("CL_DEVICE_SINGLE_FP_CONFIG",
                       bitNames(findProperty("CL_DEVICE_SINGLE_FP_CONFIG")->constants, 0x129)),
                 "denorm, round to zero, fma, 0x100");
    }

    void theoreticalPeakMatchesTheDataSheetOrIsUnknown()
    {
        Device card = cudaH100();
        QCOMPARE(coreCount(card), 16896U);
        QCOMPARE(std::round(*theoreticalFlops(card, Precision::Fp32) / 1e11), 669.0);
        QCOMPARE(std::round(*theoreticalFlops(card, Precision::Fp64) / 1e11), 335.0);
        QCOMPARE(std::floor(*theoreticalFlops(card, Precision::TensorBf16) / 1e12), 1070.0);
        QCOMPARE(std::round(*theoreticalBandwidth(card) / 1e9), 3352.0);
        card.properties["CU_DEVICE_ATTRIBUTE_CLOCK_RATE"] = 0;
        QVERIFY(!theoreticalFlops(card, Precision::Fp32));
        card.properties["CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR"] = 42;
        QVERIFY(!coreCount(card) && architectureName(card).empty());
    }

    void oneCardIsRecognisedThroughBothBackEnds()
    {
        Survey survey = workstation();
        Device &cuda = survey.platforms[0].devices[0], &other = survey.platforms[2].devices[0];
        QCOMPARE(other.derived["same_card_as"], Json::array({"0:0"}));
        QCOMPARE(theoreticalBandwidth(other), theoreticalBandwidth(cuda));
        cuda.properties["CU_DEVICE_UUID"] = "99999999-1111-2222-3333-444444444444";
        QVERIFY(!isSameCard(cuda, other));
        cuda.properties.erase("CU_DEVICE_UUID");
        QVERIFY(isSameCard(cuda, other));
        other.properties["CL_DEVICE_MAX_COMPUTE_UNITS"] = 66;
        deriveValues(survey);
        QCOMPARE(cuda.derived["fp32_flops"], Json("unknown"));
    }

    void selectorsFollowTheRules()
    {
        Survey survey = workstation();
        for (const auto& [selector, ids] : std::map<std::string, std::string>{{"", "0:0"},
                                                                              {"all", "0:0 1:0 2:0 3:0"},
                                                                              {"CUDA", "0:0"},
                                                                              {"opencl", "1:0 2:0 3:0"},
                                                                              {"gpu", "0:0 1:0 2:0"},
                                                                              {"cpu", "3:0"},
                                                                              {"2:0", "2:0"},
                                                                              {"4", "4:0"},
                                                                              {"h100", "0:0 2:0"},
                                                                              {"name:9654", "3:0"},
                                                                              {"iris PLAT", "1:0"},
                                                                              {"grind", "4:0"}})
            QCOMPARE(chosen(survey, {selector}), ids);
        QCOMPARE(chosen(survey, {"", Backend::OpenCl}), "2:0");
        QCOMPARE(chosen(survey, {"", {}, "opencl<2"}), "1:0");
        const Error error = errorOf([&] { chosen(survey, {"9654"}); });
        QCOMPARE(error.cause, Cause::NoDevice);
        KS_CONTAINS(error.message, "3:0  Epyc 9654");
        survey.platforms.erase(survey.platforms.begin(), survey.platforms.begin() + 4);
        QCOMPARE(chosen(survey, {}), "4:0");
    }

    void requirementsSayWhatIsUnmet()
    {
        const Survey survey = workstation();
        const Device &cuda = survey.platforms[0].devices[0], &other = survey.platforms[2].devices[0];
        QCOMPARE(
            unmetRequirement(cuda, "fp64, fp16,cc>=2.0, cc<10, memory >= 8GiB,cuda>=12.4,memory>85GB,gpu"),
            "");
        QCOMPARE(
            unmetRequirement(
                other, "opencl>=2.0,cl_khr_fp64,cc==9.0,__opencl_c_images,CL_DEVICE_WARP_SIZE_NV=32,svm"),
            "");
        QCOMPARE(unmetRequirement(other, "fp64,cl_khr_fp16"), "cl_khr_fp16");
        QCOMPARE(unmetRequirement(other, "cl_khr_fp6"), "cl_khr_fp6");
        QCOMPARE(unmetRequirement(cuda, "opencl<=3.0"), "opencl<=3.0");
        QCOMPARE(unmetRequirement(cuda, "memory>=80GiB"), "memory>=80GiB (it has 79.2 GiB)");
        for (const char* bad : {"fp46", "memory>=lots", "opencl>=two", "fp64>1", "cc=>2", "memory>="})
            QVERIFY2(!errorOf([&] { checkRequirement(bad); }).message.empty(), bad);
    }

    void bothOutputsOfClinfoReadAlike()
    {
        const Survey raw = readReport(sourcePath("tests/data/h100-clinfo-raw.txt")).at(0);
        const Survey json = readReport(sourcePath("tests/data/h100-clinfo.json")).at(0);
        QCOMPARE(platformToJson(json.platforms.at(0)), platformToJson(raw.platforms.at(0)));
        const Device& device = raw.platforms[0].devices.at(0);
        QCOMPARE(device.properties["CL_DEVICE_OPENCL_C_ALL_VERSIONS"].size(), 4U);
        QCOMPARE(device.properties["CL_DEVICE_MAX_WORK_ITEM_SIZES"], Json({1024, 1024, 64}));
        KS_CONTAINS(device.errors.at("CL_DEVICE_SEMAPHORE_TYPES_KHR"), "-30");
        QCOMPARE(json.host["CL_ICDL_VERSION"], Json("2.3.1"));
        QCOMPARE(makeSheet({subjectOf(device)}).groups.back().title, "Extensions"); // nothing under "Other"
    }

    void plainClinfoGivesWhatItsJsonGives()
    {
        const auto clinfo = [](const QStringList& arguments) {
            QProcess process;
            process.start("clinfo", arguments);
            process.waitForFinished();
            return process.readAllStandardOutput().toStdString();
        };
        const std::string plain = clinfo({});
        if (plain.empty())
            QSKIP("clinfo is not installed");
        const Survey json = parseReport(clinfo({"--json"}), "json").at(0);
        const std::string quoted = "Version: 3\nIt fails here:\n```\n> " + replaced(plain, "\n", "\n> ") +
                                   "\n```\nDevice Name is odd.\n";
        for (const std::string& text : {plain, quoted, clinfo({"-d", "0:0"})}) {
            const Survey survey = parseReport(text, "text").at(0);
            const Json& read = survey.platforms.at(0).devices.at(0).properties;
            std::string differing;
            for (const auto& [key, value] : json.platforms.at(0).devices.at(0).properties.items()) {
                // PoCL derives these from the memory that is free, and plain output may omit a repeated
                // value.
                const bool moves =
                    contains(key, "MEM_SIZE") || contains(key, "ALLOC_SIZE") || contains(key, "CLOCK");
                const Json wanted = value.is_string() ? Json(trimmed(value.get<std::string>())) : value;
                // In place of the local bits, the plain output of clinfo 3.0.25 repeats the global ones.
                const bool isUntold = contains(key, "_FP_ATOMIC_") && !read.contains(key);
                if (findProperty(key) && !moves && !isUntold && read.value(key, Json()) != wanted)
                    differing += concat(key, ": ", jsonText(read.value(key, Json()), -1), " for ",
                                        jsonText(wanted, -1), '\n');
            }
            QVERIFY2(differing.empty(), differing.c_str());
        }
        QCOMPARE(parseReport(quoted, "text").at(0).platforms.size(), json.platforms.size());
        QCOMPARE(devicesOf(parseReport(quoted, "text").at(0)).size(), devicesOf(json).size());
    }

    void aBitThatClinfoCannotNameIsNamedAndAGarbledValueIsNotBelieved()
    {
        const Survey survey = parseReport("  CL_PLATFORM_NAME  P\n[P/0] CL_DEVICE_NAME  D\n[P/0] "
                                          "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR  0x10\n"
                                          "[P/0] CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT  "
                                          "CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXTCL_UNKNOWN_FP_ATOMIC_BIT_3\n",
                                          "raw.txt")
                                  .at(0);
        const Device& device = *devicesOf(survey).at(0);
        QCOMPARE(device.properties["CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR"],
                 Json::array({"CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR"}));
        KS_CONTAINS(device.errors.at("CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT"), "garbles");

        const Survey json =
            parseReport(
                R"({"platforms": [{"CL_PLATFORM_NAME": "P"}], "devices": [{"online": [{"CL_DEVICE_NAME": "D",
                "CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT": {"raw": 131076, "config":
                ["CL_GLOBAL_FP_ATOMIC_MIN_MAX_EXTCL_UNKNOWN_FP_ATOMIC_BIT_3"]}}]}]})",
                "clinfo.json")
                .at(0);
        QCOMPARE(
            devicesOf(json).at(0)->properties["CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT"],
            Json::array({"CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT", "CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT"}));
    }

    void amdsOwnClinfoOpens()
    {
        const std::string device =
            "  Device Type:\t\t CL_DEVICE_TYPE_GPU\n  Vendor ID:\t\t 1002h\n  Board name:\t\t Radeon Test\n"
            "  Device Topology:\t PCI[ B#26, D#0, F#1 ]\n  Max compute units:\t 60\n    Max work items[0]:\t "
            "1024\n"
            "    Max work items[1]:\t 512\n  Max clock frequency:\t 1800Mhz\n  Single precision floating "
            "point capability\n"
            "    Denorms:\t No\n    Quiet NaNs:\t Yes\n  Local memory type:\t Scratchpad\n  Name:\t\t "
            "gfx906\n";
        const Survey survey =
            parseReport(
                "Number of platforms:\t 1\n  Platform Profile:\t FULL_PROFILE\n  Platform Name:\t AMD APP\n\n"
                "  Platform Name:\t AMD APP\nNumber of devices:\t 2\n" +
                    device + device,
                "amd.txt")
                .at(0);
        QCOMPARE(survey.platforms.size(), 1U);
        const Device& second = survey.platforms[0].devices.at(1);
        QCOMPARE(second.name, "Radeon Test");
        QCOMPARE(second.properties["CL_DEVICE_VENDOR_ID"], Json(0x1002));
        QCOMPARE(second.properties["CL_DEVICE_TOPOLOGY_AMD"], Json("0000:1a:00.1"));
        QCOMPARE(second.properties["CL_DEVICE_MAX_WORK_ITEM_SIZES"], Json({1024, 512}));
        QCOMPARE(second.properties["CL_DEVICE_SINGLE_FP_CONFIG"], Json::array({"CL_FP_INF_NAN"}));
        QCOMPARE(second.properties["CL_DEVICE_LOCAL_MEM_TYPE"], Json("CL_LOCAL"));
        QCOMPARE(theoreticalFlops(second, Precision::Fp32), 2.0 * 64 * 60 * 1.8e9);
        for (const char* selector : {"radeon", "gfx906"})
            QCOMPARE(chosen(survey, {selector}), "0:0 0:1");
    }

    void flawedReportsOpen()
    {
        for (
            const char* text : {
                R"(warning
{ "platforms" : [ { "CL_PLATFORM_NAME" : "The "best" one", } ] "devices" : [ { "online" : [ { "CL_DEVICE_IL_VERSION" : ,
"CL_DEVICE_VENDOR_ID" : 0x10de "CL_DEVICE_MAX_COMPUTE_UNITS" : 24, } ] } ] } and so on)",
                "[EX/0]  CL_DEVICE_NAME  One\n[EX/0]  CL_DEVICE_MAX_COMPUTE_UNITS  24\n",
                "Device Name One\nMax compute units 24\n",
                R"({"format": 1, "platforms": [{"devices": [{"properties": {"CL_DEVICE_MAX_COMPUTE_UNITS": "24"}}]}]})"})
            QCOMPARE(computeUnits(parseReport(text, "r").at(0).platforms.at(0).devices.at(0)), 24U);
    }

    void peaksAreThePublishedOnes()
    {
        struct Card {
            const char* name;
            int capability, units, megahertz;
            double fp32, tensorFp16; ///< TFLOP/s, dense, with tensor cores adding in fp32; -1 if published
                                     ///< for another clock.
        };
        for (const Card& card :
             std::initializer_list<Card>{{"Tesla K40", 35, 15, 745, 4.29, 0},
                                         {"GeForce GTX 980", 52, 16, 1216, 4.98, 0},
                                         {"Tesla P100", 60, 56, 1480, 10.6, 0},
                                         {"GeForce GTX 1080", 61, 20, 1733, 8.87, 0},
                                         {"Tesla V100", 70, 80, 1530, 15.7, 125},
                                         {"GeForce RTX 2080 Ti", 75, 68, 1635, 14.2, 56.9},
                                         {"Tesla T4", 75, 40, 1590, 8.1, 65},
                                         {"A100", 80, 108, 1410, 19.5, 312},
                                         {"GeForce RTX 3090", 86, 82, 1695, 35.6, 71},
                                         {"RTX A6000", 86, 84, 1800, 38.7, 154.8},
                                         {"GeForce RTX 4090", 89, 128, 2520, 82.6, 165.2},
                                         {"H100 SXM", 90, 132, 1980, 66.9, -1},
                                         {"H100 SXM", 90, 132, 1830, -1, 989.4},
                                         {"GeForce RTX 5090", 120, 170, 2407, 104.8, 209.5},
                                         {"gfx908", 0, 120, 1502, 23.1, 0},
                                         {"gfx90a", 0, 104, 1700, 22.6, 0},
                                         {"gfx942:xnack-", 0, 304, 2100, 163.4, 0},
                                         {"gfx950", 0, 256, 2400, 157.3, 0}}) {
            Device device{.name = card.name, .type = DeviceType::Gpu};
            device.properties = {{"CL_DEVICE_NAME", card.name},
                                 {"CL_DEVICE_MAX_COMPUTE_UNITS", card.units},
                                 {"CL_DEVICE_MAX_CLOCK_FREQUENCY", card.megahertz},
                                 {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", card.capability / 10},
                                 {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", card.capability % 10}};
            for (const auto& [precision, published] :
                 {std::pair(Precision::Fp32, card.fp32), std::pair(Precision::TensorFp16, card.tensorFp16)})
                QVERIFY2(published < 0 || std::abs(theoreticalFlops(device, precision).value_or(0) / 1e12 -
                                                   published) <= published / 100,
                         card.name);
        }
    }

    void aReportReadsBackAsItWasWritten()
    {
        const std::vector<Survey> fleet = {workstation(), workstation()};
        const std::string text = deviceReport(fleet, ReportFormat::Json);
        QCOMPARE(deviceReport(parseReport(text, "r.json"), ReportFormat::Json), text);
        const char* resaved =
            R"({"platforms": [{"devices": [{"properties": {"CL_DEVICE_MAX_COMPUTE_UNITS": 132.0}}]}]})";
        QCOMPARE(computeUnits(parseReport(resaved, "r.json").at(0).platforms.at(0).devices.at(0)), 132U);
    }

    void badReportsNameTheCause()
    {
        const auto why = [](const std::string& text) {
            return describe(errorOf([&] { parseReport(text, "r.json"); }));
        };
        KS_CONTAINS(why("hello"), "neither a JSON report");
        KS_CONTAINS(why(R"({"format": 2, "platforms": []})"), "newer");
        KS_CONTAINS(why(R"({"format": 1, "results": []})"), "no report of devices");
        KS_CONTAINS(why(R"({"format": 1, "platforms": [{"devices": [{"name": 7}]}]})"),
                    "platforms.0.devices.0.name");
        KS_CONTAINS(why(readReportText(sourcePath("tests/data/h100-clinfo-raw.txt")).substr(0, 900)),
                    "ends before");
    }

    void sheetsAreSearchedAndCompared()
    {
        const Survey survey = workstation();
        Device a = survey.platforms[2].devices[0], b = a;
        const Sheet one = makeSheet({subjectOf(a)});
        QCOMPARE(join(keysOf(filtered(one, {"49152"})), " "), "CL_DEVICE_LOCAL_MEM_SIZE");
        QCOMPARE(join(keysOf(filtered(one, {"warp_size"})), " "), "CL_DEVICE_WARP_SIZE_NV");
        QCOMPARE(filtered(one, {"pragma_unroll"}).groups.at(0).rows.at(0).cells[0].human,
                 "cl_nv_pragma_unroll");

        b.properties["CL_DRIVER_VERSION"] = "590";
        b.properties["CL_DEVICE_EXTENSIONS"].push_back("cl_khr_fp16");
        const Sheet two = filtered(makeSheet({subjectOf(a), subjectOf(b)}), {.differencesOnly = true});
        QCOMPARE(join(keysOf(two), " "), "has lacks CL_DRIVER_VERSION CL_DEVICE_EXTENSIONS");
        QCOMPARE(two.groups.back().rows[0].cells[1].human, "cl_khr_fp16");

        const Subject cuda = subjectOf(cudaH100()), cpu = subjectOf(survey.platforms[3].devices[0]);
        const std::vector<Sheet> pairs = pairUp({cpu, cuda}, {cuda, subjectOf(a), cpu});
        QCOMPARE(pairs.size(), 3U);
        QVERIFY(filtered(pairs[0], {.differencesOnly = true}).groups.empty());
        QCOMPARE(pairs[2].columns[0], "(no such device)");
    }
};

QTEST_GUILESS_MAIN(DevicesTest)
#include "tst_devices.moc"
