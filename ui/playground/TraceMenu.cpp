#include "ui/playground/TraceMenu.h"

#include "ui/theme/Icons.h"

namespace ks {

QMenu* newTraceMenu(Workspace& workspace, QWidget* parent)
{
    Debugger& debugger = workspace.debugger;
    auto* menu = new QMenu(QMenu::tr("Ste&p"), parent);
    const auto add = [&](Icon picture, const QString& text, const QKeySequence& keys,
                         const std::function<void()>& act) {
        QAction* action = menu->addAction(icon(picture), text, keys, menu, act);
        action->setToolTip(
            QStringLiteral("%1 (%2)").arg(action->iconText(), keys.toString(QKeySequence::NativeText)));
        action->setEnabled(false);
        QObject::connect(&debugger, &Debugger::changed, action,
                         [action, &debugger] { action->setEnabled(debugger.hasSteps()); });
    };
    const auto step = [&](Stepping how, bool backwards) {
        return [&debugger, how, backwards] { debugger.move(how, backwards); };
    };
    add(Icon::StepOutBack, QMenu::tr("Back O&ut"), Qt::SHIFT | Qt::Key_F8, step(Stepping::Out, true));
    add(Icon::StepIntoBack, QMenu::tr("Back I&nto"), Qt::Key_F8, step(Stepping::Into, true));
    add(Icon::StepOverBack, QMenu::tr("&Back Over"), Qt::Key_F9, step(Stepping::Over, true));
    add(Icon::StepOver, QMenu::tr("Step &Over"), Qt::Key_F10, step(Stepping::Over, false));
    add(Icon::StepInto, QMenu::tr("Step &Into"), Qt::Key_F11, step(Stepping::Into, false));
    add(Icon::StepOut, QMenu::tr("Step Ou&t"), Qt::SHIFT | Qt::Key_F11, step(Stepping::Out, false));
    add(Icon::RunToLine, QMenu::tr("Run to &Line"), Qt::CTRL | Qt::Key_F10, [&workspace] {
        if (!workspace.debugger.runToCursor())
            emit workspace.noted(QMenu::tr("This work-item never ran the line at the cursor."));
    });
    add(Icon::Warning, QMenu::tr("&First NaN"), Qt::CTRL | Qt::Key_F11, [&workspace] {
        if (!workspace.debugger.goToFirstNan())
            emit workspace.noted(QMenu::tr("No value in this record is a NaN or an infinity."));
    });
    return menu;
}

} // namespace ks
