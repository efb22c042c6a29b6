#include "ui/editor/Navigation.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"
#include "model/editor/ProjectFiles.h"
#include "model/files/Examples.h"
#include "ui/editor/Editor.h"
#include "ui/editor/EditorTabs.h"
#include "ui/editor/Picker.h"

#include <QFileInfo>
#include <QMenuBar>

#include <set>

namespace ks {
namespace {

void collectCommands(const QList<QAction*>& actions, const QString& menu,
                     std::vector<Picker::Choice>& choices)
{
    for (QAction* action : actions) {
        const QString title = action->iconText().section('\t', 0, 0);
        if (QMenu* inner = action->menu(); inner && action->isEnabled()) {
            emit inner->aboutToShow(); // some are filled only then
            collectCommands(inner->actions(), menu.isEmpty() ? title : menu + " › " + title, choices);
        } else if (action->isEnabled() && !action->isSeparator()) {
            const QString keys = action->shortcut().toString(QKeySequence::NativeText);
            choices.push_back(
                {title, keys.isEmpty() ? menu : menu + "    " + keys, [action = QPointer(action)] {
                     if (action)
                         action->trigger();
                 }});
        }
    }
}

} // namespace

void Navigation::quickOpen() const
{
    std::vector<Picker::Choice> choices;
    std::set<std::string> seen;
    const auto offer = [&](const std::string& path, const QString& detail) {
        if (seen.insert(path).second)
            choices.push_back({fileNameOf(path), detail, [this, path] { openInProject(m_workspace, path); }});
    };
    for (const std::string& path : filesOfExperiment(m_workspace))
        offer(path, tr("this experiment"));
    for (const Document* document : m_workspace.files.documents())
        offer(document->path(), tr("open"));
    const QString folder = projectFolder(m_workspace);
    for (const QString& path : editableFilesBelow(folder))
        offer(path.toStdString(), QFileInfo(path).path().mid(folder.size() + 1));
    for (const QString& path : m_workspace.preferences.value(Preferences::Key::RecentFiles).toStringList())
        offer(path.toStdString(), tr("recent"));
    for (const Example& example : examples()) {
        for (const auto& [backend, path] : example.paths)
            offer(path, tr("%1 example").arg(qt(factsOf(backend).title)));
    }
    new Picker(m_editors.window(), tr("Open a file by its name"), Picker::matching(std::move(choices)));
}

void Navigation::runCommand(const QMenuBar& menus) const
{
    std::vector<Picker::Choice> choices;
    collectCommands(menus.actions(), {}, choices);
    new Picker(m_editors.window(), tr("Run a command"), Picker::matching(std::move(choices)));
}

void Navigation::goToLine() const
{
    const auto source =
        [this, path = m_editors.current()->file().path(),
         lines = m_editors.current()->lines()](const QString& typed) -> std::vector<Picker::Choice> {
        const Place place{path, typed.section(':', 0, 0).toInt(), typed.section(':', 1, 1).toInt()};
        if (place.line < 1 || place.line > lines)
            return {{tr("Type a line from 1 to %1").arg(lines)}};
        return {{tr("Go to line %1").arg(place.line), {}, [this, place] { m_editors.goTo(place); }}};
    };
    new Picker(m_editors.window(), tr("Line, or line:column"), source);
}

void Navigation::goToDefinition() const
{
    Editor* editor = m_editors.current();
    m_workspace.help.knows(editor->file());
    m_workspace.help.definition(editor->placeAt(editor->caret()),
                                {editor, [this](const std::vector<Place>& places) {
                                     if (places.size() == 1)
                                         m_editors.goTo(places[0]);
                                     else
                                         offerPlaces(tr("%1 definitions").arg(places.size()), places);
                                 }});
}

void Navigation::findReferences() const
{
    Editor* editor = m_editors.current();
    m_workspace.help.knows(editor->file());
    m_workspace.help.references(editor->placeAt(editor->caret()),
                                {editor, [this](const std::vector<Place>& places) {
                                     offerPlaces(qt(counted(places.size(), "reference")), places);
                                 }});
}

void Navigation::rename() const
{
    const Editor* editor = m_editors.current();
    m_workspace.help.knows(editor->file());
    int line = 0, index = 0;
    editor->getCursorPosition(&line, &index);
    const QString old = editor->wordAtLineIndex(line, index);
    const auto source = [this, old, place = editor->placeAt(editor->caret())](
                            const QString& typed) -> std::vector<Picker::Choice> {
        if (typed == old || !isIdentifier(typed.toStdString()))
            return {{old.isEmpty() ? tr("Put the caret on a name first")
                                   : tr("Type the new name of %1").arg(old)}};
        return {{tr("Rename %1 to %2").arg(old, typed), tr("in the code, not in the experiment"),
                 [this, place, old, typed] { m_workspace.help.rename(place, old, typed); }}};
    };
    new Picker(m_editors.window(), tr("New name"), source, old);
}

void Navigation::findInFiles(const TextQuery& query) const
{
    std::set<std::string> paths;
    for (const std::string& path : filesOfExperiment(m_workspace))
        paths.insert(path);
    for (const Document* document : m_workspace.files.documents())
        paths.insert(document->path());
    std::vector<Place> places;
    for (const std::string& path : paths) {
        const std::string text = textOf(path);
        std::size_t lineStart = 0;
        int line = 1;
        for (const TextMatch& match : findAll(text, query)) {
            for (std::size_t end = 0; (end = text.find('\n', lineStart)) < match.from; ++line)
                lineStart = end + 1;
            places.push_back({path, line, static_cast<int>(match.from - lineStart) + 1});
        }
    }
    offerPlaces(tr("%L1 found in %2").arg(places.size()).arg(qt(counted(paths.size(), "file"))), places);
}

void Navigation::offerPlaces(const QString& prompt, const std::vector<Place>& places) const
{
    std::map<std::string, QStringList> lines;
    std::vector<Picker::Choice> choices;
    for (const Place& place : places) {
        if (!lines.contains(place.file))
            lines[place.file] = qt(textOf(place.file)).split('\n');
        choices.push_back({lines[place.file].value(place.line - 1).left(400).simplified(),
                           QStringLiteral("%1:%2").arg(fileNameOf(place.file), QString::number(place.line)),
                           [this, place] { m_editors.goTo(place); }});
    }
    new Picker(m_editors.window(), prompt, Picker::matching(std::move(choices)));
}

std::string Navigation::textOf(const std::string& path) const
{
    try {
        const Document* document = m_workspace.files.find(path);
        return document ? document->text() : Document::read(path).text;
    } catch (const Failure&) {
        return {}; // a data file, or one that is gone
    }
}

} // namespace ks
