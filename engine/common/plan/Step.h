// The commands for a device, with every expression evaluated. Buffers are named by their keys.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/base/Fields.h"
#include "engine/common/values/Scalar.h"

#include <vector>

namespace ks {

struct Sampler {
    enum class Address { None, ClampToEdge, Border, Repeat, Mirror };

    bool linear = false;
    Address address = Address::ClampToEdge;
    bool normalized = false; ///< Coordinates run from 0 to 1.

    KS_FIELDS(linear, address, normalized)
};

struct ImageLayout {
    std::vector<std::uint64_t> extent; ///< Width first.
    Scalar scalar = Scalar::Float;
    std::uint64_t channels = 1;
    bool unitRange = false; ///< Integers are read as floating-point values from 0 (or -1) to 1.

    KS_FIELDS(extent, scalar, channels, unitRange)
};

struct BufferLayout {
    std::string key; ///< Changes with the first contents.
    std::string name;
    std::uint64_t bytes = 0;
    std::string path; ///< Of the shared memory that holds the first contents.
    std::optional<ImageLayout> image;
    std::string source;       ///< In place of a path: the key of what holds them on the device.
    std::byte guardPattern{}; ///< Chosen by the driver's process.

    KS_FIELDS(key, name, bytes, path, image, source)
};

/// A descriptor for the tensor memory accelerator. Sizes are in elements, with the fastest axis first.
struct TensorMap {
    Scalar scalar = Scalar::Float;
    std::vector<std::uint64_t> extent, box;
    std::uint64_t swizzleBytes = 0;

    KS_FIELDS(scalar, extent, box, swizzleBytes)
};

struct ValueArgument {
    struct Pointer {
        std::uint64_t offset = 0;
        std::string buffer;
        std::uint64_t start = 0; ///< As in BufferArgument.

        KS_FIELDS(offset, buffer, start)
    };

    Bytes bytes;
    std::vector<Pointer> pointers; ///< Where the driver writes a buffer's address into the bytes.
    bool indirect = false;         ///< The bytes are put on the device, and the kernel gets their address.
    std::optional<TensorMap> tensorMap; ///< The kernel gets this, for the buffer of the one pointer.

    KS_FIELDS(bytes, pointers, indirect, tensorMap)
};

struct BufferArgument {
    std::string buffer; ///< Empty for a null pointer.
    bool writes = false;
    Sampler sampler;         ///< Of a CUDA texture.
    std::uint64_t start = 0; ///< The byte of the buffer that it points to.

    KS_FIELDS(buffer, writes, sampler, start)
};

struct LocalArgument {
    std::uint64_t bytes = 0;

    KS_FIELDS(bytes)
};

using Argument = std::variant<ValueArgument, BufferArgument, LocalArgument, Sampler>;

/// `global` and `local` have one to three entries; the others as many, or none.
struct LaunchShape {
    std::vector<std::uint64_t> global, local, offset, cluster;

    KS_FIELDS(global, local, offset, cluster)
};

struct Launch {
    std::string program, symbol, name;
    std::size_t slot = 0; ///< Which of the experiment's launches its time counts for.
    LaunchShape shape;
    std::uint64_t sharedBytes = 0;
    bool cooperative = false, cold = false;
    std::vector<Argument> arguments;

    KS_FIELDS(program, symbol, name, slot, shape, sharedBytes, cooperative, cold, arguments)
};

/// Gives a buffer its first contents back.
struct Reset {
    std::string buffer;

    KS_FIELDS(buffer)
};

/// Sets a __constant__ or __device__ variable.
struct Assignment {
    std::string program, symbol;
    ValueArgument value;

    KS_FIELDS(program, symbol, value)
};

using Step = std::variant<Launch, Reset, Assignment>;

/// One execution. A loop names the same few steps many times.
struct Sequence {
    std::vector<Step> steps;
    std::vector<std::size_t> order;
    std::size_t slotCount = 0;
    /// The buffers that it is known to change; if unknown, all that it may write count.
    std::optional<std::vector<std::string>> changes;

    KS_FIELDS(steps, order, slotCount, changes)
};

} // namespace ks
