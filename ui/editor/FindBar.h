// Finds and replaces text in the current editor.
#pragma once

#include <QWidget>

#include <functional>

class QLineEdit;
class QToolButton;
class QsciScintilla;

namespace ks {

class Label;

class FindBar : public QWidget {
    Q_OBJECT
public:
    /// `editor` may give null.
    explicit FindBar(std::function<QsciScintilla*()> editor);

    void open(bool replacing);
    void findNext(bool backwards);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    bool find(bool backwards, bool fromSelectionStart, bool wrap = true);
    void replaceOne();
    void replaceAll();
    void dismiss();

    std::function<QsciScintilla*()> m_editor;
    QLineEdit* m_wanted;
    QLineEdit* m_replacement;
    QToolButton* m_exactCase;
    QToolButton* m_wholeWords;
    Label* m_outcome;
    QWidget* m_replaceRow;
};

} // namespace ks
