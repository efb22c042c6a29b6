#include "model/explorer/DeviceTreeModel.h"

#include "engine/client/report/Fleet.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "model/QtText.h"

#include <QFileInfo>

#include <algorithm>

namespace ks {
namespace {

/// Numbers change while drivers answer, so a live platform is known by its driver.
QString keyOf(const DeviceCatalog::Entry& entry, const Platform& platform)
{
    const auto position =
        std::count_if(entry.survey.platforms.data(), &platform,
                      [&](const Platform& before) { return before.driver == platform.driver; });
    return qt(concat(factsOf(platform.backend).key, ' ', platform.driver.library, ' ', position));
}

Outline remark(const QString& key, OutlineKind kind, const QString& text, const QString& tip)
{
    return {key, kind, {{text, tip, kind == OutlineKind::Problem ? Emphasis::Bad : Emphasis::Muted}}};
}

Outline deviceOutline(const Device& device)
{
    Outline outline{QString::number(device.address.device),
                    device.type == DeviceType::Gpu ? OutlineKind::Gpu : OutlineKind::Cpu,
                    {{qt(device.name), qt(concat(device.id, "  ", device.name))}}};
    for (const SheetGroup& group : makeSheet({subjectOf(device)}).groups) {
        Outline& branch =
            outline.children.emplace_back(Outline{qt(group.title), OutlineKind::Plain, {{qt(group.title)}}});
        for (const SheetRow& row : group.rows) {
            const QString text = qt(concat(row.label, ": ", row.cells[0].message));
            branch.children.push_back(
                {qt(row.key),
                 OutlineKind::Plain,
                 {{text.left(200), text, row.cells[0].error.empty() ? Emphasis::Normal : Emphasis::Bad}}});
        }
    }
    return outline;
}

Outline platformOutline(const DeviceCatalog::Entry& entry, const Platform& platform)
{
    Outline outline{
        keyOf(entry, platform),
        OutlineKind::Platform,
        {{qt(platform.name.starts_with(factsOf(platform.backend).title)
                 ? platform.name
                 : concat(factsOf(platform.backend).title, ": ", platform.name)),
          qt(concat(platform.index, "  ", platform.name, " (", factsOf(platform.backend).title, ')')),
          platform.devices.empty() ? Emphasis::Muted : Emphasis::Normal}}};
    for (const Device& device : platform.devices)
        outline.children.push_back(deviceOutline(device));
    if (platform.error)
        outline.children.push_back(
            remark("error", OutlineKind::Problem, qt(*platform.error), qt(*platform.error)));
    else if (platform.devices.empty())
        outline.children.push_back(
            remark("empty", OutlineKind::Note, DeviceTreeModel::tr("No devices"), qt(whyEmpty(platform))));
    return outline;
}

Outline linkOutline(const LinkState& link)
{
    const OutlineKind kind = link.isBroken() ? OutlineKind::Problem
                             : link.isDown() ? OutlineKind::Note
                                             : OutlineKind::Waiting;
    return remark("link", kind, DeviceTreeModel::linkTitle(link), qt(link.text));
}

/// The other machines that have answered are a fleet, and so are those of one saved report.
void markOddities(const std::vector<DeviceCatalog::Entry>& entries, std::vector<Outline>& machines)
{
    std::map<std::string, std::vector<std::size_t>> fleets;
    for (std::size_t k = 1; k < entries.size(); ++k) {
        if (!entries[k].surveying && !entries[k].survey.machine.empty())
            fleets[entries[k].file].push_back(k);
    }
    for (const auto& [file, members] : fleets) {
        std::vector<Survey> surveys;
        for (const std::size_t k : members.size() > 1 ? members : std::vector<std::size_t>())
            surveys.push_back(entries[k].survey);
        for (const Oddity& oddity : surveyFleet(surveys).oddities) {
            if (oddity.kind == "unreachable" || oddity.kind == "driver-error" ||
                oddity.kind == "other-devices")
                continue;
            const QString text = qt(oddity.message);
            std::vector<Outline>& rows = machines[members[oddity.machine]].children;
            rows.push_back({concat("odd ", rows.size()).c_str(),
                            OutlineKind::Note,
                            {{text.section("]: ", -1), text, Emphasis::Differs}}});
        }
    }
}

Outline machineOutline(const DeviceCatalog::Entry& entry)
{
    const QString title = DeviceTreeModel::titleOf(entry);
    Outline outline{QString::number(entry.key),
                    entry.machine ? OutlineKind::Machine : OutlineKind::Report,
                    {{title, entry.machine ? title : qt(entry.file)}}};
    if (entry.link.kind != LinkState::Kind::Connected)
        outline.children.push_back(linkOutline(entry.link));
    for (const Platform& platform : entry.survey.platforms)
        outline.children.push_back(platformOutline(entry, platform));
    for (const std::string& note : missingBackends(entry.survey)) {
        const QString brief = qt(note.substr(0, note.find(':')));
        outline.children.push_back(remark(brief, OutlineKind::Note, brief, qt(note)));
    }
    if (entry.survey.error)
        outline.children.push_back(
            remark("error", OutlineKind::Problem, qt(*entry.survey.error), qt(*entry.survey.error)));
    if (entry.surveying && entry.link.isUp())
        outline.children.push_back(
            remark("waiting", OutlineKind::Waiting, DeviceTreeModel::tr("Asking the drivers…"), {}));
    return outline;
}

} // namespace

DeviceTreeModel::DeviceTreeModel(const DeviceCatalog& catalog, QObject* parent)
    : OutlineModel(parent), m_catalog(catalog)
{
    connect(&catalog, &DeviceCatalog::changed, this, &DeviceTreeModel::update);
    update();
}

TreePlace DeviceTreeModel::placeOf(const QModelIndex& index) const
{
    QStringList keys;
    for (QModelIndex step = index; step.isValid(); step = step.parent())
        keys.prepend(step.data(KeyRole).toString());
    TreePlace place{m_catalog.entry(keys.value(0).toInt())};
    if (!place.entry)
        return place;
    for (const Platform& platform : place.entry->survey.platforms) {
        if (keyOf(*place.entry, platform) != keys.value(1))
            continue;
        place.platform = &platform;
        for (const Device& device : platform.devices) {
            if (QString::number(device.address.device) == keys.value(2))
                place.device = &device;
        }
    }
    return place;
}

QModelIndex DeviceTreeModel::indexOf(const TreePlace& place) const
{
    QModelIndex index = place.entry ? child(QString::number(place.entry->key)) : QModelIndex();
    if (index.isValid() && place.platform)
        index = child(keyOf(*place.entry, *place.platform), index);
    if (index.isValid() && place.device)
        index = child(QString::number(place.device->address.device), index);
    return index;
}

Sheet DeviceTreeModel::sheetOf(const std::vector<TreePlace>& places) const
{
    const bool devices =
        std::ranges::any_of(places, [](const TreePlace& place) { return place.device != nullptr; });
    const bool machines =
        std::ranges::any_of(places, [&](const TreePlace& place) { return place.entry != places[0].entry; });
    std::vector<Subject> subjects;
    for (const TreePlace& place : places) {
        if (place.device)
            subjects.push_back(subjectOf(*place.device, machines ? titleOf(*place.entry).toStdString() : ""));
        else if (!devices)
            subjects.push_back(place.platform ? subjectOf(*place.platform) : subjectOf(place.entry->survey));
    }
    return makeSheet(subjects);
}

QString DeviceTreeModel::titleOf(const DeviceCatalog::Entry& entry)
{
    const QString name = qt(entry.survey.machine), file = QFileInfo(qt(entry.file)).fileName();
    if (const QString launcher = qt(entry.launcher()); entry.isRemote())
        return name.isEmpty() || launcher.split(' ').contains(name) ? launcher
                                                                    : tr("%1 (%2)").arg(launcher, name);
    if (entry.machine)
        return name.isEmpty() ? tr("This machine") : name;
    return name == file ? file : tr("%1 (%2)").arg(file, name);
}

QString DeviceTreeModel::linkTitle(const LinkState& link)
{
    using Kind = LinkState::Kind;
    switch (link.kind) {
    case Kind::Idle: return tr("Not connected");
    case Kind::Connecting: return tr("Connecting…");
    case Kind::Waiting: return tr("Still connecting…");
    case Kind::AsksSecret: return tr("Waiting for your password…");
    case Kind::AsksConsent: return tr("Waiting for your consent…");
    case Kind::Queued: return tr("Waiting in Slurm's queue…");
    case Kind::Sending: return tr("Sending the worker…");
    case Kind::Silent: return tr("Not answering…");
    case Kind::Lost: return tr("The link was lost");
    case Kind::Mismatch: return tr("Another version runs there");
    case Kind::Failed: return tr("Could not connect");
    case Kind::Connected: break;
    }
    return {};
}

void DeviceTreeModel::update()
{
    std::vector<Outline> machines;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries())
        machines.push_back(machineOutline(entry));
    markOddities(m_catalog.entries(), machines);
    setOutline({tr("Devices")}, machines);
    emit updated();
}

} // namespace ks
