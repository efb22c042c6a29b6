#include "ui/results/VerdictBar.h"

#include "engine/client/report/RunFigures.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"
#include "model/explorer/DeviceTreeModel.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QToolButton>

namespace ks {

VerdictBar::VerdictBar(Workspace& workspace)
    : m_workspace(workspace),
      m_sign(new Label),
      m_verdict(new Label({}, Tone::Text, Label::Size::Heading)),
      m_time(new Label({}, Tone::Text, Label::Size::Figure)),
      m_speedup(new Label({}, Tone::Text, Label::Size::Strong)),
      m_detail(new Label),
      m_origin(new Label({}, Tone::Muted)),
      m_debug(newToolButton(Icon::Trace, tr("Trace the work-item that went wrong first")))
{
    m_debug->setText(tr("Debug"));
    m_debug->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    m_debug->setMaximumHeight(m_time->sizeHint().height());
    connect(m_debug, &QToolButton::clicked, this,
            [&workspace] { workspace.debugger.ask(FailureQuestion()); });
    putOnSurface(this);
    m_verdict->setObjectName("verdict");
    m_time->setObjectName("time");
    m_speedup->setObjectName("speedup");
    m_detail->setObjectName("detail");
    for (Label* label : {m_verdict, m_detail, m_origin})
        label->setElided(true);
    m_detail->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    newColumn(this,
              {newRow({m_sign, m_verdict, m_debug, nullptr, m_time}, 0), m_detail,
               newRow({m_origin, nullptr, m_speedup}, 0)},
              0, 3)
        ->setContentsMargins(14, 8, 14, 8);
    setFixedHeight(sizeHint().height());
    connect(&workspace.catalog, &DeviceCatalog::changed, this, &VerdictBar::refresh);
    connect(&workspace.history, &History::shownChanged, this, &VerdictBar::refresh);
    connect(&workspace.runner, &Runner::stateChanged, this, &VerdictBar::refresh);
    connect(&theme(), &Theme::changed, this, &VerdictBar::refresh);
    refresh();
}

void VerdictBar::showVerdict(Icon picture, Tone tone, const QString& text)
{
    m_sign->setPixmap(icon(picture, tone).pixmap(QSize(20, 20), devicePixelRatioF()));
    m_verdict->setTone(tone);
    m_verdict->setText(text);
}

QString VerdictBar::activity() const
{
    const Runner& runner = m_workspace.runner;
    const QMap<Activity, QString> phases = {{Activity::Compiling, tr("Compiling…")},
                                            {Activity::Filling, tr("Filling buffers…")},
                                            {Activity::Verifying, tr("Verifying…")},
                                            {Activity::Varying, tr("Trying other sizes…")},
                                            {Activity::Timing, tr("Timing…")},
                                            {Activity::Searching, tr("Tuning…")},
                                            {Activity::Comparing, tr("Timing both, interleaved…")},
                                            {Activity::Waiting, tr("Waiting for the device…")}};
    for (const DeviceCatalog::Entry& entry : m_workspace.catalog.entries()) {
        if (!runner.isBusy() || entry.link.isUp() || entry.link.isDown())
            continue;
        if (const std::vector<Target> targets = m_workspace.devices.targets();
            targets.empty() || targets.front().machine == entry.machine)
            return DeviceTreeModel::linkTitle(entry.link);
    }
    const QString share = runner.share() > 0 ? QStringLiteral(" %1%").arg(qRound(100 * runner.share())) : "";
    return runner.isBusy() ? phases.value(runner.phase(), tr("Running…")) + share : QString();
}

void VerdictBar::refresh()
{
    const History& history = m_workspace.history;
    const Runner& runner = m_workspace.runner;
    const RunResult* result = history.shownResult();
    const RunResult* failure = runner.failure()          ? &*runner.failure()
                               : result && result->error ? result
                                                         : nullptr;
    const bool isStale =
        result && (runner.failure() ||
                   (!runner.isUpToDate() && !ranWith(*history.shown(), m_workspace.experiment.texts())));
    if (runner.isStarting() && (!runner.isLive() || !result))
        showVerdict(Icon::Pending, Tone::Muted, activity());
    else if (!failure && result && result->playedPasses > 0)
        showVerdict(Icon::Run, Tone::Accent, tr("Pass %L1").arg(result->playedPasses));
    else if (const RunResult* judged = failure ? failure : result)
        showVerdict(signOf(*judged).first, signOf(*judged).second,
                    verdictText(*judged) +
                        (judged->unresolved.empty()
                             ? ""
                             : tr(", %1 unresolved")
                                   .arg(judged->unresolved.size() == 1
                                            ? qt(judged->unresolved[0])
                                            : QString::number(judged->unresolved.size()))));
    else
        showVerdict(Icon::Info, Tone::Muted, tr("Not run yet"));

    m_debug->setVisible(!runner.isBusy() && (failure || result) &&
                        hasWrongValue(failure ? *failure : *result));

    QStringList rates, origin = {activity()};
    std::optional<Speedup> speedup;
    if (result) {
        const RunRecord& record = *history.shown();
        rates = {qt(throughputText(*result, Metric::Bandwidth)),
                 qt(throughputText(*result, Metric::Arithmetic))};
        if (isVerified(*result))
            rates.prepend(sentence(worstErrorText(*result)));
        if (result->playedPasses > 0)
            rates = {tr("Frames are not verified; Run verifies and times the experiment.")};
        for (const Variation& variation : result->variations)
            rates.prepend(sentence(variation.pattern));
        origin << (!record.name.empty() ? qt(record.name)
                   : record.number > 0  ? tr("Run %1").arg(record.number)
                                        : "")
               << (runner.failure() ? tr("the last good result")
                   : isStale        ? tr("edited since")
                                    : "")
               << qt(describe(result->config)) << qt(result->deviceName);
        speedup = history.speedupOf(record, *result);
    }
    rates.removeAll("");
    origin.removeAll("");
    m_time->setText(result && !result->time.samples.empty() ? qt(describe(result->time)) : QString());
    m_time->setTone(isStale ? Tone::Muted : Tone::Text);
    m_detail->setText(failure && failure->error ? sentence(failure->error->message)
                      : result                  ? rates.join("  ·  ")
                               : tr("Run (Ctrl+Enter) builds the kernel, verifies its result and times it."));
    m_detail->setTone(failure || (result && !isStale) ? Tone::Text : Tone::Muted);
    m_origin->setText(origin.join("  ·  "));
    m_speedup->setText(speedup                                           ? qt(describe(*speedup))
                       : result && history.shown() == history.baseline() ? tr("★ baseline")
                                                                         : QString());
    m_speedup->setTone(!speedup || !speedup->measurable ? Tone::Muted
                       : speedup->ratio > 1             ? Tone::Good
                                                        : Tone::Warning);
}

std::pair<Icon, Tone> signOf(const RunResult& result)
{
    if (result.status == RunStatus::Ok)
        return isVerified(result) ? (coverageOf(result) < 1 ? std::pair(Icon::Success, Tone::Warning)
                                                            : std::pair(Icon::Success, Tone::Good))
                                  : std::pair(Icon::Info, Tone::Accent);
    return result.status == RunStatus::Cancelled ? std::pair(Icon::Stop, Tone::Muted)
                                                 : std::pair(Icon::Error, Tone::Bad);
}

} // namespace ks
