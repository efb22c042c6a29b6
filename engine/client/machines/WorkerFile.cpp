#include "engine/client/machines/WorkerFile.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/Greeting.h"
#include "engine/common/system/ThisProcess.h"

#include <QCryptographicHash>

#include <filesystem>
#include <map>
#include <mutex>

namespace ks {
namespace {

/// Null if it is missing, or of another build. A fleet's links share one copy while they send it.
std::shared_ptr<const WorkerFile> loadWorker(const std::string& path, bool portable)
{
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const WorkerFile>> loaded;
    const std::scoped_lock lock(mutex);
    if (auto known = loaded[path].lock())
        return known;
    if (std::error_code absent; !std::filesystem::exists(path, absent))
        return nullptr;
    std::string content = readFile(path, 1 << 30);
    if (!contains(content, protocolBuild()))
        return nullptr;
    std::string sum = QCryptographicHash::hash(content, QCryptographicHash::Sha256).toHex().toStdString();
    auto worker =
        std::make_shared<const WorkerFile>(WorkerFile{std::move(content), std::move(sum), portable});
    loaded[path] = worker;
    return worker;
}

} // namespace

std::shared_ptr<const WorkerFile> workerFor(const std::string& system, const std::string& processor)
{
    if (system != "Linux")
        fail(Cause::Driver, concat("the machine runs ", system, ", but the worker needs Linux"));
    // The name comes from the other machine and becomes part of a path, so it is checked.
    if (!isIdentifier(processor))
        fail(Cause::Driver, "the machine does not say what processor it has");
    if (auto worker = loadWorker(portableWorkerPath(processor), true))
        return worker;
    if (processor != ownProcessor())
        fail(Cause::Driver,
             concat(
                 "the machine's processor is ", processor, ", but our worker is built for ", ownProcessor(),
                 "; run installer/portable-worker of this version on such a machine, and copy the result to ",
                 portableWorkerPath(processor)));
    if (auto worker = loadWorker(workerPath(), false))
        return worker;
    fail(Cause::Driver, concat(workerPath(), " is missing, or of another version; start Kernelscope again"));
}

std::string whyUnfit(const WorkerFile& worker, const std::string& said)
{
    const std::string cause =
        concat("our worker does not run there", said.empty() ? "" : concat(" (", said, ")"));
    if (worker.portable)
        return cause + "; it needs glibc 2.28 or later, and a cache folder from which programs may run";
    return concat(cause, "; installer/portable-worker builds one for older systems, as ",
                  portableWorkerPath(ownProcessor()));
}

} // namespace ks
