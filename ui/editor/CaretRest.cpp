#include "ui/editor/CaretRest.h"

#include <QApplication>

namespace ks {

CaretRest::CaretRest(QObject* parent) : QObject(parent), m_flashTime(QApplication::cursorFlashTime())
{
    m_quiet.setSingleShot(true);
    m_quiet.start(blinkingTime);
    connect(&m_quiet, &QTimer::timeout, this, [] { QApplication::setCursorFlashTime(0); });
    QApplication::instance()->installEventFilter(this);
}

CaretRest::~CaretRest()
{
    QApplication::setCursorFlashTime(m_flashTime);
}

bool CaretRest::eventFilter(QObject*, QEvent* event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::KeyPress || type == QEvent::MouseButtonPress || type == QEvent::FocusIn) {
        QApplication::setCursorFlashTime(m_flashTime);
        m_quiet.start();
    }
    return false;
}

} // namespace ks
