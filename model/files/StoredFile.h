// Keeps a struct that has KS_FIELDS in a JSON file of the user's data folder.
#pragma once

#include "engine/client/files/Files.h"
#include "engine/common/base/Codec.h"
#include "engine/common/base/Error.h"

#include <filesystem>

namespace ks {

/// Creates the folder if need be.
template <class T>
void storeFile(const std::string& path, const T& value)
{
    Json document = newDocument();
    document["content"] = encode(value);
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
    writeFile(path, jsonText(document, -1));
}

/// Nothing if the file is missing, damaged or of a newer format; such a file is left alone.
template <class T>
std::optional<T> loadFile(const std::string& path)
{
    try {
        const Json document = parseJson(readFile(path, 1 << 30), path);
        if (!document.is_object() || document.value("format", Json()) != 1 || !document.contains("content"))
            return std::nullopt;
        T value{};
        decode(document["content"], {}, value);
        return value;
    } catch (const Failure&) {
        return std::nullopt;
    }
}

} // namespace ks
