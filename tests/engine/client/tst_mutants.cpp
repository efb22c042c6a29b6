// Plants small bugs in the examples' kernels. Each must be caught, or give the output of the right kernel.
//
// By default a seeded part runs. With KERNELSCOPE_MUTANTS=all, every mutant does, and each unchanged example
// 100 times.
#include "engine/client/files/Files.h"
#include "engine/client/jobs/check/Check.h"
#include "engine/client/jobs/run/Vary.h"
#include "engine/client/machines/Buffers.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/VerdictText.h"
#include "tests/support/Rig.h"
#include "tests/support/Sandbox.h"

#include <QRegularExpression>

#include <random>

using namespace ks;
using namespace ks::test;

namespace {

struct Subject {
    std::string name;
    std::vector<std::string> small; ///< Settings that make it quick, with more than one group.
    std::string size;               ///< To vary.
};

const std::vector<Subject> subjects = {
    {"bfs", {"bits=9"}, "bits"},
    {"blur", {"picture.shape=[18, 48]"}, "radius"},
    {"histogram", {"n=5000"}, "n"},
    {"life", {"n=24"}, "n"},
    {"mandelbrot", {"width=160", "height=96"}, "limit"},
    {"matmul-naive", {"n=36"}, "n"},
    {"matmul-tiled", {"n=16", "TILE=8", "ROWS=2"}, "n"},
    {"nbody", {"n=288"}, "n"},
    {"powers", {"N=3000"}, "N"},
    {"reduction", {"n=1500", "groups=8", "group=64"}, "n"},
    {"saxpy", {"n=600"}, "n"},
    {"scan", {"GROUP=16"}, "GROUP"},
    {"stencil", {"n=36", "steps=3"}, "n"},
    {"transpose", {"width=32", "height=16", "TILE=8"}, "width"},
    {"wave", {"n=40"}, "n"},
};

/// Each is applied at every place where it matches, one place at a time.
const std::vector<std::pair<const char*, const char*>> bugs = {
    // Bounds that are off by one.
    {R"( < )", " <= "},
    {R"( <= )", " < "},
    {R"( >= )", " > "},
    {R"( > )", " >= "},
    {R"( < (\w+)([;)]))", R"( < \1 - 1\2)"},
    {R"((int \w+ = )0;)", R"(\1 1;)"},
    {R"((int \w+ = get_\w+\(\d\));)", R"(\1 + 1;)"},
    {R"( [+-] 1\b)", ""},
    // Dropped tails.
    {R"( < ([nN])\b)", R"( < \1 / 4 * 4)"},
    {R"(if \((\w+) < n\))", R"(if (\1 < n / 8 * 8))"},
    // Swapped indices.
    {R"(\[(\w+)\]\[(\w+)\])", R"([\2][\1])"},
    {R"(\b(\w+) \* (n|width|height) \+ (\w+)\])", R"(\3 * \2 + \1])"},
    {R"(_id\(1\))", "_id(0)"},
    {R"(get_global_id)", "get_local_id"},
    {R"(get_global_size)", "get_local_size"},
    {R"((?<=[*/] )width)", "height"},
    {R"((?<=[*/] )height)", "width"},
    // Missing barriers and atomics.
    {R"(barrier\(\w+\))", ""},
    {R"(atomic_inc\(&(.*)\);)", R"(\1++;)"},
    {R"(atomic_add\(&(\w+\[\w+\]), (\w+\[\w+\])\))", R"(\1 += \2)"},
    {R"(atomic_add\(&(\w+\[\w+\]), 0\))", R"(\1)"},
    {R"(atomic_or\((\w+), 1\))", R"(*\1 |= 1)"},
    // Wrong constants and operators.
    {R"((?<![\w(.])2(?![\w.]))", "3"},
    {R"((?<![\w(.])4(?![\w.]))", "5"},
    {R"(\b(total|zx|zy) = 0)", R"(\1 = 1)"},
    {R"(\b3\.0f)", "3.1f"},
    {R"( \+= )", " = "},
    {R"( \+ )", " - "},
    {R"( - )", " + "},
    {R"( == )", " != "},
    {R"(\br?sqrt\()", "cbrt("},
};

struct Mutant {
    const Subject* subject;
    std::string text, change;
};

Draft draftOf(const Subject& subject, const std::string& text = {})
{
    Draft draft = example(subject.name, subject.small);
    if (!text.empty())
        draft.openFiles[draft.experiment.sources.at(0)] = text;
    return draft;
}

std::vector<Mutant> mutantsOf(const Subject& subject)
{
    const QString source =
        QString::fromStdString(readText(draftOf(subject).experiment.sources.at(0), 1 << 20))
            .remove(QRegularExpression("//.*"));
    std::vector<Mutant> mutants;
    for (const auto& [pattern, replacement] : bugs) {
        for (const QRegularExpressionMatch& match : QRegularExpression(pattern).globalMatch(source)) {
            QString changed = replacement;
            for (int group = 1; group <= match.lastCapturedIndex(); ++group)
                changed.replace("\\" + QString::number(group), match.captured(group));
            const std::string text =
                QString(source).replace(match.capturedStart(), match.capturedLength(), changed).toStdString();
            const auto line = static_cast<std::size_t>(source.left(match.capturedStart()).count('\n'));
            if (text != source.toStdString() && std::ranges::count(mutants, text, &Mutant::text) == 0)
                mutants.push_back(
                    {&subject, text,
                     concat(subject.name, ':', line + 1, ": ", trimmed(split(text, '\n').at(line)))});
        }
    }
    return mutants;
}

} // namespace

