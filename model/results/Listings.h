// The generated code of the current text, and of an earlier run to compare it with.
#pragma once

#include "model/playground/Inspector.h"
#include "model/results/RunRecord.h"

namespace ks {

class Listings : public QObject {
    Q_OBJECT
public:
    explicit Listings(Engine& engine);

    /// Does nothing if it has, or is getting, just these. `earlier` may be null.
    void fetch(const Target& target, const Draft& draft, const std::string& toml,
               const RecordPointer& earlier, const std::string& architecture);
    bool isFetching() const { return m_fetching; }
    const std::vector<Listing>& current() const { return m_current; }
    /// For each of current(), its changes since the earlier run.
    const std::vector<std::string>& diffs() const { return m_diffs; }

signals:
    void changed();

private:
    std::string m_asked;
    bool m_fetching = false;
    std::vector<Listing> m_current;
    std::vector<std::string> m_diffs;
    BackgroundJob m_job;
};

std::string listingText(const Listing& listing);

} // namespace ks
