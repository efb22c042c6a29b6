// The Devices page: the tree of machines, what is selected in it, and the doctor.
#pragma once

#include "model/explorer/DeviceCatalog.h"
#include "ui/SplitterShares.h"

#include <QWidget>

class QAction;
class QPushButton;
class QStackedWidget;

namespace ks {

class DetailPane;
class DeviceTreeModel;
class DoctorPane;
class Label;
class OutlineView;
class ReportExports;
struct TreePlace;

class ExplorerPage : public QWidget {
    Q_OBJECT

public:
    /// For menus. Their shortcuts work while the page is visible, even if no menu holds them.
    struct Actions {
        QAction* addMachine = nullptr;
        QAction* connectMachine = nullptr;
        QAction* disconnectMachine = nullptr;
        QAction* openReport = nullptr;
        QAction* pasteReport = nullptr;
        QAction* removeEntry = nullptr;
        QAction* exportReport = nullptr;
        QAction* exportAnonymous = nullptr;
        QAction* refresh = nullptr;
        QAction* find = nullptr;
        QAction* compareAll = nullptr;
        QAction* doctor = nullptr; ///< Checkable: shows the doctor in place of the properties.
        QList<QAction*> copy;      ///< As text, as Markdown and as JSON.
    };

    explicit ExplorerPage(DeviceCatalog& catalog, QWidget* parent = nullptr);

    const Actions& menuActions() const { return m_actions; }
    const SplitterShares& splitters() const { return m_splitters; }
    /// The command line that shows the same.
    QString command() const;
    void openReport(const QString& path);
    /// In the format that the name ends in: the selected saved reports, or else all live machines.
    void exportReport(const QString& path, bool anonymous = false);

signals:
    void exampleRequested(const ks::Target& target);
    void reportExported(const QString& path);

private:
    void createActions();
    void createMachineActions();
    QWidget* createSidebar();
    std::vector<TreePlace> selectedPlaces() const;
    void select(const std::vector<TreePlace>& places);
    void selectBestOf(const DeviceCatalog::Entry& entry);
    void selectAllDevices();
    void followCatalog();
    void showSelection();
    void showDoctor(bool shown);
    void showNotice(const QString& text, bool bad);
    void askForMachine();
    void askAndOpen();
    void askAndExport(bool anonymous);

    DeviceCatalog& m_catalog;
    DeviceTreeModel* m_model;
    ReportExports* m_exports;
    OutlineView* m_tree;
    DetailPane* m_detail;
    DoctorPane* m_doctor;
    QStackedWidget* m_stack;
    Label* m_notice;
    QPushButton* m_openExport;
    Actions m_actions;
    SplitterShares m_splitters;
    bool m_userHasChosen = false; ///< Until then the selection follows the default device.
    bool m_updating = false;
};

} // namespace ks
