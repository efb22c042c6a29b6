// The log of a traced run, and the code that writes it on the device, in what OpenCL C and C++ have in
// common.
#pragma once

#include <cstdint>
#include <string>

namespace ks::tracelog {

// clang-format off
#define KS_TRACE_WORDS(X) \
    X(WantedLaunch) /* the launches are numbered from 1, through all passes */ \
    X(Group) X(Item) /* the work-item, by linear ids */ \
    X(Capacity) /* records: a power of two, or 0 for none */ \
    X(GroupProbe) X(Occurrence) /* 1 + the probe whose value each of the group notes, at that execution or the last */ \
    X(WatchedBuffer) X(WatchedArray) /* 1 + a buffer's index or an array's probe, whose writers are noted */ \
    X(WatchedSpace) X(WatchedOffset) X(WatchedSize) /* an image has no base, and its offset is a pixel */ \
    X(StopAt) /* 1 + the record from which on they are no longer noted */ \
    X(Guards) /* accesses outside all buffers go to the spare words */ \
    X(SettingCount) /* the words above are the settings; each buffer's size follows them there */ \
    X(Launch) X(WatchedGroup) X(Records) X(Stopped) X(WatchedAddress) X(Writes) X(WildAccesses)
// clang-format on

enum Word : std::uint8_t {
#define KS_NAME(name) name,
    KS_TRACE_WORDS(KS_NAME)
#undef KS_NAME
};

/// A writer is a launch, a group, an item, a probe, and how often it wrote in a row. The last are kept.
inline constexpr std::uint64_t writerWords = 5, maxWriters = 256;
inline constexpr std::uint64_t wildAt = 24, spareAt = 32, spareWords = 128, writersAt = spareAt + spareWords;
inline constexpr std::uint64_t buffersAt =
    writersAt + writerWords * maxWriters; ///< Each one's address and size.

/// A record is a head and one word. The head has the probe in 16 bits, then a part and a tag in 8 each, and
/// a size. A value's parts are its words; past its capacity, the second half of the records is a ring.
inline constexpr std::uint64_t addressPart = 255, arrayPart = 254, maxValueBytes = 256;
inline constexpr std::uint64_t pointerTag = 255; ///< A value's other tags are 1 + its Scalar, or 0.
inline constexpr std::uint64_t wildTag = 8;      ///< Is added to an address's tag, which is its AddressSpace.
/// In place of an array's address: the size is that of one of its rows, then of a row's rows, and so on.
inline constexpr std::uint64_t rowAddress = 1;
/// For a value across the group, each work-item has its executions, a head and the words instead.
inline constexpr std::uint64_t cellWords = 2 + maxValueBytes / 8;

/// A pixel's address holds x, y and z in so many bits each.
inline constexpr std::uint64_t coordinateBits = 21;

constexpr std::uint64_t recordsAt(std::uint64_t buffers)
{
    return buffersAt + 2 * buffers;
}

/// Needs ks_word, ks_item, KS_FUNCTION, KS_IN_LOG, KS_IN_REGISTERS and KS_INCREMENT from the back end.
std::string recorder(std::uint64_t buffers);

} // namespace ks::tracelog
