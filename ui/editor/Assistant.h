// Shows in an editor what clangd knows: completions, the signature of a call, and what is under the pointer.
#pragma once

#include "model/editor/CodeHelp.h"

class QKeyEvent;
class QTreeWidget;

namespace ks {

class Editor;

/// While clangd does not answer for the file, the editor completes words by itself.
class Assistant : public QObject {
    Q_OBJECT
public:
    /// It becomes the editor's child.
    Assistant(Editor& editor, CodeHelp& help);

    void complete();

signals:
    void definitionWanted();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool takeKey(const QKeyEvent& key);
    void followTyping(const QString& typed);
    void offer(const std::vector<Completion>& completions);
    void accept();
    void dismiss();
    void showSignature();
    void explain(QPoint position);
    int startOfWord() const;

    Editor& m_editor;
    CodeHelp& m_help;
    QTreeWidget* m_list;
    std::uint64_t m_asked = 0; ///< Counts keys and clicks; an answer to an earlier one is dropped.
};

} // namespace ks
