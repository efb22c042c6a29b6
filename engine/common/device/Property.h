// The tables that describe every property; queries, views, search and exports all read them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ks {

/// In the order in which they are shown.
enum class PropertyGroup {
    Host,
    Libraries,
    Identity,
    TheoreticalPeak,
    Compute,
    Memory,
    Caches,
    Sharing,
    Arithmetic,
    Vectors,
    Atomics,
    Images,
    Surfaces,
    Language,
    Queues,
    Pipes,
    Partitioning,
    Interop,
    Transfer,
    Board,
    Video,
    Extensions,
    Other,
};

/// How a driver's answer is laid out, and so which JSON value it becomes.
enum class PropertyForm {
    Text,  ///< A string.
    Words, ///< A string of names between spaces or semicolons: an array.
    Bool,
    Int,   ///< 32 bits, signed.
    UInt,  ///< 32 bits.
    ULong, ///< 64 bits.
    Size,  ///< The host's size_t.
    Sizes,
    UInts,
    BitField, ///< An array of constants' names.
    Choice,   ///< 32 bits: one constant's name.
    Choices,
    WideChoices,  ///< Like Choices, of 64 bits each.
    NameVersions, ///< An array of {"name", "version"}.
    Uuid,
    Luid,
    PciBus,        ///< "0000:00:06.0"
    AmdTopology,   ///< Likewise.
    QueueFamilies, ///< An array of one line for each family.
    BoolSet,       ///< A struct of booleans: the names of those that are true.
    Special,       ///< Not read by the API's general query.
};

enum class PropertyUnit {
    Plain,
    ByteCount,
    KibCount,
    BitCount,
    MHz,
    KHz,
    Nanos,
    Pixels,
    Hex,
    Packed,
    CudaRelease,
    YesNo,
    Milliwatts,
    Celsius,
    Percent,
    ByteRate,
    FlopRate,
};

struct NamedConstant {
    std::uint64_t value;
    std::string_view name;
};

struct Property {
    std::string_view key; ///< The API's own constant, where it has one.
    std::uint32_t id;     ///< That constant's value.
    PropertyForm form;
    /// When OpenCL allows the query: alternatives between '|', each of terms between '&'. A term is a minimum
    /// version ("1.2"), a version not yet reached ("<2.0"), an extension, or "gpu".
    std::string_view needs;
    PropertyGroup group;
    PropertyUnit unit;
    std::string_view label;
    std::string_view meaning;
    std::span<const NamedConstant> constants = {};
};

using PropertyTable = std::span<const Property>;

PropertyTable openClPlatformProperties();
PropertyTable openClDeviceProperties();
PropertyTable cudaProperties(); ///< Of the platform and of its devices.
PropertyTable nvmlProperties();
PropertyTable hostProperties();
PropertyTable derivedProperties();

std::span<const NamedConstant> imageChannelOrders();
std::span<const NamedConstant> imageChannelTypes();

/// The rows of all the tables, by group.
const std::vector<const Property*>& allProperties();
const Property* findProperty(std::string_view key);
std::string_view groupTitle(PropertyGroup group);

/// Whether a property differs from one moment to the next, on the same device.
bool isMomentary(std::string_view key);
/// Whether a property tells one machine or card from all others of its kind.
bool isIdentifying(std::string_view key);

} // namespace ks
