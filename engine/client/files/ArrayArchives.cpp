#include "engine/client/files/ArrayArchives.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Json.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/formats/NpyHeader.h"
#include "engine/common/plan/Shape.h"

#include <zip.h>

#include <algorithm>
#include <fstream>
#include <memory>

namespace ks {
namespace {

constexpr std::uint64_t maxTensorHeaderBytes = 100'000'000; // as the format has it

std::size_t chooseArray(const std::vector<std::string>& names, const ArrayAddress& address)
{
    const std::string& wanted = address.array.empty() ? address.buffer : address.array;
    const auto found = std::ranges::find(names, wanted);
    if (found != names.end() || (address.array.empty() && names.size() == 1))
        return found == names.end() ? 0 : static_cast<std::size_t>(found - names.begin());
    if (names.empty())
        fail(Cause::Usage, "the file holds no arrays", {address.path});
    const std::string hint = didYouMean(wanted, names);
    fail(Cause::Usage,
         concat("it has no array '", wanted, "' among ",
                join(std::span(names).first(std::min<std::size_t>(names.size(), 8)), ", "),
                names.size() > 8 ? concat(" and ", names.size() - 8, " more") : "",
                hint.empty() ? concat("; name one after a colon, as in ",
                                      address.path.substr(address.path.rfind('/') + 1), ':', names[0])
                             : hint),
         {address.path});
}

void refuseLargeArray(std::uint64_t bytes, const ArrayAddress& address)
{
    if (bytes > maxDataBytes)
        fail(Cause::Usage, concat("the array is larger than the limit of ", sizeText(maxDataBytes)),
             {address.path});
}

Bytes readNpzArray(const ArrayAddress& address)
{
    const auto damaged = [&](std::string_view why) {
        fail(Cause::Usage, concat("cannot read it as .npz: ", why), {address.path});
    };
    const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
        zip_open(address.path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
    if (!archive)
        damaged("it is no ZIP archive, or it is cut short");
    std::vector<std::string> names;
    for (zip_int64_t k = 0; k < zip_get_num_entries(archive.get(), 0); ++k) {
        const char* entry = zip_get_name(archive.get(), static_cast<zip_uint64_t>(k), 0);
        const std::string_view name = entry ? entry : "";
        names.emplace_back(name.substr(0, name.size() - (name.ends_with(".npy") ? 4 : 0)));
    }
    const std::size_t index = chooseArray(names, address);
    zip_stat_t status;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen_index(archive.get(), index, 0),
                                                                  zip_fclose);
    if (!entry || zip_stat_index(archive.get(), index, 0, &status) != 0)
        damaged(lowered(zip_strerror(archive.get())));
    refuseLargeArray(status.size, address);
    // It grows as it is read, since the stated size may be false; the checksum is tested at the end.
    Bytes content;
    for (zip_int64_t got = 1; got > 0 && content.size() <= status.size;) {
        constexpr std::size_t step = 1 << 20;
        content.resize(content.size() + step);
        if ((got = zip_fread(entry.get(), &content[content.size() - step], step)) < 0)
            damaged(zip_file_strerror(entry.get()));
        content.resize(content.size() - step + static_cast<std::size_t>(got));
    }
    if (content.size() != status.size || !asText(content).starts_with(npyMagic))
        damaged(concat("'", names[index], "' is not a NumPy array"));
    return content;
}

struct Container {
    std::string_view extensions, magic, name, advice;
};
constexpr std::string_view convertAdvice = "save the array as .npy, .npz or .safetensors",
                           unpackAdvice = "unpack it first";
constexpr std::array<Container, 9> containers = {{
    {".pt .pth .ckpt ", "", "a PyTorch file", convertAdvice},
    {".pkl .pickle ", "", "a Python pickle", convertAdvice},
    {".mat ", "MATLAB ", "a MATLAB file", convertAdvice},
    {".h5 .hdf5 .hdf .nc .keras ", "\x89HDF\r\n", "an HDF5 or NetCDF file", convertAdvice},
    {".gguf .onnx .pb .tflite ", "GGUF\x03", "a model file", convertAdvice},
    {".parquet .arrow .feather .xlsx .xls .ods .json .mtx ", "", "a table in a format that cannot be read",
     "save it as .csv or .npy"},
    {".wav .flac .mp3 .mp4 .exr .hdr .dcm .nii .fits .heic .avif ", "",
     "a media file in a format that cannot be read", convertAdvice},
    {".gz .tgz .bz2 .xz .zst .lz4 .7z .tar ", "\x1f\x8b\x08\x08", "a compressed file or an archive",
     unpackAdvice},
    {".zip ", "PK\x03\x04", "a ZIP archive, as PyTorch's files are too",
     "unpack it, or name it .npz if it holds NumPy arrays"},
}};

bool isNamedLike(const std::string& path, const Container& container)
{
    return !extensionOf(path).empty() && contains(container.extensions, extensionOf(path) + ' ');
}

std::optional<Scalar> tensorScalar(const std::string& dtype)
{
    return scalarNamed(dtype.starts_with("F8_") ? lowered(dtype.substr(3)) : lowered(dtype));
}

} // namespace

std::optional<ArrayAddress> arrayAddressOf(const std::string& name)
{
    for (const std::string extension : {".npz", ".safetensors"}) {
        const std::size_t at = lowered(name + ':').find(extension + ':');
        if (const std::size_t end = at + extension.size(); at != std::string::npos)
            return ArrayAddress{name.substr(0, end), name.substr(std::min(end + 1, name.size()))};
    }
    return std::nullopt;
}

Bytes readSafetensor(std::istream& file, const ArrayAddress& address)
{
    const auto expect = [&](bool holds, std::string_view otherwise) {
        if (!holds)
            fail(Cause::Usage, concat("cannot read it as .safetensors: ", otherwise), {address.path});
    };
    const auto size = static_cast<std::uint64_t>(file.seekg(0, std::ios::end).tellg());
    std::uint64_t length = 0;
    file.seekg(0).read(reinterpret_cast<char*>(&length), sizeof length);
    expect(file && length <= std::min(maxTensorHeaderBytes, size - sizeof length),
           "it does not start with the length of a header");
    std::string text(length, '\0');
    file.read(text.data(), std::ssize(text));
    Json header = parseJson(text, address.path);
    expect(header.is_object(), "its header is not an object");
    header.erase("__metadata__");
    std::vector<std::string> names;
    for (const auto& item : header.items())
        names.push_back(item.key());
    const std::string& name = names[chooseArray(names, address)];
    std::string dtype;
    std::vector<std::uint64_t> shape;
    std::array<std::uint64_t, 2> range{};
    try {
        header[name].at("dtype").get_to(dtype);
        header[name].at("shape").get_to(shape);
        header[name].at("data_offsets").get_to(range);
    } catch (const Json::exception&) {
        expect(false, concat("'", name, "' needs a dtype, a shape and two data_offsets"));
    }
    const std::optional<Scalar> scalar = tensorScalar(dtype);
    expect(scalar.has_value(),
           concat("the dtype ", dtype, " of '", name, "' is not a number that a kernel can take"));
    const std::uint64_t bytes = product({product(shape), sizeOf(*scalar)});
    expect(range[0] <= range[1] && range[1] - range[0] == bytes,
           concat("the offsets of '", name, "' do not fit its shape"));
    expect(range[1] <= size - sizeof length - length, "the file is cut short");
    refuseLargeArray(bytes, address);
    Bytes content = toBytes(npyHeaderText(concat('\'', npyCode(*scalar), '\''),
                                          concat('(', join(shape, ", "), shape.size() == 1 ? ",)" : ")")));
    const std::size_t start = content.size();
    content.resize(start + bytes);
    file.seekg(static_cast<std::streamoff>(range[0]), std::ios::cur)
        .read(reinterpret_cast<char*>(content.data() + start), static_cast<std::streamsize>(bytes));
    expect(bool(file), "the file is cut short");
    return content;
}

Bytes readArray(const ArrayAddress& address)
{
    readFileStart(address.path, 1); // for its errors
    if (extensionOf(address.path) == ".npz")
        return readNpzArray(address);
    std::ifstream file(address.path, std::ios::binary);
    return readSafetensor(file, address);
}

bool isOtherContainer(const std::string& path)
{
    return std::ranges::any_of(containers,
                               [&](const Container& container) { return isNamedLike(path, container); });
}

void refuseOtherContainers(const std::string& path, std::string_view start)
{
    const std::string extension = extensionOf(path);
    for (const Container& container : containers) {
        const bool byName = isNamedLike(path, container);
        if (!start.starts_with(npyMagic) &&
            (byName || (!container.magic.empty() && start.starts_with(container.magic))))
            fail(Cause::Usage,
                 concat("this is ", container.name, byName ? concat(" (", extension, ")") : "",
                        ", and not raw values; ", container.advice),
                 {path});
    }
}

} // namespace ks
