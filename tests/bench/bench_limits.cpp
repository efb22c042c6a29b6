// Time and memory at a large usual size and at ten times that, and what a 1 GiB buffer costs the window.
// bench_limits [DEVICE]
#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/compile/Declarations.h"
#include "engine/client/compile/SourceGathering.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/report/DeviceReport.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/source/SourceFiles.h"
#include "tests/support/Processes.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"
#include "tests/ui/WindowDriver.h"

#include <QApplication>
#include <QTableView>

#include <cstdio>

#include <malloc.h>
#include <unistd.h>

using namespace ks;
using namespace ks::test;

namespace {

/// By how many MB this process was larger at its largest.
double peakGrowth(const std::function<void()>& action)
{
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << 5;
    const double before = megabytesOf(getpid());
    action();
    return megabytesOf(getpid(), "VmHWM:") - before;
}

/// `make` gives the input of a size, which is not measured.
void scale(const char* what, int usual, const auto& make, const auto& work)
{
    std::printf("%-28s", what);
    for (const int size : {usual, 10 * usual}) {
        const auto input = make(size);
        double seconds = 0;
        const double megabytes = peakGrowth([&] {
            const Stopwatch watch;
            work(input);
            seconds = watch.seconds();
        });
        std::printf("  %9d: %7.1f ms %6.1f MB", size, 1000 * seconds, megabytes);
    }
    std::puts("");
}

/// Each '@' becomes the number of the repeat.
std::string repeated(const std::string& text, int count)
{
    std::string all;
    for (int k = 0; k < count; ++k)
        all += replaced(text, "@", concat(k));
    return all;
}

void scaleReaders()
{
    scale(
        "source, lines", 10'000,
        [](int lines) {
            return repeated("#include \"a.h\"\nfloat f@(float x)\n{\n    return x * @;\n}\n", lines / 5);
        },
        [](const std::string& source) {
            const std::string header = "#pragma once\n" + repeated("int g@(int);\n", 1000);
            const auto read = [&](const std::string& path) { return path == "/k.cl" ? source : header; };
            Program program;
            gatherSources("/k.cl", {"/k.cl"}, {{}, read}, program);
            outlineHash(program, findDeclarations(program));
        });
    scale(
        "experiment, listed values", 5'000,
        [](int count) { return concat("source = 'k.cl'\nargs.x.fill = [", repeated("@.5, ", count), "]"); },
        [](const std::string& toml) { parseExperiment(toml, "k.toml"); });
    scale(
        "sweep, problem sizes", 1'000,
        [](int count) {
            return parseExperiment(
                concat("source = 'k.cl'\n[sweep]\nm = [1, 2]\nn = [", repeated("@, ", count / 2), "]"),
                "k.toml");
        },
        problemSizesOf);
    scale(
        "CSV, rows", 50'000, [](int rows) { return repeated("@.5,-@,3e-2,4\n", rows); },
        [](const std::string& text) { decodeData(asBytes(text), "a.csv", scalarType(Scalar::Float)); });
    const Type wide = scalarType(Scalar::Double);
    scale(
        ".npy converted, values", 1'000'000,
        [&](std::size_t count) {
            return encodeData({&wide, Bytes(8 * count).data(), count}, {count}, "a.npy");
        },
        [](const Bytes& file) { decodeData(file, "a.npy", scalarType(Scalar::Float)); });
    scale(
        "report to HTML, devices", 8,
        [](std::size_t count) {
            std::vector<Survey> surveys = readReport(sourcePath("tests/data/h100-clinfo.json"));
            std::vector<Device>& devices = surveys.at(0).platforms.at(0).devices;
            devices.resize(count, Device(devices.at(0)));
            numberPlatforms(surveys[0]);
            return deviceReport(surveys, ReportFormat::Json);
        },
        [](const std::string& text) { deviceReport(parseReport(text, "a.json"), ReportFormat::Html); });
}

void scaleRuns(const std::string& selector)
{
    const Rig rig(Backend::OpenCl, selector);
    const auto saxpy = [](int count) { return example("saxpy", {concat("n=", count)}); };
    const auto run = [&](const Draft& draft) {
        if (!isVerified(runExperiment(rig.target, draft, {.once = true}, {})))
            std::printf("(not verified)");
    };
    run(saxpy(1 << 19));
    scale("saxpy verified, elements", 1 << 21, saxpy, run);
}

void showGibibyte(const Sandbox& sandbox, WindowDriver& user, const std::string& name,
                  const std::string& keys)
{
    const bool cuda = user.workspace.devices.targets().at(0).device.address.backend() == Backend::Cuda;
    const std::string source = sandbox.write(
        name + (cuda ? ".cu" : ".cl"),
        concat(cuda ? "__global__ void k(" : "kernel void k(global ", "float* y) { y[(1 << 28) - 1] = 7; }"));
    user.workspace.open(sandbox.write(
        name + ".toml", concat("source = '", source, "'\nargs.y = ", keys, "\n[[launch]]\nglobal = 1")));
    QString verdict;
    const double megabytes = peakGrowth([&] {
        verdict = user.run();
        user.showTab("Data");
        auto* table = user.find<QTableView>("Buffer values");
        QTest::qWait(500);
        QTest::keyClick(table, Qt::Key_End);
        WindowDriver::waitFor([&] { return table->currentIndex().data() == "7"; }, "the last value");
        user.showTab("Image");
        QTest::qWait(4000);
    });
    std::printf("1 GiB, %s (%s): the window's process grew by at most %.0f MB (goal 100 MB)\n", name.c_str(),
                qPrintable(verdict), megabytes);
}

} // namespace

int main(int argc, char** argv)
{
    const Sandbox sandbox;
    const QApplication application(argc, argv);
    const std::string selector = argc > 1 ? argv[1] : "";
    scaleReaders();
    scaleRuns(selector);

    WindowDriver user({sandbox.write("first.cl", "kernel void k(global float* y) { *y = 1; }")}, selector);
    user.run();
    showGibibyte(sandbox, user, "filled", "{ count = '1 << 28', fill = 'i' }");
    std::filesystem::resize_file(sandbox.write("y.bin", ""), 1 << 30);
    showGibibyte(sandbox, user, "loaded", "{ file = 'y.bin' }");
}
