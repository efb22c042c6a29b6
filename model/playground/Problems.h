// What is wrong with the current experiment: from its file, from the compiler, and from the latest run.
#pragma once

#include "model/playground/Inspector.h"
#include "model/playground/Runner.h"

namespace ks {

class Problems : public QObject {
    Q_OBJECT
public:
    Problems(const CurrentExperiment& experiment, const Inspector& inspector, const Runner& runner,
             const History& history);

    const std::vector<Diagnostic>& all() const { return m_all; }
    /// The first error at that setting or inside it: "args.x.fill".
    const Diagnostic* at(const std::string& key) const;
    /// Findings from elsewhere, such as a checker. They stay until the next edit.
    void setFindings(std::vector<Diagnostic> findings);

signals:
    void changed();
    /// After changed(), when the user has asked for findings and they have come.
    void found();

private:
    void collect();

    const CurrentExperiment& m_experiment;
    const Inspector& m_inspector;
    const Runner& m_runner;
    const History& m_history;
    std::vector<Diagnostic> m_findings, m_all;
};

} // namespace ks
