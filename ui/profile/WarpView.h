// Draws the sectors or the banks that one warp reaches.
#pragma once

#include "engine/client/report/ProfileReport.h"

#include <QWidget>

namespace ks {

class WarpView : public QWidget {
    Q_OBJECT
public:
    WarpView();

    void setPicture(WarpPicture picture);
    const WarpPicture& picture() const { return m_picture; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    QRectF cellAt(std::size_t column, std::size_t row) const;

    WarpPicture m_picture;
};

} // namespace ks
