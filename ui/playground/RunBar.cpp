#include "ui/playground/RunBar.h"

#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "model/QtText.h"
#include "model/playground/Checker.h"
#include "ui/FileDialogs.h"
#include "ui/playground/TraceMenu.h"
#include "ui/theme/Parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace ks {

RunBar::RunBar(Workspace& workspace) : m_workspace(workspace), m_devices(new QComboBox)
{
    createActions();
    m_devices->setAccessibleName(tr("Device"));
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_devices->setMinimumWidth(160);
    m_devices->setMaximumWidth(440);
    QPushButton* run = newPrimaryButton(Icon::Run, tr("Run"));
    run->setToolTip(m_actions.run->toolTip());
    connect(run, &QPushButton::clicked, m_actions.run, &QAction::trigger);
    connect(m_actions.run, &QAction::enabledChanged, run, &QWidget::setEnabled);
    QToolButton* vary = newToolButton(m_actions.vary, true);
    vary->setPopupMode(QToolButton::InstantPopup);
    newColumn(this,
              {m_devices, run, newToolButton(m_actions.stop, true), newToolButton(m_actions.live, true),
               newToolButton(m_actions.tune, true), newToolButton(m_actions.check, true), vary,
               newToolButton(m_actions.profile, true), newToolButton(m_actions.trace, true), nullptr,
               newToolButton(m_actions.copyCommand, false), newToolButton(m_actions.exportResult, false)},
              0, 6)
        ->setDirection(QBoxLayout::LeftToRight);

    connect(m_devices, &QComboBox::activated, this, [this](int index) {
        const std::vector<Target> candidates = m_workspace.devices.candidates();
        static_cast<std::size_t>(index) < candidates.size()
            ? m_workspace.devices.choose(candidates[static_cast<std::size_t>(index)])
            : m_workspace.devices.chooseAll();
        if (m_workspace.runner.isLive())
            m_workspace.runner.setLive(true);
    });
    connect(&workspace.devices, &DeviceChoice::changed, this, &RunBar::showDevices);
    connect(&workspace.runner, &Runner::stateChanged, this, &RunBar::showState);
    connect(&workspace.player, &Player::stateChanged, this, &RunBar::showState);
    connect(&workspace.history, &History::shownChanged, this, &RunBar::showState);
    showDevices();
    showState();
}

void RunBar::createActions()
{
    Runner& runner = m_workspace.runner;
    History& history = m_workspace.history;
    const auto make = [this](Icon picture, const QString& text, const QKeySequence& keys, const QString& tip,
                             const std::function<void(bool)>& act) {
        auto* action = new QAction(icon(picture), text, this);
        action->setShortcut(keys);
        action->setToolTip(keys.isEmpty() ? tip
                                          : tr("%1 (%2)").arg(tip, keys.toString(QKeySequence::NativeText)));
        if (act)
            connect(action, &QAction::triggered, this, act);
        return action;
    };
    const auto option = [this](const QString& text, Preferences::Key key) {
        auto* action = new QAction(text, this);
        action->setCheckable(true);
        action->setChecked(m_workspace.preferences.value(key).toBool());
        connect(action, &QAction::triggered, this,
                [this, key](bool on) { m_workspace.preferences.setValue(key, on); });
        return action;
    };
    Actions& a = m_actions;
    a.run = make(Icon::Run, tr("&Run"), Qt::CTRL | Qt::Key_Return, tr("Build, verify and time the kernel"),
                 [&runner](bool) { runner.run(); });
    a.run->setShortcuts({Qt::CTRL | Qt::Key_Return, Qt::CTRL | Qt::Key_Enter});
    a.stop = make(Icon::Stop, tr("&Stop"), Qt::CTRL | Qt::Key_Period, tr("End the run or the search"),
                  [this](bool) {
                      m_workspace.runner.stop();
                      m_workspace.player.stop();
                  });
    a.live = make(Icon::Live, tr("&Live"), Qt::CTRL | Qt::Key_L, tr("Run again with each change"),
                  [&runner](bool on) { runner.setLive(on); });
    a.live->setCheckable(true);
    a.tune = make(Icon::Tune, tr("&Tune"), Qt::CTRL | Qt::Key_T,
                  tr("Search for the fastest correct configuration"), {});
    // It stays down while a check runs, and a second press stops that.
    const auto checker = std::make_shared<Checker>(m_workspace);
    a.check = make(Icon::Check, tr("Sani&tize"), Qt::CTRL | Qt::Key_K,
                   tr("Look for bad accesses, races and divergent barriers, as the command check does"),
                   [checker](bool on) { checker->setRunning(on); });
    a.check->setCheckable(true);
    connect(checker.get(), &Checker::runningChanged, a.check, &QAction::setChecked);
    a.vary = createVaryAction();
    a.profile = make(Icon::Profile, tr("Prof&ile"), Qt::CTRL | Qt::Key_I,
                     tr("Count what each line does, and say why the kernel is slow"),
                     [this](bool on) { m_workspace.profiler.setOn(on); });
    a.trace = make(Icon::Trace, tr("Tr&ace"), Qt::CTRL | Qt::Key_J,
                   tr("Step through one work-item, with its values"),
                   [this](bool on) { m_workspace.debugger.setOn(on); });
    a.profile->setCheckable(true);
    a.trace->setCheckable(true);
    connect(&m_workspace.profiler, &Profiler::changed, this,
            [this] { m_actions.profile->setChecked(m_workspace.profiler.isOn()); });
    connect(&m_workspace.debugger, &Debugger::changed, this,
            [this] { m_actions.trace->setChecked(m_workspace.debugger.isOn()); });
    a.steps = newTraceMenu(m_workspace, this)->menuAction();
    a.interleave = make(Icon::Compare, tr("A/B &with Baseline"), {},
                        tr("Time the pinned baseline and the current text interleaved"),
                        [&runner](bool) { runner.compare(); });
    a.interleaveFile =
        make(Icon::Compare, tr("A/B with &File…"), {},
             tr("Time another kernel or experiment and the current text interleaved"), [this](bool) {
                 askOpenPath(window(), tr("A/B with File"),
                             tr("Kernels and experiments (%1)").arg(kernelPatterns()),
                             [this](const QString& path) { m_workspace.runner.compare(path.toStdString()); });
             });
    a.pin =
        make(Icon::Star, tr("Pin as &Baseline"), Qt::CTRL | Qt::Key_B, tr("Compare other runs with this one"),
             [&history](bool on) { history.setBaseline(on ? history.shown() : nullptr); });
    a.pin->setCheckable(true);
    a.restore =
        make(Icon::Restore, tr("R&estore This Run"), {},
             tr("Put this run's source and settings back; Undo reverses that"), [this](bool) {
                 m_workspace.attempt([this, record = m_workspace.history.shown()] {
                     m_workspace.experiment.restore(textsToRestore(*record, m_workspace.experiment.texts()));
                 });
             });
    a.clearHistory = make(Icon::Close, tr("Clear &History"), {}, tr("Forget the runs of this experiment"),
                          [&history](bool) { history.clear(); });
    a.coldCache = option(tr("C&old Cache"), Preferences::Key::ColdCache);
    a.backToBack = option(tr("Measure Bac&k-to-Back Launches"), Preferences::Key::BackToBack);
    a.copyCommand = make(Icon::Terminal, tr("Copy as Co&mmand"), Qt::CTRL | Qt::SHIFT | Qt::Key_C,
                         tr("Copy the command line that does the same"), {});
    a.exportResult = make(
        Icon::Export, tr("Export R&esult…"), {}, tr("Write the shown run as one HTML page"), [this](bool) {
            const QString path = askSavePath(this, tr("Export Result"), "result", tr("Web page (*.html)"));
            if (!path.isEmpty() && m_workspace.history.shown())
                m_workspace.exportResult(path.toStdString());
        });
}

