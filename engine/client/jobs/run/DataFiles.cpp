#include "engine/client/jobs/run/DataFiles.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/ImageFile.h"
#include "engine/client/files/TextFormat.h"
#include "engine/client/machines/LargeFile.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/DataFile.h"
#include "engine/common/formats/NpyFile.h"

#include <filesystem>

namespace ks {
namespace {

struct DataFile {
    std::string hash;
    Bytes content;
};

/// A file is read again only when it has changed, so that dragging a value stays quick.
std::shared_ptr<const DataFile> readDataFile(const std::string& path, const Type& element)
{
    static Memo<DataFile> known(64 << 20);
    std::error_code unreadable;
    const std::string stamp =
        concat(path, '\n', element.name, ' ', std::filesystem::file_size(path, unreadable), ' ',
               std::filesystem::last_write_time(path, unreadable).time_since_epoch().count());
    if (auto found = known.find(stamp))
        return found;
    Bytes content =
        isImageFile(path) ? pictureAsNpy(readPicture(path), element) : toBytes(readFile(path, maxDataBytes));
    if (isTableFile(path) && !isNpy(content))
        content = toBytes(decodeText(asText(content)).text);
    const std::uint64_t weight = content.size();
    DataFile file{contentHash(asText(content)), std::move(content)};
    return weight > 64 << 20 ? std::make_shared<const DataFile>(std::move(file))
                             : known.put(stamp, std::move(file), weight);
}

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
        const std::string path = absolutePath(replaced(*name->text(), "\\", "/"), stated.folder);
        std::string& hash = prepared.spec.files[dataFileKey(buffer.name, *name)];
        if (!isImageFile(path) && !isTableFile(path) && isLargeFile(path)) {
            hash = sendLargeFile(compiler.machine(), path, compiler.stop());
        } else {
            const auto file = readDataFile(path, buffer.type);
            prepared.files[hash = file->hash] = {file, &file->content};
        }
    }
}

} // namespace ks
