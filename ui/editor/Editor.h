// Edits one document. Its undo stack also holds the changes that forms and other programs make.
#pragma once

#include "engine/common/source/Kernel.h"
#include "model/files/Document.h"
#include "ui/editor/CodeView.h"

namespace ks {

class Editor : public CodeView {
    Q_OBJECT
public:
    explicit Editor(Document& document);

    Document& file() const { return m_document; }
    /// Marks those that are in this file.
    void showProblems(const std::vector<Diagnostic>& problems);
    /// Both count from 1.
    void goTo(int line, int column);
    void toggleComment();
    void fitMargin();

    /// Positions count bytes. The view lasts until the next change.
    std::string_view contents() const;
    int caret() const;
    void setCaret(int position);
    /// The document has the text as it stands afterwards.
    Place placeAt(int position) const;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void tellDocument();
    void followDocument(bool continuesGesture);

    Document& m_document;
    bool m_following = false;
    bool m_isAhead = false;  ///< Of the document, which has not been told of an edit.
    bool m_canMerge = false; ///< The last step of undo is the gesture's.
};

} // namespace ks
