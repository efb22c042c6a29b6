// The catalog as a tree: machine, platform, device, and the device's properties in their groups.
#pragma once

#include "engine/client/catalog/Sheet.h"
#include "model/explorer/DeviceCatalog.h"
#include "model/explorer/OutlineModel.h"

namespace ks {

/// Points into the catalog, until that next changes. What lies below the row is null.
struct TreePlace {
    const DeviceCatalog::Entry* entry = nullptr;
    const Platform* platform = nullptr;
    const Device* device = nullptr;

    bool operator==(const TreePlace&) const = default;
};

class DeviceTreeModel : public OutlineModel {
    Q_OBJECT

public:
    explicit DeviceTreeModel(const DeviceCatalog& catalog, QObject* parent = nullptr);

    TreePlace placeOf(const QModelIndex& index) const;
    QModelIndex indexOf(const TreePlace& place) const;

    /// A column for each of the places. If any of them is a device, only the devices are taken.
    Sheet sheetOf(const std::vector<TreePlace>& places) const;
    static QString titleOf(const DeviceCatalog::Entry& entry);
    /// A few words on a link that is not simply connected; otherwise empty.
    static QString linkTitle(const LinkState& link);

signals:
    /// The rows agree with the catalog again.
    void updated();

private:
    void update();

    const DeviceCatalog& m_catalog;
};

} // namespace ks
