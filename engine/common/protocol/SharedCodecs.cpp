#include "engine/common/protocol/SharedCodecs.h"

namespace ks {

#define KS_CODEC(T)                                                                                          \
    template Json encode(const T&, Bytes&);                                                                  \
    template void decode(const Json&, ByteSpan, T&);
KS_SHARED_CODECS(KS_CODEC)
#undef KS_CODEC

} // namespace ks
