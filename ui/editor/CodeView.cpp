#include "ui/editor/CodeView.h"

#include "ui/theme/Icons.h"
#include "ui/theme/Theme.h"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QStyleHints>
#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexer.h>

namespace ks {

CodeView::CodeView(Language language, const QString& name, Backend backend)
{
    setAccessibleName(name);
    setUtf8(true);
    setEolMode(EolUnix);
    setFrameShape(NoFrame);
    setReadOnly(true);
    setTabWidth(4);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(1);
    setExtraDescent(1);
    setMarginWidth(1, 0);
    setAcceptDrops(false); // dropped files are the window's
    viewport()->setAcceptDrops(false);
    SendScintilla(SCI_SETMARGINLEFT, 0UL, 6L);
    setLexer(newLexer(language, this, backend));
    SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
    for (const int key :
         {Qt::Key_Slash, Qt::Key_T, Qt::Key_L, Qt::Key_Plus, Qt::Key_Minus, Qt::Key_G, Qt::Key_P}) {
        if (QsciCommand* command = standardCommands()->boundTo(key | static_cast<int>(Qt::CTRL)))
            command->setKey(0);
    }
    restyle();
    connect(&theme(), &Theme::changed, this, &CodeView::restyle);
    connect(QGuiApplication::styleHints(), &QStyleHints::cursorFlashTimeChanged, this,
            [this](int time) { SendScintilla(SCI_SETCARETPERIOD, time / 2); });
}

void CodeView::restyle()
{
    const Colours& colours = theme().colours();
    styleLexer(*lexer(), theme().codeFont());
    setMarginsFont(theme().codeFont());
    setMarginsBackgroundColor(colours.surface);
    setMarginsForegroundColor(blend(colours.surface, colours.muted, 0.8));
    setCaretForegroundColor(colours.text);
    setCaretLineBackgroundColor(colours.stripe);
    setSelectionBackgroundColor(colours.selection);
    resetSelectionForegroundColor();
    setMatchedBraceBackgroundColor(colours.selection);
    setMatchedBraceForegroundColor(colours.accent);
    setUnmatchedBraceBackgroundColor(colours.surface);
    setUnmatchedBraceForegroundColor(colours.bad);
    for (const auto& [mark, colour] :
         {std::pair(Linked, colours.accent), {Added, colours.good}, {Removed, colours.bad}}) {
        markerDefine(Background, mark);
        setMarkerBackgroundColor(blend(colours.surface, colour, 0.15), mark);
    }
    markerDefine(icon(Icon::Error, Tone::Bad).pixmap(QSize(13, 13), 1).toImage(), ErrorSign);
    markerDefine(icon(Icon::Warning, Tone::Warning).pixmap(QSize(13, 13), 1).toImage(), WarningSign);
}

/// Tab leaves a view that takes no text.
bool CodeView::event(QEvent* event)
{
    const auto* key = dynamic_cast<QKeyEvent*>(event);
    if (key && event->type() == QEvent::KeyPress && isReadOnly() &&
        (key->key() == Qt::Key_Tab || key->key() == Qt::Key_Backtab)) {
        // NOLINTNEXTLINE(bugprone-parent-virtual-call): Scintilla's own keeps the focus
        return QWidget::focusNextPrevChild(key->key() == Qt::Key_Tab);
    }
    return QsciScintilla::event(event);
}

void CodeView::showText(const QString& text)
{
    if (text == this->text())
        return;
    markerDeleteAll();
    const int top = firstVisibleLine();
    setText(text);
    setScrollWidth(1);
    setFirstVisibleLine(top);
}

void CodeView::showDiff(const QString& diff)
{
    showText(diff);
    markerDeleteAll();
    int number = 0;
    for (const QString& line : diff.split('\n')) {
        if (line.startsWith('+') || line.startsWith('-'))
            markerAdd(number, line.startsWith('+') ? Added : Removed);
        ++number;
    }
}

void CodeView::link(const std::vector<int>& lines)
{
    markerDeleteAll(Linked);
    for (const int line : lines)
        markerAdd(line, Linked);
    if (!lines.empty() && !hasFocus())
        ensureLineVisible(lines.front());
}

} // namespace ks
