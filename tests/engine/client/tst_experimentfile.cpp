#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/TextFormat.h"
#include "engine/common/base/Text.h"
#include "tests/support/Sandbox.h"

#include <filesystem>
#include <random>

using namespace ks;
using namespace ks::test;
using namespace std::string_literals;

namespace {

const std::string sample = R"(# Größe
format = 1
source = "k.cl"  # the kernel

[defines]
UNROLL = [2, 1, 4]

[args]
n = "1 << 20"  # elements
a = 2.0
y = { fill = "é, }", count = "n" }
p.pos.x = 1

[args.x]
count = 4

# How it is launched
[[launch]]
global = ["n", 2]

[[launch]]
cache = "cold"

[loop]
swap = ["x", "y"]
)";

std::string errorIn(const std::string& toml)
{
    return describe(errorOf([&] { parseExperiment(toml, "e.toml"); }));
}

} // namespace

class ExperimentFiles : public QObject {
    Q_OBJECT
private slots:
    void keepsOrderAndPlaces()
    {
        const Experiment experiment = parseExperiment(
            encodeText(sample, {TextFormat::Encoding::Utf16Little, true, TextFormat::LineEnd::CrLf}),
            "/a/b/../e.toml");
        QCOMPARE(experiment.sources.at(0), "/a/k.cl"s);
        QCOMPARE(
            tomlText({experiment.args}),
            R"({ n = "1 << 20", a = 2.0, y = { fill = "é, }", count = "n" }, p = { pos = { x = 1 } }, x = { count = 4 } })"s);
        const Place place = experiment.launches.at(0).global.at(1).place;
        QCOMPARE(concat(place.line, ' ', place.key), "19 launch.0.global.1"s);
        QVERIFY(experiment.launches.at(1).cold);
        QCOMPARE(join(experiment.loop->swap.at(0), " "), "x y"s);
    }

    void namesWhatIsWrong()
    {
        KS_CONTAINS(errorIn(replaced(sample, "global", "gloabl")),
                    "e.toml:19:10: launch.0.gloabl: unknown key 'gloabl'; did you mean 'global'?");
        KS_CONTAINS(errorIn(sample + "checks = []"), "belongs at the top");
        KS_CONTAINS(errorIn("format = 2\nnovelty = 1"), "format 2");
        KS_CONTAINS(errorIn(replaced(sample, "\"1 << 20\"", "1 << 20")), "needs quotes");
        KS_CONTAINS(errorIn(replaced(sample, "2.0", "2,5")), "with a point: 2.5");
        KS_CONTAINS(errorIn("a = " + std::string(9999, '[')), "nest deeper");
        KS_CONTAINS(errorIn(join(std::vector<std::string>(99999, "a"), ".") + " = 1"), "nest deeper");
        KS_CONTAINS(errorIn("format = 1"), "names no kernel file");
    }

    void survivesHalfTypedText()
    {
        std::mt19937 random(1);
        const std::string marks = "[]{}=.,\"'#\n\\ -+_e0:é";
        int refused = 0;
        for (int round = 0; round < 3000; ++round) {
            std::string text =
                sample.substr(0, round % 3 == 0 ? random() % sample.size() + 1 : sample.size());
            text.replace(random() % text.size(), random() % 3, 1, marks[random() % marks.size()]);
            refused += errorIn(text).starts_with("e.toml:");
        }
        QVERIFY(refused > 1000);
    }

    void overridesArguments()
    {
        Experiment experiment = parseExperiment(sample, "e.toml");
        for (const char* setting :
             {"n=4096", "y.file=/d/a.npy", "y.shape=[2,\"n\"]", "p.pos.y = 2", "UNROLL=4", "a.count=1"})
            overrideArgument(experiment, setting);
        QCOMPARE(
            tomlText({experiment.args}),
            R"({ n = 4096, a = { count = 1 }, y = { file = "/d/a.npy", shape = [2, "n"] }, p = { pos = { x = 1, y = 2 } }, x = { count = 4 } })"s);
        QCOMPARE(tomlText({experiment.defines}), "{ UNROLL = 4 }"s);
        KS_CONTAINS(errorOf([&] { overrideArgument(experiment, "n"); }).message, "KEY=VALUE");
    }

    void findsTheExperimentBesideAKernel()
    {
        const Sandbox sandbox;
        const std::string toml = sandbox.write("k.toml", sample);
        QCOMPARE(loadExperiment(sandbox.write("k.cl", "")).path, toml);
        QCOMPARE(loadExperiment(sandbox.write("k.cu", "")).path, ""s);
        KS_CONTAINS(errorOf([&] { loadExperiment(sandbox.path("none.cl")); }).message, "no such file");
    }

    void patchesTouchOnlyTheirSetting()
    {
        QCOMPARE(withSetting(sample, {"args", "n"}, {"8"}), replaced(sample, "\"1 << 20\"", "8"));
        QCOMPARE(withSetting(sample, {"args", "y", "expect"}, {"i"}),
                 replaced(sample, "\"n\" }", "\"n\", expect = \"i\" }"));
        QCOMPARE(withSetting(sample, {"args", "z", "count"}, {"1"}),
                 replaced(sample, ".x = 1\n", ".x = 1\nz = { count = 1 }\n"));
        QCOMPARE(withSetting(sample, {"sweep", "m"}, {"1"}),
                 replaced(sample, "[args]", "[sweep]\nm = 1\n\n[args]"));
        QCOMPARE(withoutSetting(sample, {"args", "y", "fill"}), replaced(sample, "fill = \"é, }\", ", ""));
        QCOMPARE(withoutSetting(sample, {"args", "x"}), replaced(sample, "\n[args.x]\ncount = 4\n", ""));
        QCOMPARE(withWinner(sample, {{"UNROLL", {"4"}}}), replaced(sample, "[2, 1, 4]", "[4, 2, 1]"));
    }

    void listsKeepTheirSpellingAndComments()
    {
        const std::string toml = "[tune]\ng = [  # sizes\n  0x40, # usual\n  # small ones\n  1_6, # least\n  "
                                 "'a' # last\n]\nh = [ 0x1,0b10 ]\n";
        QCOMPARE(
            withWinner(toml, {{"g", {"16"}}, {"h", {"2"}}}),
            "[tune]\ng = [  # sizes\n  # small ones\n  1_6, # least\n  0x40, # usual\n  'a', # last\n]\nh = [ 0b10,0x1 ]\n"s);
        QCOMPARE(
            withSetting(toml, {"tune", "g"}, parseValue("[32, 16]", {})),
            "[tune]\ng = [  # sizes\n  32, # usual\n  # small ones\n  1_6, # least\n  # last\n]\nh = [ 0x1,0b10 ]\n"s);
        QCOMPARE(withWinner(toml, {{"g", {"64"}}}), toml);
        QCOMPARE(withoutSetting("a = 1 # why\nb = 2\n", {"a"}), "# why\nb = 2\n"s);
    }

    void anySeriesOfPatchesReadsBack()
    {
        const std::vector<KeyPath> paths = {{"options"},
                                            {"args", "n"},
                                            {"args", "x"},
                                            {"args", "x", "fill"},
                                            {"args", "y"},
                                            {"args", "y", "count"},
                                            {"args", "y", "fill"},
                                            {"args", "p"},
                                            {"args", "p", "pos", "y"},
                                            {"args", "p", "mass"},
                                            {"tune", "g"},
                                            {"launch", "0", "local"},
                                            {"launch", "0", "args", "src"},
                                            {"loop"},
                                            {"loop", "count"}};
        const std::vector<std::string> values = {"1", "a \"b\" # c", "[1, \"n\"]", "{ k = 2.5 }"};
        std::mt19937 random(1);
        for (int series = 0; series < 60; ++series) {
            std::string toml = series % 2 ? sample : "# Größe\nsource = 'k.cl'";
            for (int step = 0; step < 12; ++step) {
                const KeyPath& path = paths[random() % paths.size()];
                const Value value = parseValue(values[random() % values.size()], {});
                const bool removes = random() % 3 == 0;
                toml = removes ? withoutSetting(toml, path) : withSetting(toml, path, value);
                Value root;
                QVERIFY2(errorOf([&] { root = readToml(toml, ""); }).message.empty(), toml.c_str());
                const Value* found = findValue(root, path);
                QVERIFY2(removes ? !found : found && tomlText(*found) == tomlText(value), toml.c_str());
                KS_CONTAINS(toml, "# Größe");
            }
        }
    }

    void aPatchReachesATableThatOnlyADeeperHeaderImplies()
    {
        QCOMPARE(withSetting("[args.p.pos]\nx = 1\n", {"args", "p", "mass"}, {"2"}),
                 "[args.p.pos]\nx = 1\n\n[args.p]\nmass = 2\n"s);
    }

    void aFailedSaveLeavesTheOldFile()
    {
        const Sandbox sandbox;
        const std::string path = sandbox.write("é.cl", "old");
        errorOf([&] {
            writeFileInParts(path, [](const PartWriter& write) {
                write("half");
                fail(Cause::Cancelled, "stopped");
            });
        });
        QCOMPARE(sandbox.read("é.cl"), "old"s);
        std::filesystem::create_symlink(path, sandbox.path("link.cl"));
        writeFile(sandbox.path("link.cl"), "new");
        QCOMPARE(readFile(path, 3), "new"s);
        KS_CONTAINS(errorOf([&] { readFile(path, 2); }).message, "limit of 2 B");
        KS_CONTAINS(describe(errorOf([&] { writeFile(sandbox.path("no/a.cl"), ""); })),
                    "no/a.cl: cannot write the file: no such file");
    }
};

QTEST_GUILESS_MAIN(ExperimentFiles)
#include "tst_experimentfile.moc"
