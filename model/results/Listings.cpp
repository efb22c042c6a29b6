#include "model/results/Listings.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "model/results/LineDiff.h"

#include <QRegularExpression>

namespace ks {
namespace {

/// One instruction more moves the address of all that follow.
std::string withoutAddresses(const Listing& listing)
{
    return qt(listingText(listing))
        .remove(QRegularExpression(R"(/\* ?(0x)?[0-9a-f]{4,} ?\*/ *)"))
        .toStdString();
}

} // namespace

Listings::Listings(Engine& engine) : m_job(engine) {}

void Listings::fetch(const Target& target, const Draft& draft, const std::string& toml,
                     const RecordPointer& earlier, const std::string& architecture)
{
    std::string asked = concat(target.device.id, target.device.name, earlier ? earlier->started : 0,
                               draft.experiment.sources.front(), toml, architecture);
    for (const auto& [path, text] : draft.openFiles)
        asked += text;
    if (std::exchange(m_asked, asked) == asked)
        return;
    m_fetching = true;
    const auto work = [this, target, draft, earlier, asked, architecture](const std::stop_token& stop) {
        const std::vector<Listing> now =
            inspectExperiment(target, draft, {{}, true, architecture}, stop).listings;
        const std::vector<Listing> then =
            earlier ? inspectExperiment(target, draftOf(*earlier), {{}, true, architecture}, stop).listings
                    : std::vector<Listing>();
        std::vector<std::string> diffs;
        for (const Listing& listing : now) {
            const auto partner = std::ranges::find(then, listing.name, &Listing::name);
            diffs.push_back(earlier ? lineDiff(partner == then.end() ? "" : withoutAddresses(*partner),
                                               withoutAddresses(listing))
                                    : "");
        }
        return [this, now, diffs, asked] {
            m_fetching = asked != m_asked;
            m_current = now;
            m_diffs = diffs;
            emit changed();
        };
    };
    m_job.start(work, Engine::Running::Finish);
}

std::string listingText(const Listing& listing)
{
    std::string text;
    for (const Listing::Line& line : listing.lines)
        text += line.text + '\n';
    return text;
}

} // namespace ks
