// Writes the files of captured experiments into one folder, each content once, and over nothing that is
// there.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

#include <map>
#include <set>

namespace ks {

/// The names that it gives are relative to the folder. It fails at the size limit, and on a full disk.
class CaptureFolder {
public:
    CaptureFolder(std::string path, std::uint64_t maxBytes) : m_path(std::move(path)), m_maxBytes(maxBytes) {}
    CaptureFolder(const CaptureFolder&) = delete;
    ~CaptureFolder() { discard(); }

    const std::string& path() const { return m_path; }
    /// A name made from a kernel's, which no file has with that ending.
    std::string freeName(const std::string& kernel, const std::string& ending) const;

    /// As .npy if the type is known and that keeps every byte, and otherwise raw.
    std::string addData(const std::string& name, ByteSpan bytes, const Type& element,
                        const std::vector<std::uint64_t>& shape);
    std::string addFile(const std::string& kernel, const std::string& extension, std::string_view content);
    /// A folder of sources, whose texts go by their paths within it.
    std::string addTree(const std::string& kernel, const std::map<std::string, std::string>& texts);

    /// Writes the experiment, and keeps what was added for it.
    void commit(const std::string& name, const std::string& toml);
    /// Removes what was added since the last commit.
    void discard();

private:
    void write(const std::string& name, std::string_view content);

    std::string m_path;
    std::uint64_t m_maxBytes, m_bytes = 0, m_keptBytes = 0;
    std::map<std::string, std::string> m_names; ///< By the content's hash.
    std::set<std::string> m_added;              ///< Such hashes, since the last commit.
};

} // namespace ks
