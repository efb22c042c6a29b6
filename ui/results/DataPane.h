// One buffer of the shown run, before or after: as a table, a plot, a histogram or a picture.
#pragma once

#include "model/results/BufferTable.h"
#include "ui/results/Pane.h"

class QButtonGroup;
class QStackedWidget;

namespace ks {

class BufferTableView;
class Chart;
class PictureView;

class DataPane : public Pane {
    Q_OBJECT
public:
    /// `maximise` is offered beside a picture.
    DataPane(Workspace& workspace, QAction* maximise);

    void saveTo(const QString& path);

private:
    enum View { Table, Plot, Histogram, Picture };

    QWidget* createContent() override;
    QWidget* createTableTools();
    QString advice() const override;
    void refresh() override;
    void offerBuffers(const RunResult& result);
    void summarise();
    void showSummary(const BufferResult& buffer, const BufferSummary& summary);
    void showFailure(const Error& error);
    int column() const;

    QAction* m_maximise;
    BufferSource m_source;
    QString m_shown; ///< Names the run and the choices that were last fetched.
    std::string m_experiment;
    QComboBox* m_buffer = nullptr;
    QComboBox* m_moment = nullptr;
    QComboBox* m_column = nullptr;
    QComboBox* m_style = nullptr;
    QButtonGroup* m_views = nullptr;
    QStackedWidget* m_stack = nullptr;
    BufferTableView* m_table = nullptr;
    Chart* m_chart = nullptr;
    PictureView* m_picture = nullptr;
    QWidget* m_tableTools = nullptr;
    QWidget* m_mismatchTools = nullptr;
    Label* m_summary = nullptr;
    QString m_summaryText;
    QTimer m_summaryPause;
    std::uint64_t m_lostData = 0;
    QString m_whyLost;
};

} // namespace ks
