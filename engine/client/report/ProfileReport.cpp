#include "engine/client/report/ProfileReport.h"

#include "engine/client/report/ResultJson.h"
#include "engine/client/report/TextWidth.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/source/SourceFiles.h"

#include <algorithm>

namespace ks {
namespace {

std::uint64_t wholeCount(double count)
{
    return static_cast<std::uint64_t>(std::clamp(std::round(count), 0.0, 1e19));
}

std::string shareText(double share)
{
    return fixedText(100 * share, 0) + '%';
}

/// "1,024", or "8,192 (8×)" where that is more than the ideal.
std::string transactionsText(const AccessCounts& counts)
{
    if (counts.requests == 0)
        return {};
    const double ratio = counts.transactions / counts.ideal;
    return groupedText(wholeCount(counts.transactions)) +
           (ratio >= 1.05 ? concat(" (", roundedText(ratio), "×)") : "");
}

bool hasStalls(const Profile& profile)
{
    return std::ranges::any_of(profile.lines,
                               [](const LineProfile& line) { return line.stallShare.has_value(); });
}

std::string lineName(const Place& place, const std::string& folder)
{
    return concat(relativeTo(place.file, folder), place.line > 0 ? concat(':', place.line) : "");
}

Json lineJson(const LineProfile& line, const std::string& folder)
{
    Json json = {{"file", relativeTo(line.place.file, folder)},
                 {"line", line.place.line},
                 {"executions", wholeCount(line.executions)},
                 {"sectors", wholeCount(line.global.transactions)},
                 {"ideal_sectors", wholeCount(line.global.ideal)},
                 {"wavefronts", wholeCount(line.shared.transactions)},
                 {"ideal_wavefronts", wholeCount(line.shared.ideal)},
                 {"active_share", line.activeShare()},
                 {"atomics", wholeCount(line.atomics.lanes)},
                 {"atomic_conflicts", wholeCount(line.atomics.lanes - line.atomics.addresses)},
                 {"flops", wholeCount(line.flops)},
                 {"cost_share", line.costShare}};
    if (line.stallShare)
        json.update({{"stall_share", *line.stallShare}, {"stall_reason", line.stallReason}});
    return json;
}

std::vector<std::vector<std::string>> lineRows(const Profile& profile, const SourceTexts& sources,
                                               const std::string& folder)
{
    std::vector<std::vector<std::string>> rows = {profileHeadings(profile)};
    rows[0].insert(rows[0].begin(), "Line");
    rows[0].emplace_back("Source");
    for (const LineProfile& line : profile.lines) {
        std::vector<std::string>& row = rows.emplace_back(profileCells(profile, line));
        row.insert(row.begin(), lineName(line.place, folder));
        row.emplace_back(trimmed(sourceLine(sources, line.place)));
    }
    return rows;
}

/// Numbers stand to the right, and columns with nothing in them are left out.
std::string alignedRows(const std::vector<std::vector<std::string>>& rows)
{
    std::vector<std::string> lines(rows.size(), "  ");
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
        std::size_t width = 0;
        for (const auto& row : std::span(rows).subspan(1))
            width = std::max(width, widthOf(row[column]));
        for (std::size_t k = 0; width > 0 && k < rows.size(); ++k) {
            const std::string& cell = rows[k][column];
            const std::string padding(std::max(width, widthOf(rows[0][column])) - widthOf(cell), ' ');
            lines[k] += column + 1 == rows[0].size() ? cell
                        : column == 0                ? concat(cell, padding, "  ")
                                                     : concat(padding, cell, "  ");
        }
    }
    return join(lines, "\n") + '\n';
}

std::string warpSvg(const AccessProfile& access)
{
    constexpr std::size_t width = 26, height = 16;
    const WarpPicture picture = warpPictureOf(access);
    std::string svg = concat("<svg role=\"img\" width=\"", picture.columns.size() * width, "\" height=\"",
                             picture.rows * height, "\" font-size=\"10\" text-anchor=\"middle\">");
    for (std::size_t column = 0; column < picture.columns.size(); ++column)
        svg += concat("<rect x=\"", column * width, "\" width=\"", width - 2,
                      "\" height=\"100%\" fill=\"#8883\"/>");
    for (const WarpPicture::Cell& cell : picture.cells)
        svg += concat("<rect x=\"", cell.column * width, "\" y=\"", cell.row * height, "\" width=\"",
                      width - 2, "\" height=\"", height - 1, "\" fill=\"#0072b2\"/><text x=\"",
                      cell.column * width + width / 2 - 1, "\" y=\"", cell.row * height + 11,
                      "\" fill=\"#fff\">", cell.lanes[0], cell.lanes.size() > 1 ? "+" : "", "</text>");
    return htmlText("p", concat(accessTitle(access), ". ", picture.caption), "muted") +
           htmlElement("div", svg + "</svg>", "scroll");
}

} // namespace

