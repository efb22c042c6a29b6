// What the explorer shows of the selection: a heading, summary cards, properties and live charts.
#pragma once

#include "model/explorer/DeviceTreeModel.h"

#include <QWidget>

class QPushButton;
class QTabWidget;

namespace ks {

class Label;
class LivePane;
class PropertyPane;
class SummaryCards;

class DetailPane : public QWidget {
    Q_OBJECT

public:
    explicit DetailPane(Engine& engine);

    /// `within` is of the devices that belong to the places; see PropertyPane::setSheet().
    void showPlaces(const std::vector<TreePlace>& places, Sheet sheet, Sheet within);
    PropertyPane& properties() const { return *m_properties; }
    void startSearch();
    /// Each has a button while it is enabled.
    void offer(std::initializer_list<QAction*> actions);

signals:
    void exampleRequested(const ks::Target& target);

private:
    void describeDevice(const TreePlace& place);
    void showFeatures(const Device* device);
    void describeOther(const TreePlace& place);

    Label *m_title, *m_subtitle;
    QPushButton* m_example;
    QWidget* m_buttons;
    SummaryCards* m_cards;
    QWidget* m_features;
    QTabWidget* m_tabs;
    PropertyPane* m_properties;
    LivePane* m_live;
    std::optional<Target> m_target;
};

} // namespace ks
