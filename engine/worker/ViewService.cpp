#include "engine/common/protocol/ViewMessages.h"
#include "engine/worker/Services.h"

namespace ks {

void serveViews(Server& server, RunStore& runs)
{
    const auto find = [&runs](const BufferAddress& address) {
        return runs.find(address.dataId, address.name);
    };
    server.on<ReadSlice>([find](const ReadSlice& request, Call& call) {
        return find(request.buffer)->slice(request.moment, request.first, request.count, call.stop());
    });
    server.on<SummariseBuffer>([find](const SummariseBuffer& request, Call& call) {
        return summaryOf(find(request.buffer)->at(request.query.moment, call.stop()), request.query,
                         call.stop());
    });
    server.on<DrawBuffer>([find](const DrawBuffer& request, Call& call) {
        const bool showsErrors = request.query.style == PictureQuery::Style::Errors;
        return pictureOf(
            find(request.buffer)->at(showsErrors ? Moment::After : request.query.moment, call.stop()),
            request.query, call.stop());
    });
    server.on<FindMismatch>([find](const FindMismatch& request, Call&) {
        return nextMismatch(find(request.buffer)->contents, request.from, request.backwards);
    });
}

} // namespace ks
