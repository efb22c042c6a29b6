// A device's headline facts, as cards that wrap to the width.
#pragma once

#include "engine/client/catalog/Sheet.h"

#include <QWidget>

namespace ks {

class SummaryCards : public QWidget {
    Q_OBJECT

public:
    SummaryCards();

    void setFacts(const std::vector<Highlight>& facts);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();

    QList<QWidget*> m_cards;
};

} // namespace ks
