#include "engine/common/formats/DataFile.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/formats/CsvFile.h"
#include "engine/common/formats/NpyFile.h"

namespace ks {
namespace {

bool hasExtension(const std::string& fileName, std::string_view extension)
{
    return lowered(fileName).ends_with(extension);
}

DataArray decodeRaw(ByteSpan file, const std::string& fileName, const Type& element)
{
    if (file.size() % element.size != 0)
        fail(Cause::Usage,
             concat("its ", counted(file.size(), "byte"), " are not a whole number of '", element.name,
                    "', which has ", element.size),
             {fileName});
    const std::uint64_t count = file.size() / element.size;
    return {{count}, count, {file.begin(), file.end()}};
}

} // namespace

bool isTableFile(const std::string& fileName)
{
    return hasExtension(fileName, ".csv") || hasExtension(fileName, ".tsv") || hasExtension(fileName, ".txt");
}

DataArray decodeData(ByteSpan file, const std::string& fileName, const Type& element, TableFormat table)
{
    if (element.size == 0 || columnsOf(element).empty())
        fail(Cause::Usage, concat("cannot be read as '", element.name, "'; give the buffer a `type`"),
             {fileName});
    DataArray array = isNpy(file) || hasExtension(fileName, ".npy") ? decodeNpy(file, fileName, element)
                      : isTableFile(fileName) ? decodeCsv(file, fileName, element, table)
                                              : decodeRaw(file, fileName, element);
    if (array.count == 0)
        fail(Cause::Usage, "the file holds no values", {fileName});
    return array;
}

Bytes encodeData(BufferView buffer, const std::vector<std::uint64_t>& shape, const std::string& fileName,
                 std::uint64_t first)
{
    const std::vector<std::uint64_t> known = shape.empty() ? std::vector{buffer.count} : shape;
    if (hasExtension(fileName, ".npy"))
        return encodeNpy(buffer, known, first == 0);
    if (hasExtension(fileName, ".csv") || hasExtension(fileName, ".txt"))
        return encodeCsv(buffer, known, ',', first);
    if (hasExtension(fileName, ".tsv"))
        return encodeCsv(buffer, known, '\t', first);
    return {buffer.data, buffer.data + buffer.count * buffer.type->size};
}

} // namespace ks
