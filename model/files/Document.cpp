#include "model/files/Document.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"

#include <optional>

namespace ks {
namespace {

/// Nothing while the file is gone, as it is for a moment when some editors save.
std::optional<Document::State> readIfThere(const std::string& path)
{
    try {
        return Document::read(path);
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace

Document::Document(State state) : m_state(std::move(state)) {}

Document::State Document::read(const std::string& path)
{
    const DecodedText decoded = decodeText(readFile(path, maxDocumentBytes));
    if (decoded.text.find('\0') != std::string::npos)
        fail(Cause::Usage, "this is not a text file", {path});
    return {path, Home::Disk, decoded.text, decoded.text, decoded.format};
}

bool Document::isExperiment() const
{
    return extensionOf(path()) == ".toml";
}

void Document::setText(std::string text)
{
    const bool wasModified = isModified();
    m_state.text = std::move(text);
    if (wasModified != isModified())
        emit stateChanged();
}

void Document::setTyped(std::string text)
{
    if (text == m_state.text)
        return;
    m_baseGesture.clear();
    endGesture();
    setText(std::move(text));
    emit textChanged();
}

void Document::change(std::string text, const std::string& gesture)
{
    if (text == m_state.text)
        return;
    const bool continues = !gesture.empty() && gesture == m_gesture;
    m_gesture = gesture;
    if (gesture != m_baseGesture)
        m_baseGesture.clear();
    setText(std::move(text));
    emit changedOutsideEditor(continues);
    emit textChanged();
}

const std::string& Document::textBefore(const std::string& gesture, std::string current)
{
    if (gesture.empty() || gesture != m_baseGesture)
        m_base = std::move(current);
    m_baseGesture = gesture;
    return m_base;
}

void Document::save()
{
    followDisk();
    if (m_inConflict)
        fail(Cause::Usage,
             "not saved, since another program has changed the file; choose which version to keep", {path()});
    saveAs(path());
}

void Document::saveAs(const std::string& path)
{
    writeFile(path, encodeText(m_state.text, m_state.format));
    m_state = {path, Home::Disk, m_state.text, m_state.text, m_state.format};
    m_inConflict = false;
    endGesture();
    emit stateChanged();
}

void Document::followDisk()
{
    const std::optional<State> disk = home() == Home::Unplaced ? std::nullopt : readIfThere(path());
    const bool lost = !disk && home() == Home::Disk;
    if (std::exchange(m_state.lost, lost) != lost)
        emit stateChanged();
    if (!disk)
        return;
    const bool differs = disk->text != m_state.saved;
    if (differs && (!isModified() || disk->text == m_state.text))
        return settleConflict(Keep::Theirs);
    m_state.format = disk->format;
    if (std::exchange(m_inConflict, differs) != differs)
        emit stateChanged();
}

void Document::settleConflict(Keep keep)
{
    m_inConflict = false;
    if (const std::optional<State> disk = readIfThere(path())) {
        m_state = {path(), Home::Disk, m_state.text, disk->text, disk->format};
        if (keep == Keep::Theirs)
            change(disk->text);
    }
    emit stateChanged();
}

} // namespace ks
