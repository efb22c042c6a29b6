#include "model/Preferences.h"

#include <QStandardPaths>

namespace ks {
namespace {

std::pair<const char*, QVariant> nameAndDefault(Preferences::Key key)
{
    using Key = Preferences::Key;
    const RunOptions defaults;
    switch (key) {
    case Key::Theme: return {"theme", 0};
    case Key::CodeFont: return {"codeFont", QString()};
    case Key::Timeout: return {"timeout", defaults.timeout};
    case Key::DriverTimeout: return {"driverTimeout", 0.0}; // the engine's default
    case Key::Budget: return {"budget", defaults.budget};
    case Key::PrecisionPercent: return {"precisionPercent", 100 * defaults.precision};
    case Key::ColdCache: return {"coldCache", false};
    case Key::BackToBack: return {"backToBack", false};
    case Key::RecentFiles: return {"recentFiles", QStringList()};
    case Key::Capture: return {"capture", QStringList()}; // the program, and where it starts
    case Key::Geometry: return {"geometry", QByteArray()};
    case Key::Layout: break;
    }
    return {"layout", QVariantList()};
}

} // namespace

Preferences::Preferences()
    : m_settings(QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
                     "/kernelscope/window.ini",
                 QSettings::IniFormat)
{
}

QVariant Preferences::value(Key key) const
{
    const auto [name, fallback] = nameAndDefault(key);
    return m_settings.value(name, fallback);
}

void Preferences::setValue(Key key, const QVariant& value)
{
    m_settings.setValue("format", 1);
    m_settings.setValue(nameAndDefault(key).first, value);
    emit changed(key);
}

RunOptions Preferences::runOptions() const
{
    const auto positive = [this](Key key) {
        return value(key).toDouble() > 0 ? value(key).toDouble() : nameAndDefault(key).second.toDouble();
    };
    RunOptions options;
    options.timeout = positive(Key::Timeout);
    options.budget = positive(Key::Budget);
    options.precision = positive(Key::PrecisionPercent) / 100;
    options.cold = value(Key::ColdCache).toBool();
    options.backToBack = value(Key::BackToBack).toBool();
    return options;
}

void Preferences::addRecentFile(const QString& path)
{
    QStringList files = value(Key::RecentFiles).toStringList();
    files.removeAll(path);
    files.prepend(path);
    setValue(Key::RecentFiles, files.mid(0, 10));
}

} // namespace ks
