// The verdict and the time of the shown run, always in sight.
#pragma once

#include "model/Workspace.h"

#include <QWidget>

class QToolButton;

namespace ks {

class Label;
enum class Icon;
enum class Tone;

class VerdictBar : public QWidget {
    Q_OBJECT
public:
    explicit VerdictBar(Workspace& workspace);

private:
    void refresh();
    void showVerdict(Icon picture, Tone tone, const QString& text);
    QString activity() const;

    const Workspace& m_workspace;
    Label* m_sign;
    Label* m_verdict;
    Label* m_time;
    Label* m_speedup;
    Label* m_detail;
    Label* m_origin;
    QToolButton* m_debug;
};

std::pair<Icon, Tone> signOf(const RunResult& result);

} // namespace ks
