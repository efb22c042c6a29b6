// Profiles the planted kernels and their fixed twins on a device: bench_planted opencl|cuda [SELECTOR].
#include "engine/client/jobs/profile/Profiling.h"
#include "engine/common/base/Units.h"
#include "tests/support/PlantedKernels.h"
#include "tests/support/Rig.h"

#include <QCoreApplication>

#include <iostream>

using namespace ks;
using namespace ks::test;

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Backend backend = backendWithKey(argc > 1 ? argv[1] : "cuda").value();
    const Rig rig(backend, argc > 2 ? argv[2] : "");
    const RunOptions options{.budget = 0.01};
    int named = 0, accused = 0, faster = 0;
    const std::vector<PlantedKernel> kernels = plantedKernels(backend);
    for (const PlantedKernel& kernel : kernels) {
        std::array<double, 2> times{};
        for (const bool fixed : {false, true}) {
            const Draft draft = plantedDraft(backend, kernel.name, fixed, 10);
            const RunResult result = runExperiment(rig.target, draft, options, {});
            const Profile profile = profileRun(rig.target, draft, options, result, {});
            times.at(fixed) = result.time.median;
            std::string found = profile.error ? profile.error->message : "";
            for (const ProfileFinding& finding : profile.findings)
                found += concat(finding.kind, ':', finding.place.line, ' ', significantText(finding.gain, 2),
                                "× ");
            const bool isFirst = !profile.findings.empty() && profile.findings[0].kind == kernel.kind &&
                                 profile.findings[0].place == kernel.place;
            named += !fixed && isFirst;
            accused += fixed && std::ranges::count(profile.findings, kernel.kind, &ProfileFinding::kind) > 0;
            std::cout << concat(fixed ? "    fixed" : concat(isFirst ? "✓ " : "✗ ", kernel.name), ": ",
                                durationText(result.time.median), ", profiled in ",
                                durationText(profile.nanoseconds), profile.verified ? "" : ", not verified",
                                "; ", found)
                      << '\n'
                      << std::flush;
        }
        faster += times[0] > 1.05 * times[1];
    }
    std::cout << concat("Of ", kernels.size(), " kernels, the first finding names the cause and its line in ",
                        named, "; ", accused, " twins are accused of it; ", faster,
                        " fixes are more than 5% faster.\n");
}
