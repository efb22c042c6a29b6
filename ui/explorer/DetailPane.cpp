#include "ui/explorer/DetailPane.h"

#include "engine/client/catalog/Features.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"
#include "ui/explorer/LivePane.h"
#include "ui/explorer/PropertyPane.h"
#include "ui/explorer/SummaryCards.h"
#include "ui/theme/Parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QTabBar>
#include <QTabWidget>

namespace ks {

DetailPane::DetailPane(Engine& engine)
    : m_title(new Label({}, Tone::Text, Label::Size::Heading)),
      m_subtitle(new Label({}, Tone::Muted)),
      m_example(newPrimaryButton(Icon::Run, tr("Run an example"))),
      m_buttons(newRow({m_example}, 0)),
      m_cards(new SummaryCards),
      m_features(newRow({}, 0)),
      m_tabs(new QTabWidget),
      m_properties(new PropertyPane),
      m_live(new LivePane(engine))
{
    m_title->setObjectName("explorerTitle");
    m_title->setElided(true);
    m_features->setObjectName("features");
    m_features->layout()->setContentsMargins(16, 0, 14, 12);
    m_features->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_subtitle->setObjectName("explorerSubtitle");
    m_subtitle->setWordWrap(true);
    m_subtitle->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_example->setObjectName("runExample");
    m_example->setToolTip(tr("Build, verify and time a small kernel on this device"));
    m_tabs->setAccessibleName(tr("Details"));
    m_tabs->setDocumentMode(true);
    m_tabs->addTab(m_properties, tr("Properties"));
    m_tabs->addTab(m_live, tr("Live"));

    auto* titles = new QWidget;
    titles->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    newColumn(titles, {m_title, m_subtitle}, 0, 2);
    newColumn(this, {newRow({titles, m_buttons}, 14), m_cards, m_features, newRule(), m_tabs})
        ->setStretchFactor(m_tabs, 1);
    connect(m_example, &QPushButton::clicked, this, [this] {
        if (const std::optional<Target> target = m_target)
            emit exampleRequested(*target);
    });
}

void DetailPane::showPlaces(const std::vector<TreePlace>& places, Sheet sheet, Sheet within)
{
    showFeatures(nullptr);
    m_target.reset();
    m_subtitle->setTone(places.size() == 1 && places[0].entry->link.isBroken() ? Tone::Bad : Tone::Muted);
    if (sheet.columns.size() > 1) {
        m_title->setText(std::ranges::any_of(places, &TreePlace::device)
                             ? tr("%1 devices side by side").arg(sheet.columns.size())
                             : tr("Side by side"));
        m_subtitle->setText(
            tr("Values that differ are tinted. Ctrl+click in the tree adds or removes a column."));
        m_cards->setFacts({});
    } else if (const auto device = std::ranges::find_if(places, &TreePlace::device); device != places.end()) {
        describeDevice(*device);
    } else {
        describeOther(places.empty() ? TreePlace() : places.front());
    }
    m_properties->setSheet(std::move(sheet), std::move(within));
    m_example->setVisible(m_target.has_value());

    const bool live = m_target && canSample(m_target->device);
    m_live->monitor().setTarget(live ? m_target : std::nullopt);
    m_tabs->tabBar()->setVisible(live);
    if (!live)
        m_tabs->setCurrentWidget(m_properties);
}

void DetailPane::offer(std::initializer_list<QAction*> actions)
{
    for (QAction* action : actions) {
        auto* button = new QPushButton(action->text());
        m_buttons->layout()->addWidget(button);
        button->setVisible(action->isEnabled());
        connect(button, &QPushButton::clicked, action, &QAction::trigger);
        connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    }
}

void DetailPane::startSearch()
{
    m_tabs->setCurrentWidget(m_properties);
    m_properties->startSearch();
}

void DetailPane::describeDevice(const TreePlace& place)
{
    const Device& device = *place.device;
    std::vector<Highlight> facts = highlights(device);
    QStringList about = {tr("Device %1").arg(qt(device.id))};
    for (const Highlight& fact : facts) {
        if (fact.key == "backend" || fact.key == "type" || fact.key == "architecture")
            about << qt(fact.text);
    }
    std::erase_if(facts, [](const Highlight& fact) {
        return fact.key == "name" || fact.key == "backend" || fact.key == "type" ||
               fact.key == "architecture" || fact.key == "has" || fact.key == "lacks";
    });
    showFeatures(&device);
    if (const auto twins = device.derived.find("same_card_as"); twins != device.derived.end())
        about << tr("the same card as %1").arg(qt(valueText(nullptr, *twins).human));
    if (place.entry->isRemote())
        about << tr("via %1").arg(qt(place.entry->launcher()));
    if (place.entry->link.kind != LinkState::Kind::Connected)
        about << DeviceTreeModel::linkTitle(place.entry->link);
    if (place.entry->machine)
        m_target = Target{place.entry->machine, device};
    else
        about << tr("from %1").arg(DeviceTreeModel::titleOf(*place.entry));
    m_title->setText(qt(device.name));
    m_subtitle->setText(about.join(" · "));
    m_cards->setFacts(facts);
}

void DetailPane::showFeatures(const Device* device)
{
    auto* row = static_cast<QBoxLayout*>(m_features->layout());
    while (const QLayoutItem* item = row->takeAt(0)) {
        delete item->widget();
        delete item;
    }
    for (const Feature& feature : device ? commonFeatures(*device) : std::vector<Feature>()) {
        row->addWidget(new Label((feature.present ? "✓ " : "✗ ") + qt(feature.title),
                                 feature.present ? Tone::Good : Tone::Muted));
        row->addSpacing(12);
    }
    m_features->setVisible(row->count() > 0);
    row->addStretch();
}

void DetailPane::describeOther(const TreePlace& place)
{
    m_cards->setFacts({});
    if (!place.entry) {
        m_title->setText(tr("Devices"));
        m_subtitle->setText(tr("Select a device, or several to compare them."));
        return;
    }
    const Survey& survey = place.entry->survey;
    const auto count = [](std::size_t devices) {
        return devices == 1 ? tr("1 device.") : tr("%1 devices.").arg(devices);
    };
    if (const Platform* platform = place.platform) {
        const std::string why = platform->error.value_or(whyEmpty(*platform));
        m_title->setText(qt(platform->name));
        m_subtitle->setText(tr("%1 platform · %2")
                                .arg(qt(factsOf(platform->backend).title),
                                     why.empty() ? count(platform->devices.size()) : qt(why)));
        return;
    }
    QStringList lines = {place.entry->surveying ? tr("Asking the drivers…")
                                                : count(devicesOf(survey).size())};
    for (const std::string& note : survey.error ? std::vector{*survey.error} : missingBackends(survey))
        lines << qt(note);
    const LinkState& link = place.entry->link;
    if (link.kind != LinkState::Kind::Connected)
        lines = {DeviceTreeModel::linkTitle(link), qt(link.text)};
    else if (const QString banner = qt(link.banner).trimmed(); !banner.isEmpty())
        lines << tr("The login said: %1").arg(banner.simplified().left(400));
    lines.removeAll(QString());
    m_title->setText(DeviceTreeModel::titleOf(*place.entry));
    m_subtitle->setText(lines.join('\n'));
}

} // namespace ks
