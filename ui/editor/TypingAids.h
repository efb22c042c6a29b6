// Indents an editor's lines, and closes its brackets, as they are typed.
#pragma once

#include <QObject>

class QKeyEvent;

namespace ks {

class Editor;

class TypingAids : public QObject {
    Q_OBJECT
public:
    /// It becomes the editor's child. Without `indents`, a line only keeps the depth of the one before.
    TypingAids(Editor& editor, bool indents);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool breakLine();
    bool typeBracket(char typed);
    bool eraseBrackets();
    void indent(int position);
    bool isOurs(int position) const;

    Editor& m_editor;
    bool m_indents;
};

} // namespace ks
