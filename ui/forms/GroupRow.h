// The settings of one argument or launch: its name on the left, its fields on the right.
#pragma once

#include "model/Workspace.h"
#include "model/playground/Form.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace ks {

class Label;

class GroupRow : public QWidget {
    Q_OBJECT
public:
    GroupRow(Workspace& workspace, const FormGroup& group);

    const FormGroup& group() const { return m_group; }
    /// Takes over a group with the same fields, and shows the experiment's values. False if they differ.
    bool follow(const FormGroup& group);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void refresh();
    void showHeading();
    void arrange(const std::vector<std::size_t>& shown);
    QWidget* createField(const FormField& field);
    bool isSet(const FormField& field) const;

    Workspace& m_workspace;
    FormGroup m_group;
    std::vector<QWidget*> m_fields; ///< Null until a field is first shown.
    std::vector<std::size_t> m_shown;
    QBoxLayout* m_lines;
    Label* m_title;
    Label* m_subtitle;
    Label* m_problem;
    Label* m_note;
    QToolButton* m_more;
    QToolButton* m_remove = nullptr;
};

/// The picture or data file that is being dragged; empty if it is something else.
std::string draggedDataFile(const QDropEvent& event);

} // namespace ks
