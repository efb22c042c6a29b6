// The search strategy on a recorded space, and stopping and resuming a search.
#include "engine/client/compile/Compiler.h"
#include "engine/client/jobs/tune/Strategy.h"
#include "engine/client/jobs/tune/Tune.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>

using namespace ks;
using namespace ks::test;

namespace {

constexpr const char* source = "kernel void k(int pad, global int* out) { out[get_global_id(0)] = 1; }";
constexpr const char* settings =
    "[tune]\npad = [0, 1, 2, 3, 4, 5, 6, 7]\n[args]\nout = { count = 64, expect = 1 }";

} // namespace

class TuningTest : public QObject {
    Q_OBJECT

    Sandbox m_box;
    Rig m_rig;

private slots:
    /// The times are those of bench_timing's matrix multiply on an H100, with the first tunable changing
    /// fastest.
    void theStrategyBeatsRandomSearch()
    {
        std::ifstream file(sourcePath("tests/data/matmul-h100-microseconds.txt"));
        const std::vector<double> times{std::istream_iterator<double>(file), {}};
        QCOMPARE(times.size(), 216U);
        std::vector<Point> points;
        for (std::uint32_t n = 0; n < 216; ++n)
            points.push_back({n % 3, n / 3 % 3, n / 9 % 3, n / 27 % 4, n / 108});
        const auto meanExcess = [&](bool guided) {
            double excess = 0;
            for (std::uint64_t seed = 1; seed <= 50; ++seed) {
                Strategy strategy(points, guided, seed);
                double best = HUGE_VAL;
                for (int tries = 0; tries < 25; ++tries) {
                    const std::size_t point = strategy.next().value();
                    strategy.report(point, times[point]);
                    best = std::min(best, times[point]);
                }
                excess += (best / std::ranges::min(times) - 1) / 50;
            }
            return excess;
        };
        qInfo("after 25 of 216 tries: guided %.1f%% above the best, random %.1f%%", 100 * meanExcess(true),
              100 * meanExcess(false));
        QVERIFY(meanExcess(true) < meanExcess(false) / 2);
    }

    void aStoppedSearchKeepsItsResultsAndResumes()
    {
        const TuneOptions options{{.budget = 0.01}, 0, m_box.path("journal")};
        const Draft draft = m_rig.draft(source, settings);
        std::stop_source stop;
        std::map<std::string, double> first;
        const auto stopAtThree = [&](const RunResult& result) {
            first[describe(result.config)] = result.overheads.compile;
            if (first.size() == 3)
                stop.request_stop();
        };
        const std::vector<RunResult> partial =
            tuneExperiment({m_rig.target}, draft, options, stop.get_token(), {stopAtThree});
        QVERIFY(partial.size() >= 3 && partial.size() < 8 && partial[0].best);

        std::size_t kept = 0;
        const auto countKept = [&](const RunResult& result) {
            kept += first[describe(result.config)] == result.overheads.compile;
        };
        QCOMPARE(tuneExperiment({m_rig.target}, draft, options, {}, {countKept}).size(), 8U);
        QCOMPARE(kept, partial.size());
        QVERIFY(std::filesystem::is_empty(options.journalDir));
    }

    void eachProblemSizeHasItsWinnerWithinTheBudget()
    {
        const Draft draft = m_rig.draft(source, concat(settings, "\n[sweep]\nsize = [1, 2]\n"));
        const std::vector<RunResult> results = tuneExperiment({m_rig.target}, draft, {{}, 0.001}, {});
        std::set<std::string> won;
        for (const RunResult& result : results) {
            if (result.best)
                won.insert(*findSetting(result.config, "size")->text());
        }
        QCOMPARE(won.size(), 2U);
        QVERIFY(results.size() < 16);
    }

    void aProgramIsCompiledOnce()
    {
        const Compiler compiler(m_rig.target, {});
        Program program{.content = toBytes(source)};
        QVERIFY(compiler.compile(program)->succeeded);
        QVERIFY(compiler.compile(program) == compiler.compile(program));
    }
};

QTEST_GUILESS_MAIN(TuningTest)
#include "tst_tuning.moc"
