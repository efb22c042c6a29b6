#include "ui/explorer/ExplorerPage.h"

#include "model/CommandText.h"
#include "model/explorer/DeviceTreeModel.h"
#include "model/explorer/Examination.h"
#include "model/explorer/ReportExports.h"
#include "ui/FileDialogs.h"
#include "ui/explorer/DetailPane.h"
#include "ui/explorer/DoctorPane.h"
#include "ui/explorer/LoginDialog.h"
#include "ui/explorer/MachineDialog.h"
#include "ui/explorer/OutlineView.h"
#include "ui/explorer/PropertyPane.h"
#include "ui/theme/Parts.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDesktopServices>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>

#include <algorithm>

namespace ks {
namespace {

const DeviceCatalog::Entry& homeOfDefault(const DeviceCatalog& catalog)
{
    const std::optional<Target> best = catalog.defaultTarget();
    return best ? *std::ranges::find(catalog.entries(), best->machine, &DeviceCatalog::Entry::machine)
                : catalog.entries().front();
}

} // namespace

ExplorerPage::ExplorerPage(DeviceCatalog& catalog, QWidget* parent)
    : QWidget(parent),
      m_catalog(catalog),
      m_exports(new ReportExports(catalog, this)),
      m_detail(new DetailPane(catalog.engine())),
      m_doctor(new DoctorPane(*new Examination(catalog, this))),
      m_stack(new QStackedWidget),
      m_notice(new Label),
      m_openExport(new QPushButton(tr("Open It")))
{
    // This is connected before the model, because rows that vanish change the selection without the user's
    // choice.
    connect(&catalog, &DeviceCatalog::changed, this, [this] { m_updating = true; });
    m_model = new DeviceTreeModel(catalog, this);
    m_tree = new OutlineView(*m_model, tr("Machines, platforms and devices"));
    m_tree->setObjectName("deviceTree");
    m_tree->setHeaderHidden(true);
    createMachineActions();
    createActions();
    LoginDialog::watch(catalog, this);

    m_stack->addWidget(m_detail);
    m_stack->addWidget(m_doctor);
    auto* splitter = new QSplitter;
    splitter->setObjectName("explorerSplitter");
    splitter->addWidget(createSidebar());
    splitter->addWidget(m_stack);
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(1, 1);
    m_splitters = {{splitter, {290, 900}}};
    splitter->setSizes(m_splitters[0].second);
    newColumn(this, {splitter});

    connect(m_model, &DeviceTreeModel::updated, this, &ExplorerPage::followCatalog);
    connect(m_tree->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (m_updating)
            return;
        m_userHasChosen = true;
        m_actions.doctor->setChecked(false);
        showSelection();
        m_detail->properties().reveal(m_tree->currentIndex().data(OutlineModel::KeyRole).toString());
    });
    connect(m_tree, &QTreeView::clicked, this, [this] { m_actions.doctor->setChecked(false); });
    connect(m_detail, &DetailPane::exampleRequested, this, &ExplorerPage::exampleRequested);
    connect(&catalog, &DeviceCatalog::reportOpened, this, [this](int key) {
        m_userHasChosen = true;
        m_actions.doctor->setChecked(false);
        selectBestOf(*m_catalog.entry(key));
    });
    connect(&catalog, &DeviceCatalog::failed, this,
            [this](const QString& message) { showNotice(message, true); });
    connect(m_exports, &ReportExports::failed, this,
            [this](const QString& message) { showNotice(message, true); });
    connect(m_exports, &ReportExports::exported, this, [this](const QString& path) {
        showNotice(tr("Wrote %1").arg(path), false);
        m_openExport->setProperty("path", path);
        m_openExport->parentWidget()->show();
        emit reportExported(path);
    });
    followCatalog();
}

QString ExplorerPage::command() const
{
    return m_actions.doctor->isChecked() ? doctorCommand(m_catalog) : devicesCommand(selectedPlaces());
}

void ExplorerPage::openReport(const QString& path)
{
    showNotice({}, false);
    m_catalog.openReport(path.toStdString());
}

void ExplorerPage::exportReport(const QString& path, bool anonymous)
{
    const std::vector<TreePlace> places = selectedPlaces();
    const bool saved =
        std::ranges::any_of(places, [](const TreePlace& place) { return !place.entry->machine; });
    std::vector<int> keys;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
        if (saved ? std::ranges::find(places, &entry, &TreePlace::entry) != places.end()
                  : entry.machine != nullptr)
            keys.push_back(entry.key);
    }
    m_exports->write(keys, path, anonymous);
}

