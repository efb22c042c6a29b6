#include "ui/playground/SourceMarks.h"

#include "engine/client/report/TraceReport.h"
#include "model/QtText.h"
#include "ui/editor/Editor.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/LineOverlay.h"

#include <QPointer>

namespace ks {
namespace {

using LineMarks = std::map<int, LineMark>;

int lineCountIn(const RunSubject& subject, const std::string& path)
{
    const auto text = subject.texts.find(path);
    return text == subject.texts.end() ? 0 : static_cast<int>(std::ranges::count(text->second, '\n')) + 1;
}

/// One execution of a line may be several steps, as when it holds a loop's header or a call.
QString valuesBeside(const Trace& trace, std::size_t visit)
{
    std::string text = stepText(trace, visit);
    for (std::size_t step = visit;
         text.empty() && step > 0 && visit - step < 4 && trace.lineOf(step - 1) == trace.lineOf(visit);)
        text = stepText(trace, --step);
    return qt(text).left(400);
}

void addValues(const Trace& trace, std::size_t step, const std::string& path, LineMarks& marks)
{
    using Emphasis = LineMark::Emphasis;
    const auto file = static_cast<std::size_t>(std::ranges::find(trace.files, path) - trace.files.begin());
    for (const Probe& probe : trace.probes) {
        if (probe.file == file && probe.kind != Probe::Kind::Leave &&
            !trace.stepsByLine.contains({file, probe.statementLine}))
            marks[probe.line - 1].emphasis = trace.gap ? Emphasis::Normal : Emphasis::Dimmed;
    }
    for (const auto& [line, visits] : trace.stepsByLine) {
        if (line.first != file)
            continue;
        const std::size_t visit = nearestVisit(trace, step, line).value_or(0);
        LineMark& mark = marks[line.second - 1];
        mark.emphasis = visit == step ? Emphasis::Current : visit > step ? Emphasis::Later : Emphasis::Normal;
        mark.note = valuesBeside(trace, visit);
    }
    for (const auto& [skippedFile, line] : trace.skipped) {
        if (skippedFile == file)
            marks[line - 1].note = EditorTabs::tr("not instrumented");
    }
}

void markEditor(const Workspace& workspace, Editor& editor)
{
    const std::string& path = editor.file().path();
    LineMarks marks;
    int lineCount = 0;
    if (const ProfiledRun* run = workspace.profiler.shown()) {
        lineCount = lineCountIn(run->subject, path);
        for (const LineProfile& line : run->profile.lines) {
            if (line.place.file == path)
                marks[line.place.line - 1].heat = heatOf(line);
        }
    }
    if (const Debugger& debugger = workspace.debugger; debugger.hasSteps()) {
        lineCount = lineCountIn(debugger.subject(), path);
        addValues(*debugger.trace(), debugger.step(), path, marks);
    }
    if (!marks.empty() || editor.findChild<LineOverlay*>())
        LineOverlay::of(editor).setMarks(std::move(marks), lineCount);
}

} // namespace

void markSources(Workspace& workspace, EditorTabs& editors)
{
    const auto mark = [&] {
        for (Editor* editor : editors.findChildren<Editor*>()) {
            if (std::ranges::count(workspace.files.documents(), &editor->file()) > 0)
                markEditor(workspace, *editor);
        }
    };
    QObject::connect(&workspace.profiler, &Profiler::changed, &editors, mark);
    QObject::connect(&workspace.debugger, &Debugger::changed, &editors, mark);
    QObject::connect(&workspace.files, &OpenFiles::added, &editors, mark, Qt::QueuedConnection);
    QObject::connect(&editors, &EditorTabs::cursorMoved, &workspace.debugger, &Debugger::setCursor);
    QObject::connect(&workspace.debugger, &Debugger::moved, &editors, [&] {
        const QPointer<QWidget> focused = editors.window()->focusWidget();
        editors.goTo(workspace.debugger.trace()->placeOf(workspace.debugger.step()));
        if (focused && !editors.isAncestorOf(focused))
            focused->setFocus();
    });
}

} // namespace ks
