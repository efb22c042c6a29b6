// One setting of a form, with its name inside its frame. Each keystroke goes into the experiment's text.
#pragma once

#include "model/Workspace.h"
#include "model/playground/Form.h"

#include <QLineEdit>

namespace ks {

class Scrubber;

class FieldEdit : public QLineEdit {
    Q_OBJECT
public:
    FieldEdit(Workspace& workspace, FormField field, const QString& name);

    /// Shows the experiment's value, unless that is being typed here.
    void refresh();
    /// Takes the hint and the limits of the same field, as they are now.
    void follow(const FormField& field);
    /// Empty if nothing is wrong with the setting.
    QString problem() const;
    void attach(Scrubber* scrubber);

signals:
    void problemChanged();
    void followed();

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void commit(const QString& text);
    void chooseFromMenu();
    void chooseFile();

    Workspace& m_workspace;
    FormField m_field;
    QString m_typingProblem;
    QString m_stored; ///< The experiment's value when it was last looked at.
    bool m_committing = false;
};

} // namespace ks
