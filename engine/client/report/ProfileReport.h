// A profile as JSON, as text, and as the table that the window and the HTML page show.
#pragma once

#include "engine/client/instrument/Profile.h"
#include "engine/client/report/HtmlPage.h"
#include "engine/common/base/Json.h"

namespace ks {

using SourceTexts = std::map<std::string, std::string>; ///< By path.

/// Files within `folder` are named relative to it.
Json profileJson(const Profile& profile, const std::string& folder);
std::string profileText(const Profile& profile, const SourceTexts& sources, const std::string& folder);
HtmlSection profileSection(const Profile& profile, const SourceTexts& sources, const std::string& folder);

/// The columns after the line's place: cost, executions, sectors, and so on.
std::vector<std::string> profileHeadings(const Profile& profile);
std::vector<std::string> profileCells(const Profile& profile, const LineProfile& line);
/// From 0 to 1: the line's share of the stalls where they were measured, and else of the estimated cost.
double heatOf(const LineProfile& line);

using ProfileFacts = std::vector<std::pair<std::string, std::string>>;
ProfileFacts profileFacts(const Profile& profile);
/// For each total that either has: its name, both values, and the change.
std::vector<std::vector<std::string>> profileChanges(const Profile& before, const Profile& after);

std::string gainText(const ProfileFinding& finding); ///< "about 3.1× faster"
std::string
accessTitle(const AccessProfile& access); ///< "Store to out: 32 sectors for each request, of 4 needed"

/// The memory that one warp reaches. Each cell is a word, with the lanes that ask for it.
struct WarpPicture {
    struct Cell {
        std::size_t column = 0, row = 0;
        std::vector<std::size_t> lanes;
    };

    std::vector<std::string> columns; ///< The offset of each sector that is touched, or each bank's number.
    std::size_t rows = 0;             ///< The words of a sector, or of the deepest bank.
    std::vector<Cell> cells;
    std::string caption;
};
WarpPicture warpPictureOf(const AccessProfile& access);

std::string_view sourceLine(const SourceTexts& sources, const Place& place);

} // namespace ks