QAction* RunBar::createVaryAction()
{
    auto* menu = new QMenu(tr("&Vary"), this);
    menu->setIcon(icon(Icon::Fit));
    menu->menuAction()->setToolTip(
        tr("Verify at awkward values of a size, with other seeds, and with poisoned outputs"));
    connect(menu, &QMenu::aboutToShow, this, [this, menu] {
        menu->clear();
        for (const std::string& name : m_workspace.runner.variableSizes())
            menu->addAction(qt(name).replace("&", "&&"), this,
                            [this, name] { m_workspace.runner.vary(name); });
        if (menu->isEmpty())
            menu->addAction(tr("The experiment has no whole number to vary"))->setEnabled(false);
    });
    return menu->menuAction();
}

void RunBar::showDevices()
{
    const DeviceChoice& devices = m_workspace.devices;
    const std::vector<Target> chosen = devices.targets();
    int current = -1;
    m_devices->clear();
    for (const Target& target : devices.candidates()) {
        current = !chosen.empty() && isSameTarget(target, chosen.front()) ? m_devices->count() : current;
        m_devices->addItem(icon(target.device.type == DeviceType::Gpu ? Icon::Gpu : Icon::Cpu, Tone::Muted),
                           fontMetrics().elidedText(targetTitle(target), Qt::ElideMiddle, 370));
    }
    if (m_devices->count() > 1)
        m_devices->addItem(icon(Icon::Platform, Tone::Muted), tr("All devices"));
    m_devices->setPlaceholderText(!devices.isSettled() ? tr("Looking for devices…")
                                  : m_devices->count() > 0
                                      ? tr("Choose a device")
                                      : tr("No %1 device").arg(qt(factsOf(devices.backend()).title)));
    m_devices->setCurrentIndex(devices.isAll() ? m_devices->count() - 1 : current);
}

void RunBar::showState()
{
    const History& history = m_workspace.history;
    const bool isKept = history.shown() && history.shown()->number > 0;
    for (QAction* action : {m_actions.run, m_actions.live, m_actions.tune, m_actions.check, m_actions.vary,
                            m_actions.profile, m_actions.trace, m_actions.interleaveFile})
        action->setEnabled(m_workspace.experiment.document());
    m_actions.stop->setEnabled(m_workspace.runner.isBusy() || m_workspace.player.isPlaying());
    m_actions.live->setChecked(m_workspace.runner.isLive());
    m_actions.interleave->setEnabled(history.baseline() != nullptr);
    m_actions.pin->setEnabled(isKept);
    m_actions.pin->setChecked(isKept && history.shown() == history.baseline());
    m_actions.restore->setEnabled(isKept);
    m_actions.clearHistory->setEnabled(!history.records().empty());
    m_actions.exportResult->setEnabled(history.shown() != nullptr);
}

} // namespace ks
