// The theme, the editor's font, and the limits of a run. Each change holds at once.
#pragma once

#include "model/Preferences.h"

#include <QDialog>

namespace ks {

class SettingsDialog : public QDialog {
    Q_OBJECT
public:
    SettingsDialog(Preferences& preferences, QWidget* parent);
};

/// Gives the theme the mode and the font that were chosen.
void applyAppearance(const Preferences& preferences);

} // namespace ks
