// Paints over a view of code: heat in its margin, and a note beside each line.
#pragma once

#include <QWidget>

#include <map>

namespace ks {

class CodeView;

struct LineMark {
    enum class Emphasis { Normal, Dimmed, Later, Current }; ///< A later line has not run yet at this step.

    double heat = -1;      ///< From 0 to 1; negative for none.
    bool showsHeat = true; ///< As a number too.
    QString note;
    Emphasis emphasis = Emphasis::Normal;
};

class LineOverlay : public QWidget {
    Q_OBJECT
public:
    /// Made when it is first asked for.
    static LineOverlay& of(CodeView& view);

    /// By line, from 0. They are hidden while the view has another number of lines than `lineCount`.
    void setMarks(std::map<int, LineMark> marks, int lineCount);
    const std::map<int, LineMark>& marks() const { return m_marks; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    explicit LineOverlay(CodeView& view);
    void paintLine(QPainter& painter, int line, const LineMark& mark) const;

    CodeView& m_view;
    std::map<int, LineMark> m_marks;
    int m_lineCount = 0;
};

/// On the surface's colour.
QColor heatBackground(double heat);

} // namespace ks
