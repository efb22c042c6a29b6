#include "ui/capture/CaptureDialog.h"

#include "engine/client/files/Files.h"
#include "engine/client/machines/Bootstrap.h"
#include "engine/common/base/Text.h"
#include "model/Workspace.h"
#include "ui/capture/CaptureView.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QFileDialog>
#include <QGridLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeView>

namespace ks {
namespace {

/// A quote that is still open runs to the end.
std::vector<std::string> wordsIn(const QLineEdit* edit)
{
    for (const char* closing : {"", "'", "\"", " "}) {
        try {
            return splitWords(edit->text().toStdString() + closing);
        } catch (const Failure&) {
            continue;
        }
    }
    return {};
}

} // namespace

CaptureDialog::CaptureDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent), m_workspace(workspace), m_model(workspace.engine)
{
    setWindowTitle(tr("Capture"));
    m_summary = new Label({}, Tone::Muted);
    m_details = new Label;
    m_summary->setObjectName("captureSummary");
    m_details->setObjectName("captureDetails");
    for (Label* label : {m_summary, m_details}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    m_start = newPrimaryButton(Icon::Run, tr("Capture"));
    m_start->setObjectName("startOrStop");
    m_start->setDefault(true);
    m_open = new QPushButton(tr("&Open Experiment"));
    auto* close = new QPushButton(tr("Close"));
    for (QPushButton* button : {m_open, close})
        button->setAutoDefault(false);
    QWidget *status = newRow({m_start, m_summary}, 0), *buttons = newRow({m_details, m_open, close}, 0);
    static_cast<QBoxLayout*>(status->layout())->setStretch(1, 1);
    static_cast<QBoxLayout*>(status->layout())->setSpacing(12);
    static_cast<QBoxLayout*>(buttons->layout())->setStretch(0, 1);
    m_form = createForm();
    newColumn(this, {m_form, status, createResults(), buttons}, 16, 12)->setStretch(2, 1);
    resize(940, 640);

    const QStringList last = workspace.preferences.value(Preferences::Key::Capture).toStringList();
    m_program->setText(last.value(0));
    m_workingFolder->setText(last.value(1));
    connect(m_start, &QPushButton::clicked, this, &CaptureDialog::startOrStop);
    connect(m_open, &QPushButton::clicked, this, &CaptureDialog::openCurrent);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_view, &QTreeView::activated, this, &CaptureDialog::openCurrent);
    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this, &CaptureDialog::showState);
    connect(m_program, &QLineEdit::textChanged, this, &CaptureDialog::showState);
    connect(&m_model, &CaptureModel::stateChanged, this, &CaptureDialog::showState);
    connect(&m_model, &CaptureModel::printed, this, [this](const QString& text) {
        m_printed->show();
        m_printed->moveCursor(QTextCursor::End);
        m_printed->insertPlainText(text.right(1 << 14));
    });
    m_program->setFocus();
    showState();
}

QWidget* CaptureDialog::createField(QLineEdit*& edit, const QString& name, const QString& placeholder,
                                    Browse browse)
{
    edit = new QLineEdit;
    edit->setAccessibleName(name);
    edit->setPlaceholderText(placeholder);
    if (browse == Browse::No)
        return edit;
    QToolButton* button = newToolButton(Icon::Open, tr("Choose: %1").arg(name));
    connect(button, &QToolButton::clicked, this, [this, edit, name, browse] {
        const QString path = browse == Browse::Folder ? QFileDialog::getExistingDirectory(this, name)
                                                      : QFileDialog::getOpenFileName(this, name);
        if (!path.isEmpty())
            edit->setText(browse == Browse::Program ? qt(shellWord(path.toStdString())) : path);
    });
    return newRow({edit, button}, 0);
}