std::string_view sourceLine(const SourceTexts& sources, const Place& place)
{
    const auto found = sources.find(place.file);
    std::string_view rest = found == sources.end() || place.line < 1 ? "" : std::string_view(found->second);
    for (int line = 1; line < place.line && !rest.empty(); ++line)
        rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    return rest.substr(0, rest.find('\n'));
}

Json profileJson(const Profile& profile, const std::string& folder)
{
    if (profile.error)
        return {{"error", profile.error->message}};
    Json json = {{"bytes_read", wholeCount(profile.bytesRead)},
                 {"bytes_written", wholeCount(profile.bytesWritten)},
                 {"flops", wholeCount(profile.flops)},
                 {"summary", profile.summary},
                 {"method", profile.method},
                 {"verified", profile.verified},
                 {"sampled", std::ranges::any_of(profile.launches,
                                                 [](const LaunchProfile& launch) {
                                                     return launch.sampledGroups < launch.groups;
                                                 })},
                 {"profiling_ns", profile.nanoseconds},
                 {"notes", profile.notes},
                 {"lines", Json::array()},
                 {"findings", Json::array()}};
    for (const LineProfile& line : profile.lines)
        json["lines"].push_back(lineJson(line, folder));
    for (const ProfileFinding& finding : profile.findings)
        json["findings"].push_back({{"kind", finding.kind},
                                    {"file", relativeTo(finding.place.file, folder)},
                                    {"line", finding.place.line},
                                    {"message", finding.message},
                                    {"fix", finding.fix},
                                    {"gain", finding.gain}});
    for (const HardwareMetric& metric : profile.metrics)
        json["counters"][metric.key] = metric.value;
    return json;
}

std::vector<std::string> profileHeadings(const Profile& profile)
{
    std::vector<std::string> headings = {"Cost",    "Executions", "Active",
                                         "Sectors", "Wavefronts", "Contention"};
    if (hasStalls(profile))
        headings.emplace_back("Stalls");
    return headings;
}

std::vector<std::string> profileCells(const Profile& profile, const LineProfile& line)
{
    std::vector<std::string> cells = {
        shareText(line.costShare),
        groupedText(wholeCount(line.executions)),
        shareText(line.activeShare()),
        transactionsText(line.global),
        transactionsText(line.shared),
        line.atomics.addresses > 0 ? roundedText(line.atomics.lanes / line.atomics.addresses) + "×" : ""};
    if (hasStalls(profile))
        cells.push_back(line.stallShare > 0.005 ? concat(shareText(*line.stallShare), ' ', line.stallReason)
                                                : "");
    return cells;
}

double heatOf(const LineProfile& line)
{
    return line.stallShare.value_or(line.costShare);
}

ProfileFacts profileFacts(const Profile& profile)
{
    ProfileFacts facts = {{"Read", sizeText(wholeCount(profile.bytesRead))},
                          {"Written", sizeText(wholeCount(profile.bytesWritten))},
                          {"Flops", groupedText(wholeCount(profile.flops))}};
    if (const double bytes = profile.bytesRead + profile.bytesWritten; bytes > 0 && profile.flops > 0)
        facts.emplace_back("Flops per byte", significantText(profile.flops / bytes));
    for (const HardwareMetric& metric : profile.metrics)
        facts.emplace_back(metric.label,
                           metric.isShare ? shareText(metric.value) : rateText(metric.value, "B/s"));
    return facts;
}

std::vector<std::vector<std::string>> profileChanges(const Profile& before, const Profile& after)
{
    const auto totalsOf = [](const Profile& profile) {
        LineProfile sum;
        for (const LineProfile& line : profile.lines)
            sum.add(line);
        return std::array<std::pair<const char*, double>, 7>{
            {{"Sectors", sum.global.transactions},
             {"Wavefronts", sum.shared.transactions},
             {"Atomic conflicts", sum.atomics.lanes - sum.atomics.addresses},
             {"Warp instructions", sum.instructions},
             {"Bytes read", profile.bytesRead},
             {"Bytes written", profile.bytesWritten},
             {"Flops", profile.flops}}};
    };
    const auto old = totalsOf(before), now = totalsOf(after);
    std::vector<std::vector<std::string>> rows;
    for (std::size_t k = 0; k < old.size(); ++k) {
        const std::uint64_t a = wholeCount(old.at(k).second), b = wholeCount(now.at(k).second);
        if (a > 0 || b > 0)
            rows.push_back({old.at(k).first, groupedText(a), groupedText(b),
                            a == b   ? "same"
                            : a == 0 ? "new"
                                     : concat(b > a ? "+" : "−",
                                              shareText(std::abs(now.at(k).second / old.at(k).second - 1)))});
    }
    return rows;
}

