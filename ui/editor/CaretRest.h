// Stops the caret blinking while nobody types, so that an idle window wakes for nothing.
#pragma once

#include <QObject>
#include <QTimer>

namespace ks {

class CaretRest : public QObject {
public:
    static constexpr int blinkingTime = 5000; ///< Milliseconds after the last key, click or change of focus.

    explicit CaretRest(QObject* parent);
    ~CaretRest() override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    int m_flashTime;
    QTimer m_quiet;
};

} // namespace ks
