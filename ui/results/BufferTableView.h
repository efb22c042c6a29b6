// Scrolls a table through a buffer of any length.
#pragma once

#include "model/results/BufferTable.h"

#include <QWidget>

class QScrollBar;
class QTableView;

namespace ks {

/// Qt's own scrolling counts pixels in an int and keeps memory for each row, so this has its own bar.
class BufferTableView : public QWidget {
    Q_OBJECT
public:
    explicit BufferTableView(BufferTable& model);

    BufferTable& model() { return m_model; }
    void setSource(const BufferSource& source);
    void goTo(std::uint64_t element, int column);
    void goToMismatch(bool backwards);

signals:
    void menuWanted(std::uint64_t element, std::size_t column, QPoint globalPosition);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void scrollTo(std::int64_t first);
    bool moveCursor(int key);
    void copy() const;
    std::uint64_t rowsPerStep() const { return 1 + (m_model.count() >> 30); }

    BufferTable& m_model;
    QTableView* m_table;
    QScrollBar* m_bar;
};

} // namespace ks
