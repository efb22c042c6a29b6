#include "ui/playground/FileTree.h"

#include "model/QtText.h"
#include "model/editor/ProjectFiles.h"
#include "ui/theme/Icons.h"

#include <QDir>

namespace ks {
namespace {

constexpr int pathRole = Qt::UserRole, maxEntries = 2000;

bool isFolder(const QTreeWidgetItem& item)
{
    return item.childIndicatorPolicy() == QTreeWidgetItem::ShowIndicator;
}

} // namespace

FileTree::FileTree(Workspace& workspace)
    : m_workspace(workspace),
      m_own(new QTreeWidgetItem(this, {tr("This experiment")})),
      m_folder(addEntry(invisibleRootItem(), {}, true))
{
    setAccessibleName(tr("Files"));
    setHeaderHidden(true);
    setFrameShape(NoFrame);
    setIndentation(12);
    setUniformRowHeights(true);
    viewport()->setAutoFillBackground(false);
    m_own->setExpanded(true);
    m_own->setFlags(Qt::ItemIsEnabled);
    const auto open = [this](QTreeWidgetItem* item) {
        if (isFolder(*item) || item == m_own)
            return item->setExpanded(!item->isExpanded());
        // Opening may rebuild the tree, whose click is still being handled.
        QMetaObject::invokeMethod(
            this,
            [this, path = item->data(0, pathRole).toString()] {
                openInProject(m_workspace, path.toStdString());
            },
            Qt::QueuedConnection);
    };
    setExpandsOnDoubleClick(false);
    connect(this, &QTreeWidget::itemClicked, this, open);
    connect(this, &QTreeWidget::itemActivated, this, [open](QTreeWidgetItem* item) {
        if (!isFolder(*item))
            open(item);
    });
    connect(this, &QTreeWidget::itemExpanded, this, &FileTree::list);
    connect(&workspace.inspector, &Inspector::changed, this, &FileTree::refresh);
    connect(&workspace.files, &OpenFiles::currentChanged, this, &FileTree::refresh);
    connect(&workspace.experiment, &CurrentExperiment::edited, this, &FileTree::refresh);
    refresh();
}

QTreeWidgetItem* FileTree::addEntry(QTreeWidgetItem* parent, const QString& path, bool hasEntries)
{
    auto* item = new QTreeWidgetItem(parent, {QFileInfo(path).fileName()});
    item->setIcon(0, icon(hasEntries ? Icon::Folder : Icon::File, Tone::Muted));
    item->setData(0, pathRole, path);
    item->setToolTip(0, plainToolTip(path));
    if (hasEntries)
        item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
    return item;
}

void FileTree::list(QTreeWidgetItem* folder)
{
    if (!isFolder(*folder))
        return;
    qDeleteAll(folder->takeChildren());
    const QFileInfoList entries =
        QDir(folder->data(0, pathRole).toString())
            .entryInfoList(editablePatterns(), QDir::Files | QDir::AllDirs | QDir::NoDotAndDotDot,
                           QDir::DirsFirst | QDir::Name | QDir::IgnoreCase);
    for (const QFileInfo& entry : entries.mid(0, maxEntries))
        addEntry(folder, entry.filePath(), entry.isDir());
}

void FileTree::refresh()
{
    const std::vector<std::string> paths = filesOfExperiment(m_workspace);
    if (std::exchange(m_paths, paths) != paths) {
        qDeleteAll(m_own->takeChildren());
        for (const std::string& path : paths)
            addEntry(m_own, qt(path), false);
    }
    m_own->setHidden(paths.empty());
    const QString folder = projectFolder(m_workspace);
    m_folder->setHidden(folder.isEmpty());
    if (!folder.isEmpty() && folder != m_folder->data(0, pathRole)) {
        m_folder->setData(0, pathRole, folder);
        m_folder->setText(0, QDir(folder).dirName());
        m_folder->setToolTip(0, plainToolTip(folder));
        m_folder->setExpanded(false);
        m_folder->setExpanded(true);
    }
    const Document* current = m_workspace.files.current();
    const auto own = current ? std::ranges::find(paths, current->path()) : paths.end();
    setCurrentItem(m_own->child(static_cast<int>(own - paths.begin())));
}

} // namespace ks
