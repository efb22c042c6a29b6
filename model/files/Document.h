// One open text file: what is being edited, and what is on the disk.
#pragma once

#include "engine/client/files/TextFormat.h"

#include <QObject>

namespace ks {

inline constexpr std::uint64_t maxDocumentBytes = 16 << 20;

class Document : public QObject {
    Q_OBJECT
public:
    enum class Home {
        Disk,
        Planned,  ///< It has its name, and is not on the disk yet: the experiment of a bare kernel.
        Unplaced, ///< An example or a template: it needs a name before it can be saved.
    };

    /// All that it takes to bring the document back after a crash.
    struct State {
        std::string path;
        Home home = Home::Disk;
        std::string text;
        std::string saved; ///< The text when it was last read or written.
        TextFormat format;
        bool lost = false; ///< Its file was deleted or cannot be read any more, so this is the only copy.

        bool isModified() const { return text != saved || lost; }
        KS_FIELDS(path, home, text, saved, format, lost)
    };

    explicit Document(State state);
    /// Fails if the file cannot be read, or is not text.
    static State read(const std::string& path);

    const State& state() const { return m_state; }
    const std::string& path() const { return m_state.path; }
    const std::string& text() const { return m_state.text; }
    Home home() const { return m_state.home; }
    bool isExperiment() const;
    bool isModified() const { return m_state.isModified(); }
    /// Both this and the file on the disk have changed.
    bool isInConflict() const { return m_inConflict; }

    /// From the editor, which has made the change already.
    void setTyped(std::string text);
    /// From anywhere else; the editor makes it one step of undo. Changes in a row with the same
    /// `gesture`, such as those of one drag, are one step together.
    void change(std::string text, const std::string& gesture = {});
    /// The text that a change of this gesture should start from: as it was before the gesture's last changes,
    /// or `current` for the first. So a field that is emptied and typed again loses nothing on the way.
    const std::string& textBefore(const std::string& gesture, std::string current);
    void endGesture() { m_gesture.clear(); }

    /// Both fail, and leave the file as it was, if it cannot be written; save() also in a conflict.
    void save();
    void saveAs(const std::string& path);
    /// Takes over what another program has written, unless that would lose edits.
    void followDisk();
    enum class Keep { Mine, Theirs };
    void settleConflict(Keep keep);

signals:
    void changedOutsideEditor(bool continuesGesture);
    void textChanged();
    /// Its path, or whether it is modified or in conflict.
    void stateChanged();

private:
    void setText(std::string text);

    State m_state;
    std::string m_gesture;
    std::string m_baseGesture, m_base; ///< Of textBefore().
    bool m_inConflict = false;
};
KS_ENUM(Document::Home, Disk, Planned, Unplaced)

} // namespace ks
