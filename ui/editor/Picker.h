// A list over the window that typing narrows: for files, commands and places.
#pragma once

#include <QFrame>
#include <QPointer>

#include <functional>

class QLineEdit;
class QTreeWidget;

namespace ks {

/// It deletes itself after a choice, on Escape, or when the focus leaves.
class Picker : public QFrame {
    Q_OBJECT
public:
    struct Choice {
        QString title, detail;
        std::function<void()> act;
    };
    using Source = std::function<std::vector<Choice>(const QString& typed)>;

    Picker(QWidget* window, const QString& prompt, Source source, const QString& typed = {});

    /// Those whose title and detail have the typed letters in order, the closest first.
    static Source matching(std::vector<Choice> choices);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();
    void finish(bool chooses);

    Source m_source;
    std::vector<Choice> m_choices;
    QLineEdit* m_typed;
    QTreeWidget* m_list;
    QPointer<QWidget> m_formerFocus;
};

} // namespace ks
