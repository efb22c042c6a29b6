// What the user has chosen for the window, kept from one start to the next.
#pragma once

#include "engine/client/jobs/run/Run.h"

#include <QSettings>

namespace ks {

class Preferences : public QObject {
    Q_OBJECT
public:
    enum class Key {
        Theme,
        CodeFont,
        Timeout,
        DriverTimeout,
        Budget,
        PrecisionPercent,
        ColdCache,
        BackToBack,
        RecentFiles,
        Capture,
        Geometry,
        Layout
    };

    Preferences();

    QVariant value(Key key) const;
    void setValue(Key key, const QVariant& value);

    RunOptions runOptions() const;
    void addRecentFile(const QString& path);

signals:
    void changed(ks::Preferences::Key key);

private:
    QSettings m_settings;
};

} // namespace ks
