// One value of a trace for each work-item of the group, as a table or as a picture.
#pragma once

#include "model/playground/Debugger.h"

#include <QWidget>

class QTableWidget;
class QToolButton;

namespace ks {

class Label;

class GroupView : public QWidget {
    Q_OBJECT
public:
    explicit GroupView(Debugger& debugger);

signals:
    void closed();

private:
    void refresh();

    Debugger& m_debugger;
    Label* m_title;
    QToolButton* m_asPicture;
    QTableWidget* m_table;
};

} // namespace ks
