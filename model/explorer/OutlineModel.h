// A read-only tree of texts that is updated with minimal changes, so that views keep their selection and
// folds.
#pragma once

#include <QAbstractItemModel>

#include <memory>
#include <vector>

namespace ks {

/// What a row stands for, from which views choose its icon.
enum class OutlineKind { Plain, Group, Machine, Report, Platform, Gpu, Cpu, Waiting, Note, Problem };
enum class Emphasis { Normal, Muted, Bad, Differs };

struct OutlineCell {
    QString text;
    QString tip; ///< Plain text.
    Emphasis emphasis = Emphasis::Normal;

    bool operator==(const OutlineCell&) const = default;
};

struct Outline {
    QString key; ///< Tells it from its siblings.
    OutlineKind kind = OutlineKind::Plain;
    std::vector<OutlineCell> cells;
    std::vector<Outline> children;
};

class OutlineModel : public QAbstractItemModel {
    Q_OBJECT

public:
    enum Role { KeyRole = Qt::UserRole, KindRole, EmphasisRole };

    explicit OutlineModel(QObject* parent = nullptr);
    ~OutlineModel() override;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    static OutlineKind kindOf(const QModelIndex& index);
    /// Among the children of `parent`; invalid if none has that key.
    QModelIndex child(const QString& key, const QModelIndex& parent = {}) const;

protected:
    /// Other headings reset the model.
    void setOutline(const QStringList& headings, const std::vector<Outline>& rows);

private:
    struct Node;

    Node& nodeAt(const QModelIndex& index) const;
    void merge(const QModelIndex& parent, const std::vector<Outline>& rows);

    std::unique_ptr<Node> m_root;
    QStringList m_headings;
};

} // namespace ks
