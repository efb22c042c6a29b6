#include "engine/client/instrument/TraceLog.h"

#include "engine/client/instrument/Profile.h"
#include "engine/common/base/Text.h"

namespace ks::tracelog {
namespace {

constexpr std::string_view recorderCode = R"(
#define KS_WORD(name) ks_.ks_log[KS_##name]
#define ks_is_watched(log, group) ((log)[KS_WatchedGroup] == ~(ks_word)0 || (log)[KS_WatchedGroup] == (group) + 1)
#define KS_IN_GROUP (KS_WORD(Launch) == KS_WORD(WantedLaunch) && ks_.ks_group == KS_WORD(Group))
KS_FUNCTION void ks_next_launch(KS_IN_LOG ks_word* ks_log, KS_IN_LOG const ks_word* ks_settings)
{
    for (int ks_k = 0; ks_k < KS_SettingCount; ++ks_k)
        ks_log[ks_k] = ks_settings[ks_k];
    for (int ks_k = 0; ks_k < KS_BUFFERS; ++ks_k)
        ks_log[KS_BUFFERS_AT + 2 * ks_k + 1] = ks_settings[KS_SettingCount + ks_k];
    ks_log[KS_Launch] += 1;
    if (ks_log[KS_WatchedSpace] == KS_IMAGE)
        ks_log[KS_WatchedAddress] = ks_log[KS_WatchedOffset];
    ks_log[KS_WatchedGroup] = ks_log[KS_WatchedBuffer] || ks_log[KS_WatchedSpace] == KS_IMAGE || ks_log[KS_Guards] ? ~(ks_word)0
                              : ks_log[KS_Launch] == ks_log[KS_WantedLaunch] ? ks_log[KS_Group] + 1 : 0;
}
KS_FUNCTION void ks_note_buffer(KS_IN_LOG ks_word* ks_log, int ks_k, ks_word ks_address)
{
    if (ks_log[KS_Launch] > 1)
        return;
    ks_log[KS_BUFFERS_AT + 2 * ks_k] = ks_address;
    if (ks_log[KS_WatchedBuffer] == ks_k + 1)
        ks_log[KS_WatchedAddress] = ks_address + ks_log[KS_WatchedOffset];
}
KS_FUNCTION void ks_record(ks_item ks_, ks_word ks_probe, ks_word ks_detail, ks_word ks_data)
{
    ks_word ks_head = ks_probe | ks_detail << 16, ks_part = ks_detail & 255, ks_half = KS_WORD(Capacity) / 2;
    if (!KS_IN_GROUP)
        return;
    if (KS_WORD(GroupProbe) == ks_probe + 1 && ks_part < KS_ARRAY_PART) {
        KS_IN_LOG ks_word* ks_cell = ks_.ks_log + KS_RECORDS_AT + ks_.ks_local * KS_CELL_WORDS;
        ks_cell[0] += ks_part == 0;
        if (!KS_WORD(Occurrence) || ks_cell[0] == KS_WORD(Occurrence))
            ks_cell[1] = ks_head, ks_cell[2 + ks_part] = ks_data;
    }
    if (ks_.ks_local != KS_WORD(Item))
        return;
    ks_word ks_n = KS_WORD(Records)++;
    if (ks_n + 1 == KS_WORD(StopAt))
        KS_WORD(Stopped) = 1;
    ks_n = KS_RECORDS_AT + 2 * (ks_n < ks_half ? ks_n : ks_half + (ks_n & (ks_half - 1)));
    if (ks_half)
        ks_.ks_log[ks_n] = ks_head, ks_.ks_log[ks_n + 1] = ks_data;
}
KS_FUNCTION void ks_value(ks_item ks_, ks_word ks_probe, ks_word ks_tag, KS_IN_REGISTERS const unsigned char* ks_bytes, ks_word ks_size)
{
    if (!KS_IN_GROUP)
        return;
    for (ks_word ks_at = 0; ks_at < ks_size && ks_at < KS_MAX_VALUE_BYTES; ks_at += 8) {
        ks_word ks_data = 0;
        for (ks_word ks_k = 0; ks_k < 8 && ks_at + ks_k < ks_size; ++ks_k)
            ks_data |= (ks_word)ks_bytes[ks_at + ks_k] << 8 * ks_k;
        ks_record(ks_, ks_probe, ks_at / 8 | ks_tag << 8 | ks_size << 16, ks_data);
    }
}
KS_FUNCTION void ks_array(ks_item ks_, ks_word ks_probe, ks_word ks_address, ks_word ks_size)
{
    if (KS_WORD(WatchedArray) == ks_probe + 1 && ks_address != KS_ROW_ADDRESS && KS_IN_GROUP)
        KS_WORD(WatchedAddress) = ks_address + KS_WORD(WatchedOffset);
    ks_record(ks_, ks_probe, KS_ARRAY_PART | ks_size << 16, ks_address);
}
#define KS_NOTE_WRITER(at) ks_.ks_log[at] = KS_WORD(Launch), ks_.ks_log[(at) + 1] = ks_.ks_group, \
    ks_.ks_log[(at) + 2] = ks_.ks_local, ks_.ks_log[(at) + 3] = ks_probe, ks_.ks_log[(at) + 4] = 1
KS_FUNCTION bool ks_access(ks_item ks_, ks_word ks_probe, ks_word ks_space, bool ks_stores, ks_word ks_address, ks_word ks_size)
{
    if (!ks_is_watched(ks_.ks_log, ks_.ks_group))
        return false;
    bool ks_wild = ks_space == 0 && KS_WORD(Guards);
    for (int ks_k = 0; ks_wild && ks_k < KS_BUFFERS; ++ks_k) {
        ks_word ks_offset = ks_address - ks_.ks_log[KS_BUFFERS_AT + 2 * ks_k], ks_end = ks_.ks_log[KS_BUFFERS_AT + 2 * ks_k + 1];
        ks_wild = ks_offset >= ks_end || ks_offset + ks_size > ks_end;
    }
    if (ks_wild && KS_INCREMENT(&KS_WORD(WildAccesses)) == 0)
        KS_NOTE_WRITER(KS_WILD_AT);
    if (ks_stores && ks_space == KS_WORD(WatchedSpace) && ks_address < KS_WORD(WatchedAddress) + KS_WORD(WatchedSize) &&
        KS_WORD(WatchedAddress) < ks_address + ks_size && (ks_space != 1 || KS_IN_GROUP) &&
        !*(volatile KS_IN_LOG ks_word*)&KS_WORD(Stopped)) {
        ks_word ks_at = KS_WRITERS_AT + (KS_WORD(Writes) - 1) % KS_MAX_WRITERS * KS_WRITER_WORDS;
        if (ks_.ks_log[ks_at] == KS_WORD(Launch) && ks_.ks_log[ks_at + 1] == ks_.ks_group &&
            ks_.ks_log[ks_at + 2] == ks_.ks_local && ks_.ks_log[ks_at + 4]) {
            ks_.ks_log[ks_at + 3] = ks_probe, ks_.ks_log[ks_at + 4] += 1;
        } else {
            ks_at = KS_WRITERS_AT + KS_INCREMENT(&KS_WORD(Writes)) % KS_MAX_WRITERS * KS_WRITER_WORDS;
            KS_NOTE_WRITER(ks_at);
        }
    }
    ks_record(ks_, ks_probe, KS_ADDRESS_PART | (ks_space + ks_wild * KS_WILD_TAG) << 8 | ks_size << 16, ks_address);
    return ks_wild;
}
KS_FUNCTION void ks_pixel(ks_item ks_, ks_word ks_probe, unsigned ks_x, unsigned ks_y, unsigned ks_z)
{
    ks_access(ks_, ks_probe, KS_IMAGE, true, ks_x | (ks_y | (ks_word)ks_z << KS_COORDINATE_BITS) << KS_COORDINATE_BITS, 1);
}
)";

} // namespace