class MutantsTest : public QObject {
    Q_OBJECT

    const Sandbox m_box;
    const Rig m_rig{Backend::OpenCl, "cpu"};
    const bool m_all = qgetenv("KERNELSCOPE_MUTANTS") == "all";
    const RunOptions m_once{.once = true, .timeout = 3};

    Variation varied(const Subject& subject, const Draft& draft) const
    {
        RunOptions options = m_once;
        options.vary = {subject.size};
        return varySizes(m_rig.target, draft, options, {}).at(0);
    }

    /// Bit for bit, at every size and seed of the trials.
    bool givesTheSameOutput(const Mutant& mutant, const Variation& variation) const
    {
        return std::ranges::all_of(variation.trials, [&](const Trial& trial) {
            Subject sized = *mutant.subject;
            sized.small.push_back(concat(sized.size, '=', trial.value));
            const RunOptions options{.once = true, .seed = trial.seed};
            const RunResult right = runExperiment(m_rig.target, draftOf(sized), options, {}),
                            other = runExperiment(m_rig.target, draftOf(sized, mutant.text), options, {});
            return right.status == other.status &&
                   std::ranges::all_of(right.buffers, [&](const BufferResult& buffer) {
                       return buffer.intermediate ||
                              readWholeBuffer(*m_rig.target.machine, right, buffer.name, {}) ==
                                  readWholeBuffer(*m_rig.target.machine, other, buffer.name, {});
                   });
        });
    }

    std::string fateOf(const Mutant& mutant) const
    {
        const Draft draft = draftOf(*mutant.subject, mutant.text);
        const RunResult result = runExperiment(m_rig.target, draft, m_once, {});
        if (result.status == RunStatus::BuildError)
            return "does not build";
        if (result.status != RunStatus::Ok)
            return result.status == RunStatus::Refused || result.status == RunStatus::DriverError
                       ? "MISSED: " + messageOf(result)
                       : "caught by run";
        const Variation variation = varied(*mutant.subject, draft);
        if (!variation.holds)
            return "caught by --vary";
        if (checkExperiment(m_rig.target, draft, {}, {}).status == RunStatus::Fault)
            return "caught by check";
        return givesTheSameOutput(mutant, variation) ? "same output" : "MISSED";
    }

private slots:
    void everyBugIsCaught()
    {
        std::map<std::string, int> fates;
        std::vector<std::string> missed;
        std::mt19937 random(1);
        for (const Subject& subject : subjects) {
            std::vector<Mutant> mutants = mutantsOf(subject);
            std::ranges::shuffle(mutants, random);
            mutants.resize(m_all ? mutants.size() : 2);
            for (const Mutant& mutant : mutants) {
                const std::string fate = fateOf(mutant);
                ++fates[fate];
                qInfo("%s  [%s]", mutant.change.c_str(), fate.c_str());
                if (fate.starts_with("MISSED"))
                    missed.push_back(mutant.change);
            }
        }
        for (const auto& [fate, count] : fates)
            qInfo("%d %s", count, fate.c_str());
        QCOMPARE(join(missed, "\n"), std::string());
    }

    void theExamplesRaiseNoAlarm()
    {
        for (const Subject& subject : subjects) {
            for (std::uint64_t seed = 0; seed < (m_all ? 100 : 1); ++seed) {
                const RunResult result =
                    runExperiment(m_rig.target, m_all ? example(subject.name) : draftOf(subject),
                                  {.timeout = 60, .budget = 0.01, .seed = seed}, {});
                QVERIFY2(isVerified(result),
                         concat(subject.name, " with seed ", seed, ": ", failureText(result)).c_str());
            }
            if (!m_all && subject.name != "histogram" && subject.name != "scan")
                continue;
            const Variation variation = varied(subject, draftOf(subject));
            QVERIFY2(variation.holds, concat(subject.name, ": ", exampleText(variation)).c_str());
            QCOMPARE(subject.name + messageOf(checkExperiment(m_rig.target, draftOf(subject), {}, {})),
                     subject.name);
        }
    }
};

QTEST_GUILESS_MAIN(MutantsTest)
#include "tst_mutants.moc"
