// One form of the current experiment: a second view of its text.
#pragma once

#include "model/Workspace.h"
#include "model/playground/Form.h"

#include <QScrollArea>

class QBoxLayout;

namespace ks {

class GroupRow;
class Label;

class FormPane : public QScrollArea {
    Q_OBJECT
public:
    enum class Subject { Arguments, Launch, Tuning };

    FormPane(Workspace& workspace, Subject subject);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    QWidget* createAdders();
    std::vector<FormGroup> groups() const;

    Workspace& m_workspace;
    Subject m_subject;
    std::vector<GroupRow*> m_rows;
    QBoxLayout* m_column;
    Label* m_advice;
    QWidget* m_adders;
};

} // namespace ks
