#include "engine/common/protocol/ViewMessages.h"
#include "engine/worker/Services.h"

namespace ks {

void serveViews(Server& server, RunStore& runs)
{
    const auto find = [&runs](const BufferAddress& address) {
        return runs.find(address.dataId, address.name);
    };
    server.on<ReadSlice>([find](const ReadSlice& request, Call&) {
        return sliceOf(*find(request.buffer), request.moment, request.first, request.count);
    });
    server.on<SummariseBuffer>([find](const SummariseBuffer& request, Call& call) {
        return summaryOf(*find(request.buffer), request.query, call.stop());
    });
    server.on<DrawBuffer>([find](const DrawBuffer& request, Call& call) {
        return pictureOf(*find(request.buffer), request.query, call.stop());
    });
    server.on<FindMismatch>([find](const FindMismatch& request, Call&) {
        return nextMismatch(*find(request.buffer), request.from, request.backwards);
    });
}

} // namespace ks
