#include "model/explorer/OutlineModel.h"
#include "model/QtText.h"

#include <QSet>

#include <algorithm>

namespace ks {

struct OutlineModel::Node {
    Node(Node* above, const Outline& outline)
        : parent(above), key(outline.key), kind(outline.kind), cells(outline.cells)
    {
        for (const Outline& child : outline.children)
            children.push_back(std::make_unique<Node>(this, child));
    }

    int count() const { return static_cast<int>(children.size()); }
    Node* at(int row) const { return children[static_cast<std::size_t>(row)].get(); }
    int rowOf(const Node* child) const
    {
        return static_cast<int>(std::ranges::find(children, child, &std::unique_ptr<Node>::get) -
                                children.begin());
    }
    /// count() if there is none.
    int find(const QString& wanted, int from) const
    {
        while (from < count() && at(from)->key != wanted)
            ++from;
        return from;
    }

    Node* parent;
    QString key;
    OutlineKind kind;
    std::vector<OutlineCell> cells;
    std::vector<std::unique_ptr<Node>> children;
};

OutlineModel::OutlineModel(QObject* parent)
    : QAbstractItemModel(parent), m_root(std::make_unique<Node>(nullptr, Outline()))
{
}

OutlineModel::~OutlineModel() = default;

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, nodeAt(parent).at(row)) : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& child) const
{
    const Node* above = nodeAt(child).parent;
    return above && above->parent ? createIndex(above->parent->rowOf(above), 0, above) : QModelIndex();
}

int OutlineModel::rowCount(const QModelIndex& parent) const
{
    return parent.column() > 0 ? 0 : nodeAt(parent).count();
}

int OutlineModel::columnCount(const QModelIndex&) const
{
    return static_cast<int>(m_headings.size());
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Node& node = nodeAt(index);
    const auto column = static_cast<std::size_t>(index.column());
    const OutlineCell cell = column < node.cells.size() ? node.cells[column] : OutlineCell();
    switch (role) {
    case Qt::DisplayRole: return cell.text;
    case Qt::ToolTipRole: return cell.tip.isEmpty() ? QVariant() : plainToolTip(cell.tip.left(1500));
    case KeyRole: return node.key;
    case KindRole: return static_cast<int>(node.kind);
    case EmphasisRole: return static_cast<int>(cell.emphasis);
    default: return {};
    }
}

QVariant OutlineModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= m_headings.size())
        return {};
    if (role == Qt::ToolTipRole)
        return plainToolTip(m_headings[section]);
    return role == Qt::DisplayRole ? m_headings[section] : QVariant();
}

OutlineKind OutlineModel::kindOf(const QModelIndex& index)
{
    return static_cast<OutlineKind>(index.data(KindRole).toInt());
}

QModelIndex OutlineModel::child(const QString& key, const QModelIndex& parent) const
{
    return index(nodeAt(parent).find(key, 0), 0, parent);
}

void OutlineModel::setOutline(const QStringList& headings, const std::vector<Outline>& rows)
{
    if (headings == m_headings) {
        merge({}, rows);
        return;
    }
    beginResetModel();
    m_headings = headings;
    m_root = std::make_unique<Node>(nullptr, Outline{.children = rows});
    endResetModel();
}

OutlineModel::Node& OutlineModel::nodeAt(const QModelIndex& index) const
{
    return index.isValid() ? *static_cast<Node*>(index.internalPointer()) : *m_root;
}

void OutlineModel::merge(const QModelIndex& parent, const std::vector<Outline>& rows)
{
    Node& node = nodeAt(parent);
    auto& children = node.children;
    const auto remove = [&](int first, int last) {
        beginRemoveRows(parent, first, last);
        children.erase(children.begin() + first, children.begin() + last + 1);
        endRemoveRows();
    };
    QSet<QString> keys;
    for (const Outline& outline : rows)
        keys.insert(outline.key);
    for (int last = node.count() - 1; last >= 0; --last) {
        int first = last + 1;
        while (first > 0 && !keys.contains(node.at(first - 1)->key))
            --first;
        if (first <= last)
            remove(first, std::exchange(last, first));
    }

    int row = 0;
    for (const Outline& outline : rows) {
        const int old = node.find(outline.key, row);
        if (old == node.count()) {
            beginInsertRows(parent, row, row);
            children.insert(children.begin() + row++, std::make_unique<Node>(&node, outline));
            endInsertRows();
            continue;
        }
        if (old != row) {
            beginMoveRows(parent, old, old, parent, row);
            std::rotate(children.begin() + row, children.begin() + old, children.begin() + old + 1);
            endMoveRows();
        }
        if (Node& kept = *node.at(row); kept.kind != outline.kind || kept.cells != outline.cells) {
            kept.kind = outline.kind;
            kept.cells = outline.cells;
            emit dataChanged(index(row, 0, parent), index(row, columnCount() - 1, parent));
        }
        merge(index(row++, 0, parent), outline.children);
    }
    if (row < node.count())
        remove(row, node.count() - 1);
}

} // namespace ks
