#include "engine/client/machines/LargeFile.h"

#include "engine/client/machines/Machine.h"
#include "engine/common/base/Memo.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/FileRequests.h"

namespace ks {
namespace {

/// Asking a worker whether it holds a file would cost each run a round trip.
Memo<bool>& heldLargeFiles()
{
    static Memo<bool> memo(1024);
    return memo;
}

} // namespace

void sendLargeFile(Machine& machine, const std::string& key, std::uint64_t size, const PartReader& read,
                   const std::stop_token& stop)
{
    PutFilePart part{key, size};
    if (heldLargeFiles().find(concat(machine.generation(), part.key)))
        return;
    // A worker that is short of room may drop the parts and ask for them again, but not for ever.
    for (std::uint64_t sent = 0; (part.offset = machine.call(part, {stop})) < size;
         sent += part.bytes.size()) {
        if (sent > 3 * size)
            fail(Cause::Driver, "the worker does not keep a data file");
        part.bytes.resize(std::min(filePartBytes, size - part.offset));
        read(part.offset, part.bytes);
    }
    heldLargeFiles().put(concat(machine.generation(), part.key), true);
}

void forgetLargeFile(const Machine& machine, const std::string& key)
{
    heldLargeFiles().forget(concat(machine.generation(), key));
}

} // namespace ks
