#include "ui/results/Pane.h"

#include "model/QtText.h"
#include "ui/theme/Theme.h"

#include <QComboBox>
#include <QStackedLayout>

namespace ks {

Pane::Pane(Workspace& workspace, Icon picture)
    : m_workspace(workspace), m_stack(new QStackedLayout(this)), m_empty(new EmptyPane(picture, {}))
{
    putOnSurface(this);
    m_stack->addWidget(m_empty);
    connect(&workspace.history, &History::shownChanged, this, &Pane::invalidate);
    connect(&theme(), &Theme::changed, this, &Pane::invalidate);
}

void Pane::invalidate()
{
    if (!isVisible())
        return;
    const QString missing = advice();
    m_empty->setAdvice(missing);
    if (missing.isEmpty() && m_stack->count() == 1)
        m_stack->addWidget(createContent());
    m_stack->setCurrentIndex(missing.isEmpty());
    if (missing.isEmpty())
        refresh();
}

void Pane::showEvent(QShowEvent*)
{
    invalidate();
}

QComboBox* Pane::newChoice(const QString& name, const QStringList& items)
{
    auto* box = new QComboBox;
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->setMinimumWidth(60);
    box->addItems(items);
    connect(box, &QComboBox::activated, this, &Pane::invalidate);
    return box;
}

bool setItems(QComboBox* box, const QStringList& items)
{
    QStringList present;
    for (int k = 0; k < box->count(); ++k)
        present << box->itemText(k);
    if (present == items)
        return false;
    const QString current = box->currentText();
    box->clear();
    box->addItems(items);
    box->setCurrentText(current);
    return true;
}

QLabel* newFactsLabel()
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::RichText);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setContentsMargins(12, 8, 12, 8);
    label->setAlignment(Qt::AlignTop);
    return label;
}

void showFacts(QLabel* label, const std::vector<std::pair<std::string, std::string>>& facts)
{
    QString html = "<table cellspacing='0' cellpadding='2'>";
    for (const auto& [name, value] : facts)
        html += QStringLiteral(
                    "<tr><td style='color:%1;padding-right:14px;white-space:pre'>%2</td><td>%3</td></tr>")
                    .arg(theme().colours().muted.name(), qt(name).toHtmlEscaped(), qt(value).toHtmlEscaped());
    label->setText(html + "</table>");
}

} // namespace ks
