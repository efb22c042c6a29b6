// Finds and replaces text in the current editor.
#pragma once

#include "model/editor/TextSearch.h"

#include <QWidget>

#include <functional>

class QLineEdit;
class QToolButton;

namespace ks {

class Editor;
class Label;

class FindBar : public QWidget {
    Q_OBJECT
public:
    /// `editor` may give null.
    explicit FindBar(std::function<Editor*()> editor);

    void open(bool replacing);
    void findNext(bool backwards);
    TextQuery query() const;

signals:
    void allFilesWanted();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Selects the match, and marks all the others.
    std::optional<TextMatch> find(bool backwards, bool fromSelectionStart);
    void mark(const std::vector<TextMatch>& matches);
    void replaceOne();
    void replaceAll();
    void dismiss();

    std::function<Editor*()> m_editor;
    QLineEdit* m_wanted;
    QLineEdit* m_replacement;
    QToolButton* m_exactCase;
    QToolButton* m_wholeWords;
    QToolButton* m_pattern;
    Label* m_outcome;
    QWidget* m_replaceRow;
};

} // namespace ks
