// What the Benchmarks page works on: a chosen device, those that it is compared with, and a running suite.
#pragma once

#include "engine/client/report/BenchReport.h"
#include "model/explorer/DeviceCatalog.h"

#include <set>

namespace ks {

class BenchSession : public QObject {
    Q_OBJECT

public:
    /// A live device, or one of a saved report that holds results.
    struct Subject : BenchColumn {
        std::string key;
        std::shared_ptr<Machine> machine; ///< Null if it is saved.
    };

    static constexpr std::size_t maxColumns = 6;

    explicit BenchSession(DeviceCatalog& catalog, QObject* parent = nullptr);
    ~BenchSession() override;

    const std::vector<Subject>& subjects() const { return m_subjects; }
    /// The default device until one is chosen; null if there is none.
    const Subject* current() const;
    void choose(const std::string& key);
    /// Every other device with results is compared until it is left out.
    bool isCompared(const Subject& subject) const;
    void setCompared(const std::string& key, bool compared);
    /// The current device first.
    std::vector<BenchColumn> columns() const;

    bool canRun() const;
    void run(const std::vector<const Benchmark*>& chosen);
    void stop();
    bool isRunning() const { return m_run.has_value(); }
    /// What is being measured on the current device; null if nothing is.
    const Benchmark* measuring() const;
    bool isWaiting(const Benchmark& benchmark) const;
    std::pair<int, int> progress() const; ///< Done, and in all.
    /// How the last run ended.
    const QString& outcome() const { return m_outcome; }

signals:
    void changed();

private:
    struct Run {
        std::string key;
        Target target;
        std::vector<const Benchmark*> chosen;
        BenchResults results;
        QString warning;
    };

    void followCatalog();
    void accept(const BenchResult& result);
    void finish(double seconds);

    DeviceCatalog& m_catalog;
    std::string m_view;
    std::vector<Subject> m_subjects;
    std::string m_chosen, m_default;
    std::set<std::string> m_leftOut;
    std::map<std::string, BenchResults> m_fresh; ///< By key: measured since the page was made.
    std::optional<Run> m_run;
    QString m_outcome;
};

} // namespace ks
