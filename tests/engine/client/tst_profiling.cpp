// The counts of a profile against figures worked out by hand, and its findings against planted causes.
#include "engine/client/instrument/WarpModel.h"
#include "engine/client/jobs/profile/Profiling.h"
#include "tests/support/PlantedKernels.h"
#include "tests/support/Rig.h"

using namespace ks;
using namespace ks::test;

class ProfilingTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig{Backend::OpenCl, "cpu"};

    Profile profileOf(const Draft& draft) const
    {
        const RunOptions options{.once = true};
        return profileRun(m_rig.target, draft, options, runExperiment(m_rig.target, draft, options, {}), {});
    }

    static LineProfile lineOf(const Profile& profile, int number)
    {
        const auto line =
            std::ranges::find(profile.lines, number, [](const LineProfile& one) { return one.place.line; });
        return line == profile.lines.end() ? LineProfile() : *line;
    }

    static double costOf(AddressSpace space, std::uint64_t size,
                         const std::function<std::uint64_t(std::uint64_t)>& address)
    {
        WarpAddresses addresses;
        for (std::uint64_t lane = 0; lane < warpLanes; ++lane)
            addresses.emplace_back(address(lane));
        return countRequest(space, addresses, size).transactions;
    }

private slots:
    void aRequestCostsWhatTheProgrammingGuideSays()
    {
        using enum AddressSpace;
        QCOMPARE(costOf(Global, 4, [](auto lane) { return 4 * lane; }), 4);
        QCOMPARE(costOf(Global, 4, [](auto lane) { return 4 * lane + 4; }), 5);
        QCOMPARE(costOf(Global, 4, [](auto lane) { return 32 * lane; }), 32);
        QCOMPARE(costOf(Global, 16, [](auto) { return 64; }), 1);
        QCOMPARE(costOf(Shared, 4, [](auto lane) { return 12 * lane; }), 1);
        QCOMPARE(costOf(Shared, 4, [](auto lane) { return 8 * lane; }), 2);
        QCOMPARE(costOf(Shared, 4, [](auto lane) { return 128 * (lane / 8); }), 4);
        QCOMPARE(costOf(Shared, 1, [](auto lane) { return lane; }), 1);
        QCOMPARE(costOf(Shared, 8, [](auto lane) { return 8 * lane; }), 2);
        QCOMPARE(costOf(Shared, 16, [](auto lane) { return 16 * lane; }), 4);
    }

    void linesAreCountedThroughBranchesLoopsCallsAndMacros()
    {
        const Profile profile =
            profileOf(m_rig.draft(R"(#define AT(k) x[(k) * 2]
float half_of(global const float* x, int k) { return AT(k) / 2; }
kernel void k(global const float* x, global float* y, global int* count) {
    local float tile[256];
    int i = get_global_id(0), l = get_local_id(0);
    float sum = 0;
    for (int k = 0; k < 100; ++k) {
        if (k % 2 != l % 2) continue;
        sum += x[k];
    }
    if (l % 4 == 0)
        sum += half_of(x, i);
    tile[4 * l] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore4((float4)(tile[0]) * sum, i, y);
    atomic_inc(count + l / 8);
})",
                                  "[args]\nx = { count = 2048, fill = 'i' }\ny = { count = 4096 }\ncount = { "
                                  "count = 8 }\n[[launch]]\nglobal = 1024\nlocal = 64"));
        QCOMPARE(profile.error.value_or(Error()).message, "");
        QVERIFY(profile.verified);
        QCOMPARE(lineOf(profile, 9).executions, 1024 * 50);
        QCOMPARE(lineOf(profile, 9).activeShare(), 0.5); // odd and even lanes take turns
        QCOMPARE(lineOf(profile, 9).global.transactions, 32 * 100);
        QCOMPARE(lineOf(profile, 2).activeShare(), 0.25);
        QCOMPARE(lineOf(profile, 2).global.transactions, 256);
        QCOMPARE(lineOf(profile, 2).global.ideal, 32);
        QCOMPARE(lineOf(profile, 13).shared.transactions, 32 * 4);
        QCOMPARE(lineOf(profile, 13).activeShare(), 1.0);
        QCOMPARE(lineOf(profile, 15).global.transactions, 32 * 16);
        QCOMPARE(lineOf(profile, 16).atomics.lanes / lineOf(profile, 16).atomics.addresses, 8);
        QCOMPARE(profile.flops, 1024 * 50 + 256 * 2 + 1024 * 4);
        QCOMPARE(profile.bytesRead, 4 * (1024 * 50 + 256 + 1024));
        QCOMPARE(profile.bytesWritten, 1024 * (16 + 4));
    }

    void allLaunchesAndPassesCount()
    {
        const Profile profile = profileOf(example("stencil"));
        QVERIFY(profile.verified);
        QCOMPARE(profile.bytesWritten, 4 * 256 * 256 * 20);
        QCOMPARE(profile.flops,
                 6 * 256 * 256 * 20 + 2 * 256 * 256 * 20); // the source works out 1 - 4 * rate each time
    }

    void barriersInLoopsSurviveTheProbes()
    {
        const Profile profile = profileOf(
            m_rig.draft(R"(kernel void k(global const float* x, global float* y, local float* sums, uint n) {
    uint l = get_local_id(0), size = get_local_size(0);
    sums[l] = 0;
    for (uint i = get_group_id(0) * size * 2 + l; i < n; i += 2 * get_global_size(0))
        sums[l] += x[i] + x[i + size];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = size / 2; reach > 0; reach >>= 1) {
        if (l < reach)
            sums[l] += sums[l + reach];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        y[get_group_id(0)] = sums[0];
})",
                        "[args]\nn = 65536\nx = { count = 'n', fill = 1 }\ny = { count = 128 }\nsums = { "
                        "count = 256 }\n[[launch]]\ngrid = 128\nblock = 256"));
        QVERIFY(profile.verified);
        QCOMPARE(lineOf(profile, 9).executions, 128 * 255);
    }

    void whatIsNotCountedIsNamed()
    {
        KS_CONTAINS(join(profileOf(example("blur")).notes, "\n"),
                    "leave out the memory that is reached through read_imagef, write_imagef");
    }

    void aKernelAtItsCeilingGetsNoFindings()
    {
        const Draft draft = m_rig.draft(
            "kernel void k(global float* y) { int i = get_global_id(0); y[i % 256 * 256 + i / 256] = 1; }",
            "args.y = { count = 65536 }\n[[launch]]\nglobal = 65536\nlocal = 256");
        const RunOptions options{.once = true};
        RunResult plain = runExperiment(m_rig.target, draft, options, {});
        Target gpu = m_rig.target;
        gpu.device.type = DeviceType::Gpu;
        plain.launches.at(0).time.median = 65536 * 4 * 1000; // 1 MB/s
        plain.cold = true;
        plain.peakBytes = 1e6 / 0.5;
        QCOMPARE(profileRun(gpu, draft, options, plain, {}).findings.at(0).kind, "uncoalesced");
        plain.peakBytes = 1e6 / 0.9;
        const Profile profile = profileRun(gpu, draft, options, plain, {});
        KS_CONTAINS(profile.summary, "is at its ceiling, with 90% of the memory's peak bandwidth");
        QVERIFY(profile.findings.empty());
    }

    void localArraysCountWhereTheDriverReportsNone()
    {
        const Draft draft = plantedDraft(Backend::OpenCl, "large_scratch", false, 7);
        const RunOptions options{.once = true};
        RunResult plain = runExperiment(m_rig.target, draft, options, {});
        const std::string message =
            profileRun(m_rig.target, draft, options, plain, {}).findings.at(0).message;
        KS_CONTAINS(message, "KiB of local memory");
        plain.launches.at(0).resources.sharedBytes = 0;
        QCOMPARE(profileRun(m_rig.target, draft, options, plain, {}).findings.at(0).message, message);
    }

    void theFirstFindingNamesThePlantedCause_data()
    {
        QTest::addColumn<int>("index");
        for (int index = 0; const PlantedKernel& kernel : plantedKernels(Backend::OpenCl))
            QTest::newRow(kernel.name.c_str()) << index++;
    }

    void theFirstFindingNamesThePlantedCause()
    {
        QFETCH(int, index);
        const PlantedKernel kernel = plantedKernels(Backend::OpenCl).at(static_cast<std::size_t>(index));
        const Draft draft = plantedDraft(Backend::OpenCl, kernel.name, false, 7);
        const Profile profile = profileOf(draft);
        QCOMPARE(profile.error.value_or(Error()).message, "");
        const ProfileFinding first = profile.findings.empty() ? ProfileFinding() : profile.findings[0];
        QCOMPARE(concat(first.kind, ' ', describe(first.place)),
                 concat(kernel.kind, ' ', describe(kernel.place)));
        const Profile twin = profileOf(plantedDraft(Backend::OpenCl, kernel.name, true, 7));
        QVERIFY(!twin.error);
        QCOMPARE(std::ranges::count(twin.findings, kernel.kind, &ProfileFinding::kind), 0);
    }
};

QTEST_GUILESS_MAIN(ProfilingTest)
#include "tst_profiling.moc"
