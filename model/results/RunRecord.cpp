#include "model/results/RunRecord.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/source/SourceFiles.h"
#include "model/QtText.h"

#include <QCoreApplication>

#include <algorithm>

namespace ks {
namespace {

struct Wording {
    Q_DECLARE_TR_FUNCTIONS(RunRecord)
};

} // namespace

std::size_t headlineOf(const RunRecord& record)
{
    const auto rank = [&](const RunResult& result) {
        const bool isOk = result.status == RunStatus::Ok;
        const auto position = static_cast<double>(&result - record.results.data());
        if (record.kind == RunRecord::Kind::Tuning)
            return std::tuple(result.best, isOk, result.best ? -position : -result.time.median);
        const bool isTrouble = !isOk && record.kind == RunRecord::Kind::Run;
        return std::tuple(isTrouble, false, isTrouble ? -position : position);
    };
    return static_cast<std::size_t>(std::ranges::max_element(record.results, {}, rank) -
                                    record.results.begin());
}

const RunResult& counterpartIn(const RunRecord& record, const RunResult& like)
{
    const RunResult& headline = record.results[headlineOf(record)];
    if (record.kind != RunRecord::Kind::Run)
        return headline;
    const auto nearness = [&](const RunResult& result) {
        const auto same = std::ranges::count_if(like.config, [&](const Setting& setting) {
            const Value* value = findSetting(result.config, setting.name);
            return value && tomlText(*value) == tomlText(setting.value);
        });
        return std::tuple(same, result.deviceName == like.deviceName, &result == &headline);
    };
    return *std::ranges::max_element(record.results, {}, nearness);
}

std::shared_ptr<Machine> machineOf(const RunRecord& record, const RunResult& result)
{
    for (const Target& target : record.targets) {
        if (result.dataId != 0 && target.machine->launcher() == result.machine)
            return target.machine;
    }
    return nullptr;
}

Draft draftOf(const RunRecord& record)
{
    return {parseExperiment(record.texts.at(record.experiment), record.experiment), allTextsOf(record)};
}

std::map<std::string, std::string> allTextsOf(const RunRecord& record)
{
    std::map<std::string, std::string> texts = record.texts;
    texts.insert(record.headers.begin(), record.headers.end());
    return texts;
}

std::map<std::string, std::string> textsToRestore(const RunRecord& record,
                                                  const std::map<std::string, std::string>& open)
{
    std::map<std::string, std::string> changed = record.headers;
    std::erase_if(changed, [&](const auto& header) {
        try {
            return header.second == (open.contains(header.first) ? open.at(header.first)
                                                                 : readText(header.first, maxSourceBytes));
        } catch (const Failure&) {
            return false;
        }
    });
    changed.insert(record.texts.begin(), record.texts.end());
    return changed;
}

bool ranWith(const RunRecord& record, const std::map<std::string, std::string>& open)
{
    std::map<std::string, std::string> own = open;
    std::erase_if(own, [&](const auto& file) { return record.headers.contains(file.first); });
    return record.texts == own && textsToRestore(record, open) == own;
}
bool hasRun(const RunResult& result)
{
    return result.status == RunStatus::Ok || result.status == RunStatus::Mismatch ||
           !result.time.samples.empty();
}

QString verdictText(const RunResult& result)
{
    std::uint64_t mismatches = 0;
    for (const BufferResult& buffer : result.buffers)
        mismatches += buffer.verdict ? buffer.verdict->mismatches : 0;
    switch (result.status) {
    case RunStatus::Ok:
        return isVerified(result) ? sentence(verifiedText(result)) : Wording::tr("Ran, not verified");
    case RunStatus::Mismatch:
        return mismatches == 0 && failureText(result).empty() ? Wording::tr("Wrong when varied")
               : mismatches == 0                              ? Wording::tr("Check failed")
               : mismatches == 1                              ? Wording::tr("1 mismatch")
                                 : Wording::tr("%1 mismatches").arg(qt(groupedText(mismatches)));
    case RunStatus::BuildError: return Wording::tr("Build error");
    case RunStatus::Fault: return Wording::tr("Fault");
    case RunStatus::Timeout: return Wording::tr("Timed out");
    case RunStatus::Refused: return Wording::tr("Cannot run");
    case RunStatus::Cancelled: return Wording::tr("Stopped");
    default: return Wording::tr("Driver error");
    }
}

} // namespace ks
