// One press of Run or Tune: what was run, and its results.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/common/plan/RunResult.h"

#include <QString>

namespace ks {

struct RunRecord {
    enum class Kind {
        Run,        ///< A result for each device and problem size.
        Comparison, ///< The baseline's result, then this text's, sampled interleaved.
        Tuning,
        Preview, ///< One frame of a drag or an animation, which is not kept.
    };

    Kind kind = Kind::Run;
    std::int64_t started = 0; ///< Microseconds since 1970; also names the record.
    int number = 0;           ///< Counts the runs of its experiment; 0 until it is kept.
    std::string experiment;   ///< The path, which `texts` has too.
    std::map<std::string, std::string> texts;
    std::vector<RunResult> results;
    std::vector<Target> targets; ///< Their workers hold its buffers. Empty after a restart.

    /// Of a comparison with a file rather than with the pinned run: its path, and its counterparts of
    /// `texts`.
    std::string candidate;
    std::map<std::string, std::string> candidateTexts;
    std::map<std::string, std::string> headers; ///< The files that were built besides `texts`.
    std::string conclusion; ///< Of a tuning: what its winner is faster than. It is not stored.
    std::string name;       ///< The user's, if any.

    KS_FIELDS_AS("kind, started, number, experiment, texts, headers, results, rival, rivalTexts, name", kind,
                 started, number, experiment, texts, headers, results, candidate, candidateTexts, name)
};
KS_ENUM(RunRecord::Kind, Run, Comparison, Tuning, Preview)

using RecordPointer = std::shared_ptr<const RunRecord>;

/// The result that stands for the record: a winner, the first that went wrong, or the last.
std::size_t headlineOf(const RunRecord& record);
/// The result of `record` that is nearest to `like` in device and configuration.
const RunResult& counterpartIn(const RunRecord& record, const RunResult& like);
/// Null if the buffers are gone.
std::shared_ptr<Machine> machineOf(const RunRecord& record, const RunResult& result);
/// Fails if its experiment cannot be read.
Draft draftOf(const RunRecord& record);
std::map<std::string, std::string> allTextsOf(const RunRecord& record);
/// Its texts, and those of its headers that now read otherwise: in `open`, or else on the disk.
std::map<std::string, std::string> textsToRestore(const RunRecord& record,
                                                  const std::map<std::string, std::string>& open);
/// Whether it ran with just these texts of the experiment and its open files, and with today's headers.
bool ranWith(const RunRecord& record, const std::map<std::string, std::string>& open);
bool hasRun(const RunResult& result); ///< It got as far as an outcome, right or wrong.

/// "Verified", "3 mismatches", "Build error"
QString verdictText(const RunResult& result);

} // namespace ks