std::string gainText(const ProfileFinding& finding)
{
    return concat("up to ", roundedText(finding.gain), "× faster");
}

std::string accessTitle(const AccessProfile& access)
{
    const bool loads = access.kind == AccessKind::Load, stores = access.kind == AccessKind::Store;
    return concat(loads    ? "Load"
                  : stores ? "Store"
                           : "Atomic",
                  access.array.empty() ? ""
                                       : (loads    ? " from "
                                          : stores ? " to "
                                                   : " on ") +
                                             access.array,
                  ": ", roundedText(access.counts.transactions / access.counts.requests),
                  access.space == AddressSpace::Global ? " sectors" : " wavefronts", " for each warp, where ",
                  roundedText(access.counts.ideal / access.counts.requests), " would do");
}

WarpPicture warpPictureOf(const AccessProfile& access)
{
    std::map<std::uint64_t, std::vector<std::size_t>> words;
    for (std::size_t lane = 0; lane < access.example.size(); ++lane) {
        const std::optional<std::uint64_t>& at = access.example[lane];
        for (std::uint64_t byte = 0; at && byte < std::min<std::uint64_t>(access.size, 64); byte += bankBytes)
            words[(*at + byte) / bankBytes].push_back(lane);
    }
    WarpPicture picture;
    if (access.space == AddressSpace::Shared) {
        std::array<std::size_t, sharedBanks> depths{};
        for (const auto& [word, lanes] : words)
            picture.cells.push_back({word % sharedBanks, depths.at(word % sharedBanks)++, lanes});
        for (std::size_t bank = 0; bank < sharedBanks; ++bank)
            picture.columns.push_back(concat(bank));
        picture.rows = std::ranges::max(depths);
        picture.caption =
            "Each column is a bank, which serves one word at a time. The numbers are one warp's lanes.";
        return picture;
    }
    picture.rows = sectorBytes / bankBytes;
    for (std::uint64_t last = UINT64_MAX; const auto& [word, lanes] : words) {
        if (std::exchange(last, word / picture.rows) != word / picture.rows)
            picture.columns.push_back(
                concat('+', groupedText((last - words.begin()->first / picture.rows) * sectorBytes)));
        picture.cells.push_back({picture.columns.size() - 1, word % picture.rows, lanes});
    }
    picture.caption =
        "Each column is a sector of 32 bytes, which is moved whole. The numbers are one warp's lanes.";
    return picture;
}

std::string profileText(const Profile& profile, const SourceTexts& sources, const std::string& folder)
{
    std::string text = '\n' + alignedRows(lineRows(profile, sources, folder));
    std::vector<std::string> facts;
    for (const auto& [name, value] : profileFacts(profile))
        facts.push_back(concat(name, ": ", value));
    text += concat("\n  ", join(facts, ", "), "\n  Method: ", profile.method, '\n');
    for (const std::string& note : profile.notes)
        text += concat("  Note: ", replaced(note, folder + '/', ""), '\n');
    text += profile.summary.empty() ? "" : concat('\n', profile.summary, '\n');
    for (const ProfileFinding& finding : profile.findings)
        text += concat('\n', lineName(finding.place, folder), ": ", finding.message, " [", finding.kind,
                       "]\n  ", finding.fix, " (", gainText(finding), ")\n");
    return text;
}

HtmlSection profileSection(const Profile& profile, const SourceTexts& sources, const std::string& folder)
{
    if (profile.error)
        return {"profile", "Profile", htmlText("p", profile.error->message, "bad")};
    std::string html = htmlText("p", profile.summary);
    std::vector<std::vector<std::string>> findings, facts;
    for (const ProfileFinding& finding : profile.findings)
        findings.push_back(
            {lineName(finding.place, folder), finding.message, finding.fix, gainText(finding)});
    html += findings.empty() ? "" : htmlTable({"Line", "Finding", "Fix", "Gain"}, findings);
    const auto rows = lineRows(profile, sources, folder);
    html += htmlTable(rows[0], {rows.begin() + 1, rows.end()});
    for (const auto& [name, value] : profileFacts(profile))
        facts.push_back({name, value});
    facts.push_back({"Method", profile.method});
    for (const std::string& note : profile.notes)
        facts.push_back({"Note", replaced(note, folder + '/', "")});
    html += htmlTable({"Measure", "Value"}, facts);
    for (const LaunchProfile& launch : profile.launches) {
        for (const AccessProfile& access : launch.accesses) {
            if (access.counts.transactions > 1.05 * access.counts.ideal)
                html += htmlText("h3", lineName(access.place, folder)) + warpSvg(access);
        }
    }
    return {"profile", "Profile", html};
}

} // namespace ks