void ExplorerPage::createMachineActions()
{
    m_actions.addMachine = new QAction(icon(Icon::Add), tr("Add Machine…"), this);
    m_actions.connectMachine = new QAction(tr("Connect"), this);
    m_actions.disconnectMachine = new QAction(tr("Disconnect"), this);
    connect(m_actions.addMachine, &QAction::triggered, this, &ExplorerPage::askForMachine);
    connect(m_actions.connectMachine, &QAction::triggered, this, [this] {
        showNotice({}, false);
        m_catalog.connectMachine(selectedPlaces().at(0).entry->key);
    });
    connect(m_actions.disconnectMachine, &QAction::triggered, this,
            [this] { m_catalog.disconnectMachine(selectedPlaces().at(0).entry->key); });
    m_tree->addActions({m_actions.addMachine, m_actions.connectMachine, m_actions.disconnectMachine});
    m_detail->offer({m_actions.connectMachine, m_actions.disconnectMachine});
}

void ExplorerPage::createActions()
{
    const auto add = [this](Icon picture, const QString& text, const QKeySequence& keys, auto slot) {
        auto* action = new QAction(icon(picture), text, this);
        action->setShortcut(keys);
        connect(action, &QAction::triggered, this, slot);
        addAction(action);
        return action;
    };
    m_actions.openReport = add(Icon::Open, tr("Open Report…"), {}, [this] { askAndOpen(); });
    m_actions.pasteReport = add(Icon::Copy, tr("Paste Report"), QKeySequence::Paste, [this] {
        showNotice({}, false);
        m_catalog.openPastedReport(QApplication::clipboard()->text().toStdString());
    });
    m_actions.removeEntry = add(Icon::Close, tr("Remove from the List"), {},
                                [this] { m_catalog.remove(selectedPlaces().at(0).entry->key); });
    m_actions.exportReport = add(Icon::Export, tr("Export Report…"), {}, [this] { askAndExport(false); });
    m_actions.exportAnonymous =
        add(Icon::Export, tr("Export Anonymous Report…"), {}, [this] { askAndExport(true); });
    m_actions.refresh = add(Icon::Refresh, tr("Refresh Devices"), Qt::Key_F5, [this] {
        showNotice({}, false);
        m_catalog.refresh();
        for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
            if (entry.link.isBroken())
                m_catalog.connectMachine(entry.key);
        }
    });
    m_actions.find = add(Icon::Search, tr("Search Properties"), QKeySequence::Find, [this] {
        m_actions.doctor->setChecked(false);
        m_detail->startSearch();
    });
    m_actions.compareAll = add(Icon::Compare, tr("Compare All Devices"), {}, [this] { selectAllDevices(); });
    m_actions.doctor = add(Icon::Doctor, tr("Why is my GPU not listed?"), {}, [] {});
    m_actions.doctor->setCheckable(true);
    connect(m_actions.doctor, &QAction::toggled, this, &ExplorerPage::showDoctor);
    m_actions.copy = m_detail->properties().copyActions();
    m_tree->addActions({m_actions.compareAll, m_actions.pasteReport, m_actions.exportReport,
                        m_actions.exportAnonymous, m_actions.removeEntry});
}

QWidget* ExplorerPage::createSidebar()
{
    m_notice->setObjectName("explorerNotice");
    m_notice->setWordWrap(true);
    m_notice->setMargin(8);
    m_notice->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_notice->hide();
    QWidget* tools =
        newRow({newToolButton(m_actions.refresh, false), newToolButton(m_actions.compareAll, false), nullptr,
                newToolButton(m_actions.pasteReport, false), newToolButton(m_actions.openReport, false),
                newToolButton(m_actions.exportReport, true)});
    auto* footer = new QWidget;
    newColumn(footer,
              {newRow({newToolButton(m_actions.addMachine, true), nullptr}, 0),
               newRow({newToolButton(m_actions.doctor, true), nullptr}, 0)},
              6);
    auto* sidebar = new QWidget;
    putOnSurface(sidebar);
    newColumn(sidebar,
              {tools, newRule(), m_tree, m_notice, newRow({m_openExport, nullptr}, 8), newRule(), footer});
    m_openExport->parentWidget()->hide();
    connect(m_openExport, &QPushButton::clicked, this, [this] {
        QDesktopServices::openUrl(QUrl::fromLocalFile(m_openExport->property("path").toString()));
    });
    return sidebar;
}

