#include "engine/client/catalog/Comparison.h"

#include <algorithm>

namespace ks {
namespace {

std::string factOf(const Subject& subject, std::string_view key)
{
    const auto found = std::ranges::find(subject.summary, key, &Highlight::key);
    return found == subject.summary.end() ? "" : found->text;
}

/// 2 for the same model on the same back end, 1 for the same back end.
int likeness(const Subject& a, const Subject& b)
{
    if (factOf(a, "backend").substr(0, 4) != factOf(b, "backend").substr(0, 4))
        return 0;
    return factOf(a, "name") == factOf(b, "name") ? 2 : 1;
}

} // namespace

std::vector<Sheet> pairUp(const std::vector<Subject>& a, const std::vector<Subject>& b)
{
    if (a.size() == 1 || b.size() == 1) {
        std::vector<Subject> all = a;
        all.insert(all.end(), b.begin(), b.end());
        return {makeSheet(all)};
    }
    std::vector<const Subject*> partners(a.size());
    std::vector<bool> taken(b.size());
    for (const int wanted : {2, 1, 0}) {
        for (std::size_t left = 0; left < a.size(); ++left) {
            for (std::size_t right = 0; right < b.size() && !partners[left]; ++right) {
                if (!taken[right] && likeness(a[left], b[right]) >= wanted) {
                    partners[left] = &b[right];
                    taken[right] = true;
                }
            }
        }
    }
    const Subject absent{"(no such device)"};
    std::vector<Sheet> sheets;
    const auto addLoner = [&](const std::vector<Subject>& pair) {
        sheets.push_back(makeSheet(pair));
        sheets.back().groups.resize(1); // its summary says enough
    };
    for (std::size_t left = 0; left < a.size(); ++left) {
        if (partners[left])
            sheets.push_back(makeSheet({a[left], *partners[left]}));
        else
            addLoner({a[left], absent});
    }
    for (std::size_t right = 0; right < b.size(); ++right) {
        if (!taken[right])
            addLoner({absent, b[right]});
    }
    return sheets;
}

} // namespace ks
