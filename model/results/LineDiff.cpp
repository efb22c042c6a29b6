#include "model/results/LineDiff.h"

#include "engine/common/base/Text.h"

#include <algorithm>
#include <span>

namespace ks {
namespace {

using Lines = std::span<const std::string>;

constexpr int maxEdits = 1000; // past this, the rest is shown as replaced whole
constexpr std::size_t context = 3;

/// Myers' search: for each number of edits, how far into `a` each diagonal reaches.
std::vector<std::vector<int>> reaches(Lines a, Lines b)
{
    std::vector<std::vector<int>> rounds;
    for (int edits = 0; edits <= maxEdits; ++edits) {
        std::vector<int> row;
        for (int k = -edits; k <= edits; k += 2) {
            const std::size_t at = row.size();
            int x = edits == 0 ? 0
                               : std::max(k < edits ? rounds.back()[at] : 0,
                                          k > -edits ? rounds.back()[at - 1] + 1 : 0);
            while (x < std::ssize(a) && x - k < std::ssize(b) &&
                   a[static_cast<std::size_t>(x)] == b[static_cast<std::size_t>(x - k)])
                ++x;
            row.push_back(x);
            if (x >= std::ssize(a) && x - k >= std::ssize(b)) {
                rounds.push_back(row);
                return rounds;
            }
        }
        rounds.push_back(std::move(row));
    }
    return {};
}

std::vector<std::string> markedLines(Lines a, Lines b)
{
    const std::vector<std::vector<int>> rounds = reaches(a, b);
    std::vector<std::string> marked;
    std::size_t x = a.size(), y = b.size();
    for (std::size_t edits = rounds.size(); edits-- > 0;) {
        const std::size_t at = (x + edits - y) / 2;
        const bool added =
            edits > 0 && (at == 0 || (at < edits && rounds[edits - 1][at - 1] < rounds[edits - 1][at]));
        const auto start = static_cast<std::size_t>(edits == 0 ? 0
                                                    : added    ? rounds[edits - 1][at]
                                                               : rounds[edits - 1][at - 1] + 1);
        for (; x > start; --y)
            marked.push_back(' ' + a[--x]);
        if (edits > 0)
            marked.push_back(added ? '+' + b[--y] : '-' + a[--x]);
    }
    while (y > 0)
        marked.push_back('+' + b[--y]);
    while (x > 0)
        marked.push_back('-' + a[--x]);
    std::ranges::reverse(marked);
    return marked;
}

} // namespace

std::string lineDiff(const std::string& before, const std::string& after)
{
    if (before == after)
        return {};
    const std::vector<std::string> marked = markedLines(split(before, '\n'), split(after, '\n'));
    std::string text;
    for (std::size_t k = 0; k < marked.size(); ++k) {
        const std::size_t from = k - std::min(k, context);
        const Lines near = Lines(marked).subspan(from, std::min(k + context + 1, marked.size()) - from);
        if (std::ranges::any_of(near, [](const std::string& line) { return line.front() != ' '; }))
            text += marked[k] + '\n';
        else if (!text.ends_with("⋯\n"))
            text += "⋯\n";
    }
    return text;
}

} // namespace ks
