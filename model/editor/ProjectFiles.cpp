#include "model/editor/ProjectFiles.h"

#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"

#include <QDeadlineTimer>
#include <QDirIterator>

namespace ks {

std::vector<std::string> filesOfExperiment(const Workspace& workspace)
{
    if (!workspace.experiment.document())
        return {};
    const Experiment experiment = workspace.experiment.experiment().value_or(Experiment());
    std::vector<std::string> paths;
    const auto add = [&](const std::vector<std::string>& more) {
        std::ranges::copy_if(more, std::back_inserter(paths), [&](const std::string& path) {
            return !path.empty() && std::ranges::count(paths, path) == 0;
        });
    };
    add(experiment.sources);
    add({workspace.experiment.document()->path(), experiment.python});
    for (const LaunchSpec& reference : experiment.references)
        add(reference.sources);
    add(workspace.inspector.inspection().files);
    return paths;
}

QString projectFolder(const Workspace& workspace)
{
    const Document* document = workspace.experiment.document();
    return document && !workspace.files.needsName(document) ? QFileInfo(qt(document->path())).path()
                                                            : QString();
}

QStringList editablePatterns()
{
    QStringList patterns = {"*.toml", "*.h", "*.hpp", "*.inc", "*.py"};
    for (const Backend backend : allBackends) {
        for (const FileType& type : factsOf(backend).fileTypes)
            patterns << '*' + qt(type.extension);
    }
    return patterns;
}

QStringList editableFilesBelow(const QString& folder)
{
    const QDeadlineTimer deadline(150);
    const QStringList patterns = editablePatterns();
    QStringList paths, folders = folder.isEmpty() ? QStringList() : QStringList{folder};
    for (qsizetype next = 0; next < folders.size() && !deadline.hasExpired(); ++next) {
        for (QDirIterator entries(folders[next], patterns,
                                  QDir::Files | QDir::AllDirs | QDir::NoDotAndDotDot);
             entries.hasNext() && !deadline.hasExpired();) {
            const QFileInfo entry = entries.nextFileInfo();
            if (!entry.isDir() || !entry.isSymLink())
                (entry.isDir() ? folders : paths) << entry.filePath();
        }
    }
    return paths;
}

void openInProject(Workspace& workspace, const std::string& path)
{
    if (std::ranges::count(filesOfExperiment(workspace), path) == 0)
        workspace.open(path);
    else if (workspace.attempt([&] { workspace.files.show(path); }))
        emit workspace.opened();
}

} // namespace ks
