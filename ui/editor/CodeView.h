// Shows code in the theme's colours, with some lines marked. It is read-only unless it is an editor.
#pragma once

#include "ui/editor/Lexers.h"

#include <Qsci/qsciscintilla.h>

namespace ks {

class CodeView : public QsciScintilla {
    Q_OBJECT
public:
    enum Mark { Linked, Added, Removed, ErrorSign, WarningSign };

    CodeView(Language language, const QString& name, Backend backend = defaultBackend);

    /// Keeps the place where it was scrolled to.
    void showText(const QString& text);
    /// Of lineDiff().
    void showDiff(const QString& diff);
    /// Marks these lines, counted from 0, and no others; the first is brought into sight.
    void link(const std::vector<int>& lines);

protected:
    void restyle();
    bool event(QEvent* event) override;
};

} // namespace ks
