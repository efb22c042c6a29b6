#include "ui/ManualWindow.h"

#include "engine/client/files/Installation.h"
#include "model/QtText.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>
#include <QToolButton>

namespace ks {
namespace {

constexpr int figureWidth = 760;

void styleTables(QTextDocument& document)
{
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame)) {
            QTextTableFormat format = table->format();
            format.setBorderCollapse(true);
            format.setBorder(1);
            format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
            format.setBorderBrush(theme().colours().border);
            format.setCellPadding(5);
            format.setBottomMargin(10);
            table->setFormat(format);
        }
    }
}

void styleBlock(const QTextBlock& block)
{
    QTextBlockFormat format = block.blockFormat();
    if (format.hasProperty(QTextFormat::BlockCodeLanguage)) {
        format.setBackground(theme().colours().window);
    } else if (!QTextCursor(block).currentTable()) {
        format.setTopMargin(format.headingLevel() > 1 ? 20 : 9);
        format.setBottomMargin(9);
    }
    QTextCursor(block).setBlockFormat(format);
}

/// Markdown gives headings no anchors, and pictures their full size.
void styleText(const QTextBlock& block)
{
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
        QTextCharFormat format = range.format;
        if (format.isImageFormat())
            format.setProperty(QTextFormat::ImageWidth, qreal(figureWidth));
        if (format.isAnchor())
            format.setForeground(theme().colours().accent);
        if (format.fontFixedPitch() || block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage))
            format.setFont(theme().codeFont());
        if (block.blockFormat().headingLevel() > 0) {
            format.setAnchor(true);
            format.setAnchorNames({block.text().toLower().replace(' ', '-')});
        }
        QTextCursor cursor(block);
        cursor.setPosition(block.position() + range.start);
        cursor.setPosition(block.position() + range.start + range.length, QTextCursor::KeepAnchor);
        cursor.setCharFormat(format);
    }
}

} // namespace

void ManualWindow::open(QWidget& owner, const QString& page)
{
    auto* window = owner.findChild<ManualWindow*>();
    if (!window)
        window = new ManualWindow(owner);
    window->m_text->setSource(QUrl::fromLocalFile(qt(manualDir()) + '/' + page));
    window->show();
    window->raise();
    window->activateWindow();
}

ManualWindow::ManualWindow(QWidget& owner) : QWidget(&owner, Qt::Window), m_text(new QTextBrowser)
{
    setWindowTitle(tr("Kernelscope Manual"));
    resize(figureWidth + 80, 700);
    m_text->setAccessibleName(tr("Manual"));
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setOpenExternalLinks(true);
    m_text->document()->setDocumentMargin(24);

    auto* back = new QAction(icon(Icon::Left), tr("Back"), this);
    auto* contents = new QAction(icon(Icon::Table), tr("Contents"), this);
    auto* dismiss = new QAction(this);
    back->setShortcut(QKeySequence::Back);
    back->setEnabled(false);
    dismiss->setShortcuts({Qt::Key_Escape, QKeySequence(Qt::CTRL | Qt::Key_W)});
    addActions({back, dismiss});
    newColumn(this, {newRow({newToolButton(back, true), newToolButton(contents, true), nullptr}), newRule(),
                     m_text});
    m_text->setFocus();

    connect(back, &QAction::triggered, m_text, &QTextBrowser::backward);
    connect(contents, &QAction::triggered, this, [this] {
        open(*parentWidget(), "README.md");
        m_text->scrollToAnchor("manual");
    });
    connect(dismiss, &QAction::triggered, this, &QWidget::close);
    connect(m_text, &QTextBrowser::backwardAvailable, back, &QAction::setEnabled);
    connect(m_text, &QTextBrowser::sourceChanged, this, [this](const QUrl& page) {
        restyle();
        m_text->scrollToAnchor(page.fragment());
    });
    connect(&theme(), &Theme::changed, this, &ManualWindow::restyle);
}

void ManualWindow::restyle()
{
    QTextDocument& document = *m_text->document();
    QTextCursor edit(&document);
    edit.beginEditBlock();
    styleTables(document);
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        styleBlock(block);
        styleText(block);
    }
    edit.endEditBlock();
}

} // namespace ks
