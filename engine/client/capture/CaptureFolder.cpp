#include "engine/client/capture/CaptureFolder.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/formats/NpyFile.h"
#include "engine/common/formats/NpyHeader.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

/// "reduce_kernel" for "at::native::reduce_kernel<512, …>".
std::string fileStem(const std::string& kernel)
{
    std::string stem = kernel.substr(0, kernel.find('<'));
    stem = stem.substr(stem.rfind(':') + 1, 60);
    std::ranges::replace_if(stem, [](char c) { return !isWordCharacter(c) || c == '$'; }, '_');
    return stem.empty() ? "kernel" : stem;
}

std::optional<Bytes> asNpy(ByteSpan bytes, const Type& element, const std::vector<std::uint64_t>& shape)
{
    if (element.form == Type::Form::Opaque ||
        !std::ranges::all_of(columnsOf(element), isNumPyType, &Column::scalar))
        return std::nullopt;
    Bytes file = encodeNpy({&element, bytes.data(), bytes.size() / element.size}, shape);
    try {
        if (element.form == Type::Form::Scalar || asText(decodeNpy(file, "", element).bytes) == asText(bytes))
            return file;
    } catch (const Failure&) {
        return std::nullopt; // NumPy has no such record
    }
    return std::nullopt;
}

} // namespace

std::string CaptureFolder::freeName(const std::string& kernel, const std::string& ending) const
{
    std::string name = fileStem(kernel) + ending;
    std::error_code unknown;
    for (int number = 2; std::filesystem::exists(concat(m_path, '/', name), unknown); ++number)
        name = concat(fileStem(kernel), '-', number, ending);
    return name;
}

std::string CaptureFolder::addData(const std::string& name, ByteSpan bytes, const Type& element,
                                   const std::vector<std::uint64_t>& shape)
{
    const std::string hash =
        contentHash(concat(contentHash(asText(bytes)), element.name, element.size, ' ', join(shape, " ")));
    if (m_names.contains(hash))
        return m_names[hash];
    const std::optional<Bytes> npy = asNpy(bytes, element, shape);
    std::string file = concat("data/", fileStem(name), '-', hash.substr(0, 12), npy ? ".npy" : ".bin");
    // An earlier capture into this folder may have stored it.
    if (std::error_code absent; !std::filesystem::exists(concat(m_path, '/', file), absent)) {
        write(file, asText(npy ? *npy : bytes));
        m_added.insert(hash);
    }
    return m_names[hash] = file;
}

std::string CaptureFolder::addFile(const std::string& kernel, const std::string& extension,
                                   std::string_view content)
{
    const std::string hash = contentHash(content) + extension;
    if (m_names.contains(hash))
        return m_names[hash];
    const std::string name = freeName(kernel, extension);
    write(name, content);
    m_added.insert(hash);
    return m_names[hash] = name;
}

std::string CaptureFolder::addTree(const std::string& kernel, const std::map<std::string, std::string>& texts)
{
    std::string hash;
    for (const auto& [path, text] : texts)
        hash = contentHash(concat(hash, path, contentHash(text)));
    if (m_names.contains(hash))
        return m_names[hash];
    const std::string name = m_names[hash] = freeName(kernel, "-source");
    m_added.insert(hash);
    for (const auto& [path, text] : texts)
        write(concat(name, '/', path), text);
    return name;
}

void CaptureFolder::commit(const std::string& name, const std::string& toml)
{
    writeFile(concat(m_path, '/', name), toml);
    m_added.clear();
    m_keptBytes = m_bytes;
}

void CaptureFolder::discard()
{
    std::error_code ignored;
    for (const std::string& hash : std::exchange(m_added, {}))
        std::filesystem::remove_all(concat(m_path, '/', m_names.extract(hash).mapped()), ignored);
    std::filesystem::remove(m_path + "/data", ignored); // only if it is empty
    m_bytes = m_keptBytes;
}

void CaptureFolder::write(const std::string& name, std::string_view content)
{
    if (m_bytes + content.size() > m_maxBytes)
        fail(Cause::Usage, concat("the size limit of ", sizeText(m_maxBytes),
                                  " was reached; raise --max-size, or choose kernels with --kernel"));
    const std::filesystem::path path = concat(m_path, '/', name);
    std::error_code reportedByWriting;
    std::filesystem::create_directories(path.parent_path(), reportedByWriting);
    writeFile(path, content);
    m_bytes += content.size();
}

} // namespace ks
