#include "ui/playground/MessagesPane.h"

#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QListWidget>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTime>
#include <QToolButton>

namespace ks {
namespace {

constexpr std::size_t maxProblemSizesListed = 500, maxOutputShown = 128 << 10;

QPlainTextEdit* newTextView(const QString& name, const QString& advice)
{
    auto* view = new QPlainTextEdit;
    view->setAccessibleName(name);
    view->setPlaceholderText(advice);
    view->setReadOnly(true);
    view->setFrameShape(QFrame::NoFrame);
    view->setLineWrapMode(QPlainTextEdit::NoWrap);
    view->setFont(theme().codeFont());
    return view;
}

/// For the selected finding of a check, or else for the first that names a work-item.
QToolButton* newDebugButton(Workspace& workspace, const QListWidget& list)
{
    QToolButton* button = newToolButton(Icon::Trace, MessagesPane::tr("Trace the work-item of this finding"));
    button->setText(MessagesPane::tr("Debug Finding"));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto question = [&workspace, &list] {
        const std::vector<Diagnostic>& all = workspace.problems.all();
        const auto row = static_cast<std::size_t>(list.currentRow());
        std::optional<ItemQuestion> found = row < all.size() ? itemNamedIn(all[row]) : std::nullopt;
        for (std::size_t k = 0; !found && k < all.size(); ++k)
            found = itemNamedIn(all[k]);
        return found;
    };
    QObject::connect(&workspace.problems, &Problems::changed, button,
                     [=] { button->setVisible(question().has_value()); });
    QObject::connect(button, &QToolButton::clicked, button,
                     [=, &workspace] { workspace.debugger.ask(question().value_or(ItemQuestion())); });
    return button;
}

} // namespace

MessagesPane::MessagesPane(Workspace& workspace)
    : m_workspace(workspace),
      m_problems(new QListWidget),
      m_output(newTextView(tr("Output"), tr("What the kernel prints with printf appears here."))),
      m_log(newTextView(tr("Log"), tr("Each run leaves a line here.")))
{
    setDocumentMode(true);
    setAccessibleName(tr("Messages"));
    m_problems->setAccessibleName(tr("Problems"));
    m_problems->setFrameShape(QFrame::NoFrame);
    m_problems->setSpacing(2);
    m_problems->setIconSize({14, 14});
    m_problems->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_problems->setResizeMode(QListView::Adjust);
    m_problems->setWordWrap(true);
    m_problems->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);

    m_log->setMaximumBlockCount(2000);
    addTab(m_problems, QString());
    addTab(m_output, tr("Output"));
    addTab(m_log, tr("Log"));

    const auto choose = [this](QListWidgetItem* item) {
        if (const auto row = static_cast<std::size_t>(m_problems->row(item));
            row < m_workspace.problems.all().size())
            emit placeChosen(Place(m_workspace.problems.all()[row].place));
    };
    setCornerWidget(newDebugButton(workspace, *m_problems));
    cornerWidget()->hide();
    connect(m_problems, &QListWidget::itemClicked, this, choose);
    connect(m_problems, &QListWidget::itemActivated, this, choose);
    connect(&workspace.problems, &Problems::changed, this, &MessagesPane::showProblems);
    connect(&workspace.problems, &Problems::found, this, &MessagesPane::bringUpProblems);
    connect(&theme(), &Theme::changed, this, &MessagesPane::showProblems);
    connect(&workspace.history, &History::shownChanged, this, &MessagesPane::showOutput);
    connect(&workspace, &Workspace::failed, this, [this](const Error& error) { log(qt(describe(error))); });
    connect(&workspace.runner, &Runner::finished, this, [this](const RunRecord& record) {
        const RunResult& result = record.results[headlineOf(record)];
        if (record.kind != RunRecord::Kind::Preview)
            log(fileNameOf(record.experiment) + ": " + verdictText(result) + ", " +
                qt(result.error ? describe(*result.error) : describe(result.time)));
        if (!hasRun(result) && !m_workspace.runner.isLive())
            QMetaObject::invokeMethod(this, &MessagesPane::bringUpProblems, Qt::QueuedConnection);
        QMetaObject::invokeMethod(this, &MessagesPane::showOutput, Qt::QueuedConnection);
    });
    showProblems();
}

void MessagesPane::log(const QString& line)
{
    m_log->appendPlainText(QTime::currentTime().toString() + "  " + line);
}

void MessagesPane::showProblems()
{
    const std::vector<Diagnostic>& problems = m_workspace.problems.all();
    setTabText(0, problems.empty() ? tr("Problems") : tr("Problems (%1)").arg(problems.size()));
    m_problems->clear();
    for (const Diagnostic& problem :
         std::span(problems).first(std::min(problems.size(), maxProblemSizesListed))) {
        Place brief = problem.place;
        brief.file = fileNameOf(brief.file).toStdString();
        auto* item = new QListWidgetItem(qt(describe(Error{Cause::Usage, problem.message, brief})).left(600),
                                         m_problems);
        item->setIcon(problem.severity == Severity::Error     ? icon(Icon::Error, Tone::Bad)
                      : problem.severity == Severity::Warning ? icon(Icon::Warning, Tone::Warning)
                                                              : icon(Icon::Info, Tone::Muted));
        item->setToolTip(plainToolTip(qt(problem.message).left(4000)));
    }
    if (problems.empty()) {
        auto* item = new QListWidgetItem(icon(Icon::Tick, Tone::Muted),
                                         tr("No problems. Errors appear here as you type."), m_problems);
        item->setFlags(Qt::ItemIsEnabled);
        item->setForeground(theme().colours().muted);
        emit heightWanted(0);
    }
}

void MessagesPane::bringUpProblems()
{
    setCurrentWidget(m_problems);
    m_problems->doItemsLayout();
    const int listed = m_problems->visualItemRect(m_problems->item(m_problems->count() - 1)).bottom() -
                       m_problems->visualItemRect(m_problems->item(0)).top();
    emit heightWanted(tabBar()->height() + listed + 12);
}

void MessagesPane::showOutput()
{
    const RunResult* result =
        m_workspace.runner.failure() ? &*m_workspace.runner.failure() : m_workspace.history.shownResult();
    const std::string output = result ? result->output : "";
    if (std::exchange(m_shownOutput, output) == output)
        return;
    setTabText(1, output.empty() ? tr("Output") : tr("Output (%1)").arg(qt(sizeText(output.size()))));
    m_output->setPlainText(qt(output.substr(0, maxOutputShown)) +
                           (output.size() > maxOutputShown
                                ? tr("\n… only the first %1 are shown").arg(qt(sizeText(maxOutputShown)))
                                : QString()));
}

} // namespace ks
