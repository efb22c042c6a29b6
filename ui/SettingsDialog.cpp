#include "ui/SettingsDialog.h"

#include "ui/theme/Theme.h"

#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFontComboBox>
#include <QFormLayout>

namespace ks {

using Key = Preferences::Key;

SettingsDialog::SettingsDialog(Preferences& preferences, QWidget* parent) : QDialog(parent)
{
    setWindowTitle(tr("Settings"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* form = new QFormLayout(this);
    form->setContentsMargins(18, 18, 18, 14);
    form->setHorizontalSpacing(18);
    const auto addNumber = [form](const QString& name, const QString& unit, double least, double most,
                                  double value) {
        auto* box = new QDoubleSpinBox;
        box->setDecimals(1);
        box->setRange(least, most);
        box->setSuffix(unit);
        box->setValue(value);
        form->addRow(name, box);
        return box;
    };

    auto* mode = new QComboBox;
    mode->addItems({tr("As the system"), tr("Light"), tr("Dark")});
    mode->setCurrentIndex(preferences.value(Key::Theme).toInt());
    form->addRow(tr("&Theme"), mode);
    connect(mode, &QComboBox::activated, this,
            [&preferences](int index) { preferences.setValue(Key::Theme, index); });

    auto* family = new QFontComboBox;
    family->setFontFilters(QFontComboBox::MonospacedFonts);
    family->setCurrentFont(theme().codeFont());
    form->addRow(tr("Editor &font"), family);
    QDoubleSpinBox* size = addNumber(tr("Font &size"), tr(" pt"), 6, 40, theme().codeFont().pointSizeF());
    const auto chooseFont = [&preferences, family, size] {
        QFont font = family->currentFont();
        font.setPointSizeF(size->value());
        preferences.setValue(Key::CodeFont, font.toString());
    };
    connect(family, &QFontComboBox::currentFontChanged, this, chooseFont);
    connect(size, &QDoubleSpinBox::valueChanged, this, chooseFont);

    for (const auto& [key, name, unit] : {std::tuple(Key::Timeout, tr("Time&out of one execution"), tr(" s")),
                                          {Key::Budget, tr("Time for sa&mpling"), tr(" s")},
                                          {Key::PrecisionPercent, tr("Stop sampling &within"), tr(" %")}}) {
        QDoubleSpinBox* box = addNumber(name, unit, 0.1, key == Key::PrecisionPercent ? 50 : 86400,
                                        preferences.value(key).toDouble());
        connect(box, &QDoubleSpinBox::valueChanged, this,
                [&preferences, which = key](double value) { preferences.setValue(which, value); });
    }
    QDoubleSpinBox* patience = addNumber(tr("Timeout of a &driver's answer"), tr(" s"), 0, 86400,
                                         preferences.value(Key::DriverTimeout).toDouble());
    patience->setSpecialValueText(tr("Default"));
    connect(patience, &QDoubleSpinBox::valueChanged, this,
            [&preferences](double seconds) { preferences.setValue(Key::DriverTimeout, seconds); });

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::close);
    form->addRow(buttons);
}

void applyAppearance(const Preferences& preferences)
{
    theme().apply(static_cast<Theme::Mode>(std::clamp(preferences.value(Key::Theme).toInt(), 0, 2)));
    if (QFont font; !preferences.value(Key::CodeFont).toString().isEmpty() &&
                    font.fromString(preferences.value(Key::CodeFont).toString()))
        theme().setCodeFont(font);
}

} // namespace ks