QWidget* CaptureDialog::createForm()
{
    auto* form = new QWidget;
    auto* grid = new QGridLayout(form);
    grid->setContentsMargins({});
    grid->setHorizontalSpacing(10);
    const auto add = [&](int row, int column, const QString& name, QWidget* field, int span = 1) {
        grid->addWidget(new Label(name, Tone::Muted), row, 2 * column, Qt::AlignRight);
        grid->addWidget(field, row, 2 * column + 1, 1, span);
        grid->setColumnStretch(2 * column + 1, 1);
    };
    const auto addField = [&](int row, int column, QLineEdit*& edit, const QString& name,
                              const QString& placeholder, Browse browse) {
        add(row, column, name, createField(edit, name, placeholder, browse), row == 0 ? 3 : 1);
    };
    addField(0, 0, m_program, tr("Program"), "python3 train.py --steps 10", Browse::Program);
    m_program->setFont(theme().codeFont());
    addField(1, 0, m_workingFolder, tr("Start in"), QDir::currentPath(), Browse::Folder);
    addField(1, 1, m_output, tr("Save to"), {}, Browse::Folder);
    QWidget* patterns = createField(m_patterns, tr("Kernels"), tr("All, or parts of names"), Browse::No);
    m_launch = new QSpinBox;
    m_launch->setAccessibleName(tr("Launch"));
    m_launch->setToolTip(tr("Which launch of each kernel to save"));
    m_launch->setRange(1, 999'999);
    add(2, 0, tr("Kernels"), newRow({patterns, new Label(tr("Launch"), Tone::Muted), m_launch}, 0));
    addField(2, 1, m_source, tr("Source"), tr("Only if the program has just binaries"), Browse::File);
    return form;
}

QWidget* CaptureDialog::createResults()
{
    m_results = new QStackedWidget;
    m_results->addWidget(
        new EmptyPane(Icon::Terminal, tr("Runs any OpenCL or CUDA program as it is, lists its kernels, and "
                                         "saves a launch of each as an experiment with its real data.")));
    m_results->addWidget(m_view = newCaptureView(m_model));
    m_printed = new QPlainTextEdit;
    m_printed->setAccessibleName(tr("The program's output"));
    m_printed->setReadOnly(true);
    m_printed->setFrameShape(QFrame::NoFrame);
    m_printed->setMaximumBlockCount(2000);
    m_printed->setFont(theme().codeFont());
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_results);
    splitter->addWidget(m_printed);
    splitter->setSizes({400, 100});
    m_printed->hide();
    QFrame* card = newCard();
    newColumn(card, {splitter}, 3);
    return card;
}

std::vector<std::string> CaptureDialog::command() const
{
    return wordsIn(m_program);
}

/// A relative path starts where the program does.
std::string CaptureDialog::pathIn(const QLineEdit* edit) const
{
    const QString text = edit->text().trimmed();
    const QString path = text == "~" || text.startsWith("~/") ? QDir::homePath() + text.mid(1) : text;
    return path.isEmpty()
               ? ""
               : absolutePath(path.toStdString(), edit == m_workingFolder ? "" : pathIn(m_workingFolder));
}

void CaptureDialog::startOrStop()
{
    if (m_model.state() != CaptureModel::State::Idle)
        return m_model.stop();
    m_workspace.preferences.setValue(Preferences::Key::Capture,
                                     QStringList{m_program->text(), m_workingFolder->text()});
    RecordingOptions options{command(),
                             pathIn(m_workingFolder),
                             pathIn(m_output),
                             {wordsIn(m_patterns), static_cast<std::uint64_t>(m_launch->value())}};
    if (options.folder.empty())
        options.folder = absolutePath(usualCaptureFolder(options.command), options.workingFolder);
    m_printed->clear();
    m_model.start(options, pathIn(m_source));
}

void CaptureDialog::showState()
{
    const bool isIdle = m_model.state() == CaptureModel::State::Idle;
    m_form->setEnabled(isIdle);
    m_output->setPlaceholderText(
        qt(usualCaptureFolder(command().empty() ? std::vector<std::string>{"PROGRAM"} : command())));
    m_start->setText(isIdle ? tr("Capture") : tr("Stop"));
    m_start->setIcon(icon(isIdle ? Icon::Run : Icon::Stop, Tone::OnAccent));
    m_start->setEnabled(!isIdle || !command().empty());
    m_summary->setText(m_model.summary());
    m_summary->setTone(m_model.hasFailed() ? Tone::Bad : Tone::Muted);
    m_results->setCurrentIndex(m_model.rowCount() > 0);
    if (m_model.rowCount() > 0 && !m_view->currentIndex().isValid())
        m_view->setCurrentIndex(m_model.index(0, 0));
    const KernelCapture* capture = m_model.captureAt(m_view->currentIndex().row());
    m_open->setEnabled(capture && !capture->file.empty());
    m_details->setText(m_model.detailsAt(m_view->currentIndex().row()));
}

void CaptureDialog::openCurrent()
{
    const KernelCapture* capture = m_model.captureAt(m_view->currentIndex().row());
    if (!capture || capture->file.empty())
        return;
    m_workspace.open(capture->file);
    hide();
}

} // namespace ks
