// The steps that one work-item took, with the values that it assigned, loaded and stored.
#pragma once

#include "engine/client/instrument/Probes.h"

#include <array>

namespace ks {

using ItemId = std::array<std::uint64_t, 3>; ///< Global.

struct WorkItem {
    ItemId id{};
    std::size_t launch = 0;
    std::uint64_t iteration = 0;

    bool operator==(const WorkItem&) const = default;
};

/// A buffer, or a private or shared array.
struct TracedArray {
    std::string name;
    Type element;                     ///< Opaque if only the accesses tell it.
    std::vector<std::uint64_t> shape; ///< Of an array with several dimensions.
    AddressSpace space = AddressSpace::Global;
    std::uint64_t address = 0, bytes = 0; ///< No bytes if its size is not known.
    std::size_t source = 0;               ///< A buffer's index, or an array's probe.
};

struct TraceValue {
    std::uint32_t probe = 0, step = 0;
    std::uint32_t dataOffset = 0, size = 0; ///< Its bytes in Trace::data, unless it has no value.
    std::uint64_t record = 0;
    std::int64_t offset = 0; ///< Of an access, in bytes within its array; or a pixel's address.
    std::int32_t array = -1; ///< Negative if it is no access, or one to no known array.
    std::uint8_t tag = 0;    ///< See TraceLog.h.
    bool hasValue = false;   ///< An atomic has none.
    bool isWild = false;     ///< It lay outside all buffers, and was not carried out.
};

struct TraceStep {
    std::uint32_t probe = 0;
    std::uint32_t firstValue = 0;
    std::uint32_t entry = 0;  ///< The first step of its call.
    std::int32_t caller = -1; ///< The step that made that call.
    std::uint32_t depth = 0;
};

struct Writer {
    WorkItem item;
    Place place;
    std::uint64_t writes = 0;
};

struct Trace {
    std::optional<Error> error;
    /// For a question such as who wrote an element. Unless it has one answer, there are no steps.
    std::string answer;
    std::vector<Writer> writers;
    std::vector<std::string> notes;
    bool verified = false; ///< The traced kernel gave the plain one's output.

    WorkItem item;
    std::string kernel;
    std::vector<std::uint64_t> groupShape;
    std::vector<std::string> files;
    std::vector<Probe> probes;
    std::set<FileLine> skipped; ///< Lines that could not be instrumented.
    std::vector<TracedArray> arrays;
    std::vector<TraceStep> steps;
    std::vector<TraceValue> values;
    Bytes data;
    std::optional<std::size_t> gap;   ///< Steps were left out before this one.
    std::optional<std::size_t> focus; ///< The step that answers the question.
    double nanoseconds = 0;           ///< What tracing took, beyond the plain run.

    std::map<FileLine, std::vector<std::uint32_t>> stepsByLine;
    std::vector<std::vector<std::uint32_t>> valuesByProbe;

    FileLine lineOf(std::size_t step) const;
    Place placeOf(std::size_t step) const;
    std::span<const TraceValue> valuesOf(std::size_t step) const;
    const std::string& functionOf(std::size_t step) const;
    /// The probe of the entry of the function that holds that probe.
    std::size_t entryProbeOf(std::size_t probe) const;

    bool isLoad(const TraceValue& value) const;
    std::string nameOf(const TraceValue& value) const;   ///< "sum", "y[21]", "tile[3][4]", "p[2].mass"
    std::int64_t indexOf(const TraceValue& value) const; ///< Of the element, for an access to an array.
    /// Of as much as the record holds; an array of bytes where nothing is known.
    Type typeOf(const TraceValue& value) const;
    const std::byte* bytesOf(const TraceValue& value) const { return data.data() + value.dataOffset; }
    /// The array of that space that holds the address, or for a buffer the nearest one.
    std::optional<std::size_t> arrayAt(std::uint64_t address, AddressSpace space, bool nearest = false) const;
};

std::string describe(const ItemId& id, std::size_t dimensions); ///< "21", "(3, 4)"

} // namespace ks
