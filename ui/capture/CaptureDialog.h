// Asks for a program, captures it, and opens the experiments that come of it.
#pragma once

#include "model/capture/CaptureModel.h"

#include <QDialog>

class QLineEdit;
class QPlainTextEdit;
class QSpinBox;
class QStackedWidget;
class QTreeView;

namespace ks {

class Label;
class Workspace;

/// Closing it only hides it, so that a capture goes on and its table stays.
class CaptureDialog : public QDialog {
    Q_OBJECT
public:
    CaptureDialog(Workspace& workspace, QWidget* parent);

private:
    enum class Browse { No, Program, File, Folder };

    QWidget* createForm();
    QWidget* createResults();
    QWidget* createField(QLineEdit*& edit, const QString& name, const QString& placeholder, Browse browse);
    std::vector<std::string> command() const;
    std::string pathIn(const QLineEdit* edit) const;
    void startOrStop();
    void showState();
    void openCurrent();

    Workspace& m_workspace;
    CaptureModel m_model;
    QLineEdit *m_program = nullptr, *m_workingFolder = nullptr, *m_output = nullptr, *m_patterns = nullptr,
              *m_source = nullptr;
    QSpinBox* m_launch = nullptr;
    QWidget* m_form = nullptr;
    QPushButton *m_start = nullptr, *m_open = nullptr;
    QStackedWidget* m_results = nullptr;
    QTreeView* m_view = nullptr;
    QPlainTextEdit* m_printed = nullptr;
    Label *m_summary = nullptr, *m_details = nullptr;
};

} // namespace ks
