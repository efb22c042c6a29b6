#include "engine/client/jobs/run/DataFiles.h"

#include "engine/client/files/ArrayArchives.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/ImageFile.h"
#include "engine/client/machines/LargeFile.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/formats/NpyFile.h"

#include <QDateTime>
#include <QFileInfo>
#include <filesystem>
#include <fstream>

namespace ks {
namespace {

constexpr std::uint64_t largeBytes = 4 * filePartBytes;

/// Data as the worker gets it.
struct DataFile {
    std::string hash;
    std::uint64_t size = 0;
    std::shared_ptr<const Bytes>
        content; ///< Null for large data, which is read again if the worker lacks it.
};

/// Changes whenever the file does: unlike the time of modification, that of its status cannot be set back.
/// Empty for a file that has only just changed, since a second change could fall in the same tick of the
/// clock.
std::string stampOf(const std::string& path)
{
    const QFileInfo file(QFile(std::filesystem::path(path)).fileName());
    const QDateTime changed = file.metadataChangeTime();
    return !file.isFile() || changed.msecsTo(QDateTime::currentDateTimeUtc()) < 2000
               ? ""
               : concat(file.canonicalFilePath().toStdString(), '\n', file.size(), ' ',
                        changed.toMSecsSinceEpoch());
}

class DataSource {
public:
    DataSource(const std::string& name, const std::string& folder, const BufferSpec& buffer)
        : m_array(arrayAddressOf(name)),
          m_path(absolutePath(replaced(m_array ? m_array->path : name, "\\", "/"), folder)),
          m_element(buffer.type)
    {
        if (m_array)
            m_array = {m_path, m_array->array, buffer.name};
    }

    /// A file is read again only when it has changed, so that dragging a value stays quick.
    DataFile identify(const std::stop_token& stop)
    {
        static Memo<DataFile> known(256 << 20);
        const std::string stamp = stampOf(m_path);
        const std::string key = concat(stamp, '\n', extensionOf(m_path), m_element.name, m_element.size, '\n',
                                       m_array ? concat(m_array->array, '\n', m_array->buffer) : "");
        if (const auto found = stamp.empty() ? nullptr : known.find(key))
            return *found;
        DataFile file{{}, open()};
        if (file.size <= largeBytes) {
            file.content = m_content;
            file.hash = contentHash(asText(*m_content));
        }
        for (std::uint64_t offset = 0; !file.content && offset < file.size; offset += filePartBytes) {
            if (stop.stop_requested())
                fail(Cause::Cancelled, "stopped");
            Bytes part(std::min(filePartBytes, file.size - offset));
            read(offset, part);
            file.hash = contentHash(file.hash + contentHash(asText(part)));
        }
        if (!stamp.empty())
            known.put(key, file, file.content ? file.size + 4096 : 4096);
        return file;
    }

    void read(std::uint64_t offset, std::span<std::byte> part)
    {
        if (!m_content && !m_stream.is_open())
            open();
        if (m_content && offset + part.size() <= m_content->size())
            std::ranges::copy(std::span(*m_content).subspan(offset, part.size()), part.begin());
        else if (!m_stream.seekg(static_cast<std::streamoff>(offset))
                      .read(reinterpret_cast<char*>(part.data()), std::ssize(part)))
            fail(Cause::Usage, "cannot read the file: it changed meanwhile", {m_path});
    }

private:
    /// Gives the size. What the worker cannot decode, for want of libraries, is converted here.
    std::uint64_t open()
    {
        const auto hold = [this](Bytes bytes) {
            return (m_content = std::make_shared<const Bytes>(std::move(bytes)))->size();
        };
        if (m_array)
            return hold(readArray(*m_array));
        if (isImageFile(m_path))
            return hold(pictureAsNpy(readPicture(m_path), m_element, m_path));
        const std::string start = readFileStart(m_path, 16);
        refuseOtherContainers(m_path, start);
        if (isTableFile(m_path) && !isNpy(asBytes(start)))
            return hold(toBytes(readText(m_path, maxDataBytes)));
        const auto size = static_cast<std::uint64_t>(QFile(std::filesystem::path(m_path)).size());
        if (size <= largeBytes || size > maxDataBytes)
            return hold(toBytes(readFile(m_path, maxDataBytes)));
        m_stream.open(m_path, std::ios::binary);
        return size;
    }

    std::optional<ArrayAddress> m_array;
    std::string m_path;
    const Type& m_element;
    std::shared_ptr<const Bytes> m_content;
    std::ifstream m_stream;
};

} // namespace

void attachDataFiles(Preparation& prepared, const BufferSpec& buffer, const Experiment& stated,
                     const Compiler& compiler)
{
    for (const std::optional<Value>& name : {buffer.initial.file, buffer.expected.file}) {
        if (!name)
            continue;
        // Guesses depend on what the worker reports, so they must never name a file to read.
        if (!namesDataFile(stated, *name->text()))
            fail(Cause::Driver, concat("the experiment does not name the file '", *name->text(), "'"));
        DataSource source(*name->text(), stated.folder, buffer);
        const DataFile file = source.identify(compiler.stop());
        prepared.spec.files[dataFileKey(buffer.name, *name)] = file.hash;
        if (file.content)
            prepared.files[file.hash] = file.content;
        else
            sendLargeFile(compiler.machine(), file.hash, file.size,
                          std::bind_front(&DataSource::read, &source), compiler.stop());
    }
}

} // namespace ks