std::string recorder(std::uint64_t buffers)
{
    std::string text;
    const auto define = [&](const char* name, std::uint64_t value) {
        text += concat("#define KS_", name, ' ', value, '\n');
    };
#define KS_DEFINE(name) define(#name, name);
    KS_TRACE_WORDS(KS_DEFINE)
#undef KS_DEFINE
    for (const auto& [name, value] : {std::pair{"BUFFERS", buffers},
                                      {"BUFFERS_AT", buffersAt},
                                      {"RECORDS_AT", recordsAt(buffers)},
                                      {"WILD_AT", wildAt},
                                      {"SPARE", spareAt},
                                      {"WRITERS_AT", writersAt},
                                      {"WRITER_WORDS", writerWords},
                                      {"MAX_WRITERS", maxWriters},
                                      {"ADDRESS_PART", addressPart},
                                      {"ARRAY_PART", arrayPart},
                                      {"MAX_VALUE_BYTES", maxValueBytes},
                                      {"POINTER_TAG", pointerTag},
                                      {"WILD_TAG", wildTag},
                                      {"IMAGE", static_cast<std::uint64_t>(AddressSpace::Image)},
                                      {"COORDINATE_BITS", coordinateBits},
                                      {"ROW_ADDRESS", rowAddress},
                                      {"CELL_WORDS", cellWords}})
        define(name, value);
    return text.append(recorderCode);
}

} // namespace ks::tracelog
