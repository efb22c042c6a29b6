// Shows the installed manual, so that it needs neither a browser nor a network.
#pragma once

#include <QWidget>

class QTextBrowser;

namespace ks {

class ManualWindow : public QWidget {
    Q_OBJECT
public:
    /// Opens the owner's one manual window at a page such as "docs/tutorial.md".
    static void open(QWidget& owner, const QString& page);

private:
    explicit ManualWindow(QWidget& owner);

    void restyle();

    QTextBrowser* m_text;
};

} // namespace ks
