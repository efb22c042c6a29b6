#include "engine/client/machines/LargeFile.h"

#include "engine/client/machines/Machine.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/protocol/FileRequests.h"

#include <filesystem>
#include <fstream>

namespace ks {
namespace {

constexpr std::uint64_t filePartBytes = 4 << 20;

/// Asking a worker whether it holds a file would cost each run a round trip.
Memo<bool>& heldLargeFiles()
{
    static Memo<bool> memo(1024);
    return memo;
}

} // namespace

bool isLargeFile(const std::string& path)
{
    std::error_code unreadable;
    return std::filesystem::file_size(path, unreadable) > 4 * filePartBytes && !unreadable;
}

std::string sendLargeFile(Machine& machine, const std::string& path, const std::stop_token& stop)
{
    std::error_code unreadable;
    const std::uint64_t size = std::filesystem::file_size(path, unreadable);
    if (!unreadable && size > maxDataBytes)
        fail(Cause::Usage,
             concat("cannot read the file: it is larger than the limit of ", sizeText(maxDataBytes)), {path});
    std::ifstream file(path, std::ios::binary);
    if (!file || unreadable)
        fail(Cause::Usage, "cannot read the file: " + lowered(std::generic_category().message(errno)),
             {path});

    const auto changed = std::filesystem::last_write_time(path, unreadable).time_since_epoch().count();
    PutFilePart part{contentHash(concat(path, '\n', size, ' ', changed)), size};
    if (heldLargeFiles().find(concat(machine.generation(), part.key)))
        return part.key;
    // A worker that is short of room may drop the parts and ask for them again, but not for ever.
    for (std::uint64_t sent = 0; (part.offset = machine.call(part, {stop})) < size;
         sent += part.bytes.size()) {
        if (sent > 3 * size)
            fail(Cause::Driver, "the worker does not keep the file", {path});
        part.bytes.resize(std::min(filePartBytes, size - part.offset));
        file.seekg(static_cast<std::streamoff>(part.offset));
        if (!file.read(reinterpret_cast<char*>(part.bytes.data()), std::ssize(part.bytes)))
            fail(Cause::Usage, "cannot read the file: it changed meanwhile", {path});
    }
    heldLargeFiles().put(concat(machine.generation(), part.key), true);
    return part.key;
}

void forgetLargeFile(const Machine& machine, const std::string& key)
{
    heldLargeFiles().forget(concat(machine.generation(), key));
}

} // namespace ks
