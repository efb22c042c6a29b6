#include "ui/explorer/SummaryCards.h"

#include "model/QtText.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>

namespace ks {
namespace {

constexpr int gap = 8, margin = 14;

} // namespace

SummaryCards::SummaryCards()
{
    setAccessibleName(tr("Summary"));
    hide();
}

void SummaryCards::setFacts(const std::vector<Highlight>& facts)
{
    qDeleteAll(std::exchange(m_cards, {}));
    for (const Highlight& fact : facts) {
        auto* label = new Label(qt(fact.label), Tone::Muted, Label::Size::Caption);
        auto* value = new Label(qt(fact.text), Tone::Text, Label::Size::Strong);
        label->setElided(true);
        value->setElided(true);
        value->setObjectName(qt(fact.key));
        QFrame* card = newCard();
        newColumn(card, {label, value}, 0, 2)->setContentsMargins(10, 7, 10, 7);
        card->setParent(this);
        card->show();
        m_cards << card;
    }
    setVisible(!facts.empty());
    arrange();
}

void SummaryCards::resizeEvent(QResizeEvent*)
{
    arrange();
}

void SummaryCards::arrange()
{
    if (m_cards.isEmpty())
        return;
    const int count = static_cast<int>(m_cards.size());
    const int room = width() - 2 * margin + gap;
    const int most = std::max(1, room / (fontMetrics().horizontalAdvance("1024 × 1024 × 1024") + 36));
    const int rows = (count + most - 1) / most;
    const int columns = (count + rows - 1) / rows;
    const int height = m_cards.front()->sizeHint().height();
    for (int k = 0; k < count; ++k)
        m_cards[k]->setGeometry(margin + k % columns * room / columns, k / columns * (height + gap),
                                room / columns - gap, height);
    setFixedHeight(rows * (height + gap) + margin - gap);
}

} // namespace ks