std::vector<TreePlace> ExplorerPage::selectedPlaces() const
{
    std::vector<TreePlace> places;
    for (const QModelIndex& index : m_tree->selectionModel()->selectedRows()) {
        const TreePlace place = m_model->placeOf(index);
        if (place.entry && std::ranges::find(places, place) == places.end())
            places.push_back(place);
    }
    return places;
}

void ExplorerPage::select(const std::vector<TreePlace>& places)
{
    const QScopedValueRollback updating(m_updating, true);
    QItemSelection selection;
    for (const TreePlace& place : places)
        selection.select(m_model->indexOf(place), m_model->indexOf(place));
    m_tree->selectionModel()->setCurrentIndex(m_model->indexOf(places.at(0)), QItemSelectionModel::NoUpdate);
    m_tree->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    showSelection();
}

void ExplorerPage::selectBestOf(const DeviceCatalog::Entry& entry)
{
    const Choice best = defaultDevice({&entry.survey, 1}).value_or(Choice());
    select({{&entry, best.platform, best.device}});
}

void ExplorerPage::selectAllDevices()
{
    std::vector<TreePlace> places;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
        for (const Platform& platform : entry.survey.platforms) {
            for (const Device& device : platform.devices)
                places.push_back({&entry, &platform, &device});
        }
    }
    m_userHasChosen = true;
    m_actions.doctor->setChecked(false);
    if (!places.empty())
        select(places);
}

void ExplorerPage::followCatalog()
{
    m_updating = false;
    std::size_t devices = 0;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries())
        devices += devicesOf(entry.survey).size();
    m_actions.compareAll->setEnabled(devices > 1);
    if (m_userHasChosen && !selectedPlaces().empty())
        showSelection();
    else
        selectBestOf(homeOfDefault(m_catalog));
    // When there are no devices, the doctor's findings are shown instead.
    if (devices == 0 && !m_catalog.isSurveying() && !m_userHasChosen)
        m_actions.doctor->setChecked(true);
}

void ExplorerPage::showSelection()
{
    const std::vector<TreePlace> places = selectedPlaces();
    m_actions.removeEntry->setEnabled(!places.empty() && places[0].entry != &m_catalog.entries().front());
    const DeviceCatalog::Entry* remote =
        places.size() == 1 && places[0].entry->isRemote() ? places[0].entry : nullptr;
    m_actions.connectMachine->setEnabled(remote && remote->link.isDown());
    m_actions.disconnectMachine->setEnabled(remote && !remote->link.isDown() && !places[0].platform);
    std::vector<TreePlace> within;
    if (places.size() == 1 && !places[0].device) {
        for (const Platform& platform : places[0].entry->survey.platforms) {
            for (const Device& device : platform.devices) {
                if (!places[0].platform || places[0].platform == &platform)
                    within.push_back({places[0].entry, &platform, &device});
            }
        }
    }
    m_detail->showPlaces(places, m_model->sheetOf(places), m_model->sheetOf(within));
}

void ExplorerPage::showDoctor(bool shown)
{
    m_stack->setCurrentIndex(shown ? 1 : 0);
    if (shown)
        m_doctor->examine();
}

void ExplorerPage::showNotice(const QString& text, bool bad)
{
    m_openExport->parentWidget()->hide();
    m_notice->setTextOrHide(text);
    m_notice->setTone(bad ? Tone::Bad : Tone::Muted);
}

void ExplorerPage::askForMachine()
{
    auto* dialog = new MachineDialog(this);
    connect(dialog, &MachineDialog::chosen, this, [this](const std::string& launcher, bool connectsAtStart) {
        showNotice({}, false);
        const int key = m_catalog.rememberMachine(launcher, connectsAtStart);
        m_userHasChosen = true;
        m_actions.doctor->setChecked(false);
        select({{m_catalog.entry(key)}});
    });
    dialog->open();
}

void ExplorerPage::askAndOpen()
{
    askOpenPath(this, tr("Open a Report"), tr("Reports and clinfo output (*.json *.txt);;All files (*)"),
                [this](const QString& path) { openReport(path); });
}

void ExplorerPage::askAndExport(bool anonymous)
{
    const QString path =
        askSavePath(this, tr("Export Report"), "devices",
                    tr("Web page (*.html);;JSON, to open again (*.json);;Markdown (*.md);;Text (*.txt)"));
    if (!path.isEmpty())
        exportReport(path, anonymous);
}

} // namespace ks
