// The Benchmarks page: measures a device, and shows it beside the theoretical peak, other devices and saved
// reports.
#pragma once

#include "model/explorer/DeviceCatalog.h"
#include "ui/SplitterShares.h"

#include <QWidget>

class QComboBox;
class QMenu;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace ks {

struct Benchmark;
class BenchDetail;
class BenchLegend;
class BenchModel;
class BenchSession;
class BenchView;
class EmptyPane;
class Label;

class BenchPage : public QWidget {
    Q_OBJECT

public:
    explicit BenchPage(DeviceCatalog& catalog, QWidget* parent = nullptr);

    /// The device box, the buttons and the progress, for a window that shows them in its own bar.
    QWidget* tools() const { return m_tools; }
    const SplitterShares& splitters() const { return m_splitters; }
    /// The command line that measures the chosen device; empty if that is a saved one.
    QString command() const;
    void runAll();
    void stop();

signals:
    void experimentRequested(const QString& path, const ks::Target& target);

private:
    QWidget* createTools();
    void follow();
    void listDevices();
    void showDetail();
    void fillComparisons(QMenu& menu);
    const Benchmark& selected() const;
    std::string experimentPath() const;

    DeviceCatalog& m_catalog;
    BenchSession* m_session;
    BenchModel* m_model;
    BenchView* m_view;
    BenchLegend* m_legend;
    BenchDetail* m_detail;
    EmptyPane* m_empty;
    QStackedWidget* m_stack;
    QComboBox* m_devices;
    QPushButton* m_run;
    QPushButton* m_stop;
    QProgressBar* m_progress;
    Label* m_status;
    QWidget* m_tools = nullptr;
    SplitterShares m_splitters;
};

} // namespace ks
