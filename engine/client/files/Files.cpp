#include "engine/client/files/Files.h"

#include "engine/client/files/TextFormat.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <QFile>
#include <QSaveFile>

#include <filesystem>

namespace ks {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void refuse(const std::string& path, std::string_view action, const std::string& cause)
{
    fail(Cause::Usage, concat("cannot ", action, " the file: ", cause), {path});
}

std::string causeOf(const QFileDevice& file)
{
    const std::string cause = file.errorString().toStdString();
    return lowered(cause.substr(0, 1)) + cause.substr(std::min<std::size_t>(1, cause.size()));
}

} // namespace

std::string readFile(const std::string& path, std::uint64_t limit)
{
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        refuse(path, "read", "it is a folder");
    QFile file{fs::path(path)};
    if (!file.open(QIODevice::ReadOnly | QIODevice::Unbuffered))
        refuse(path, "read", causeOf(file));
    const auto expectWithinLimit = [&](std::uint64_t size) {
        if (size > limit)
            refuse(path, "read", concat("it is larger than the limit of ", sizeText(limit)));
    };
    const auto stated = static_cast<std::size_t>(file.size());
    expectWithinLimit(stated);

    std::string content(stated + 1, '\0');
    for (std::size_t filled = 0;;) {
        if (filled == content.size())
            content.resize(filled + 65536);
        const qint64 got = file.read(content.data() + filled, static_cast<qint64>(content.size() - filled));
        if (got < 0)
            refuse(path, "read", causeOf(file));
        if (got == 0) {
            content.resize(filled);
            return content;
        }
        expectWithinLimit(filled += static_cast<std::size_t>(got));
    }
}

std::string readFileStart(const std::string& path, std::uint64_t bytes)
{
    std::error_code ignored;
    if (fs::is_other(fs::status(path, ignored)))
        return {};
    if (fs::is_directory(path, ignored))
        refuse(path, "read", "it is a folder");
    QFile file{fs::path(path)};
    if (!file.open(QIODevice::ReadOnly))
        refuse(path, "read", causeOf(file));
    return file.read(static_cast<qint64>(bytes)).toStdString();
}

std::string readText(const std::string& path, std::uint64_t limit)
{
    return decodeText(readFile(path, limit)).text;
}

void writeFile(const std::string& path, std::string_view content)
{
    writeFileInParts(path, [content](const PartWriter& write) { write(content); });
}

void writeFileInParts(const std::string& path, const std::function<void(const PartWriter&)>& produce)
{
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        refuse(path, "write", "it is a folder");
    const bool isStream = fs::is_other(fs::status(path, ignored));
    QFile stream{fs::path(path)};
    QSaveFile replacement(stream.fileName());
    QFileDevice& file = isStream ? static_cast<QFileDevice&>(stream) : replacement;
    const auto expect = [&](bool succeeded) {
        if (!succeeded)
            refuse(path, "write", causeOf(file));
    };
    // Qt reports no error for a short write, but it does for the next write.
    expect(file.open(QIODevice::WriteOnly | QIODevice::Unbuffered));
    produce([&](std::string_view part) {
        while (!part.empty()) {
            const qint64 written = file.write(part.data(), std::ssize(part));
            expect(written > 0);
            part.remove_prefix(static_cast<std::size_t>(written));
        }
    });
    expect(file.flush() && (isStream || replacement.commit()));
}

void checkWritable(const std::string& path)
{
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        refuse(path, "write", "it is a folder");
    QSaveFile trial(QFile(fs::path(path)).fileName());
    if (!fs::is_other(fs::status(path, ignored)) && !trial.open(QIODevice::WriteOnly))
        refuse(path, "write", causeOf(trial));
}

std::string absolutePath(const std::string& path, const std::string& folder)
{
    const fs::path joined = fs::path(folder) / path;
    std::error_code ignored;
    return fs::absolute(joined.empty() ? "." : joined, ignored).lexically_normal().string();
}

std::string extensionOf(const std::string& path)
{
    return lowered(fs::path(path).extension().string());
}

} // namespace ks
