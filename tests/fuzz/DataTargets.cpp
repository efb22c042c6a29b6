// Expressions, text encodings and data files.
#include "engine/client/files/ArrayArchives.h"
#include "engine/client/files/TextFormat.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/formats/DataFile.h"
#include "tests/fuzz/Targets.h"

#include <array>
#include <cmath>
#include <sstream>

namespace ks::fuzz {
namespace {

/// What was read can be saved, and reads back as as many elements.
void readData(std::string_view input, const std::string& name)
{
    static const std::vector<Type> types = {scalarType(Scalar::Float), scalarType(Scalar::Int64),
                                            scalarType(Scalar::UInt8), vectorType(Scalar::Half, 3, true),
                                            particleType()};
    for (const Type& type : types) {
        DataArray array;
        if (!accepts([&] { array = decodeData(asBytes(input), name, type); }) || array.count == 0)
            continue;
        require(array.bytes.size() == array.count * type.size, "an array has its elements' bytes");
        const Bytes saved = encodeData({&type, array.bytes.data(), array.count}, array.shape, "saved.npy");
        require(decodeData(saved, "saved.npy", type).count == array.count, "a saved array reads back");
    }
}

} // namespace

void expression(std::string_view input)
{
    accepts([&] {
        const Expression parsed(input);
        parsed.names();
        parsed.buffers(true);
        constexpr std::array<std::int64_t, 5> indices = {0, 1, 2, 3, 7};
        Evaluator together(parsed, sampleScope(), true), alone(parsed, sampleScope(), true);
        const Node& block = together.compute(indices);
        for (std::size_t k = 0; k < indices.size() && !block.isFloatingPoint(); ++k)
            require(alone.at(indices[k]) == block.at(block.uniform ? 0 : k),
                    "a block agrees with single values");
    });
}

void csv(std::string_view input)
{
    const DecodedText decoded = decodeText(input);
    const std::string saved = encodeText(decoded.text, decoded.format);
    if (decoded.format.encoding != TextFormat::Encoding::Utf16Little &&
        decoded.format.encoding != TextFormat::Encoding::Utf16Big &&
        input.find('\r') == std::string_view::npos)
        require(saved == input, "text that was not edited is saved as it was");
    readData(decoded.text, "a.csv");
}

void safetensors(std::string_view input)
{
    std::istringstream file{std::string(input)};
    accepts([&] { readData(asText(readSafetensor(file, {"a.safetensors", "", "x"})), "a.npy"); });
}

void npy(std::string_view input)
{
    readData(input, "a.npy");
}

} // namespace ks::fuzz
