// Something that answers typed requests.
//
// A request is a struct with KS_FIELDS, a `name`, a `Reply` type and, if it streams, an `Event` type:
//
//     struct ListFruit {
//         static constexpr auto name = "list-fruit";
//         using Reply = std::vector<std::string>;
//     };
#pragma once

#include "engine/common/protocol/Message.h"

#include <functional>
#include <stop_token>

namespace ks {

struct CallOptions {
    std::stop_token stop;
    Phase phase;      ///< Until the other side names another. A limit of 0 waits for ever.
    double grace = 0; ///< Seconds that the other side gets to end the call by itself after a stop.
    std::function<void(const Phase&)> onPhase;
    double patience = 10; ///< Seconds for which this machine's worker may give no sign of life.
};

/// Calls block, and run their callbacks on the calling thread. They fail with the other side's error,
/// with Cause::Cancelled after a stop, or with what became of the other side.
class Endpoint {
public:
    using EventHandler = std::function<void(const Message&)>;

    virtual ~Endpoint() = default;
    virtual Message exchange(Message request, const CallOptions& options, const EventHandler& onEvent) = 0;

    template <class Request>
    typename Request::Reply call(const Request& request, const CallOptions& options = {})
    {
        return unpack<typename Request::Reply>(exchange(packRequest(request), options, {}));
    }

    template <class Request>
    typename Request::Reply call(const Request& request, const CallOptions& options,
                                 const std::function<void(typename Request::Event)>& onEvent)
    {
        const auto forward = [&](const Message& event) { onEvent(unpack<typename Request::Event>(event)); };
        return unpack<typename Request::Reply>(exchange(packRequest(request), options, forward));
    }

private:
    template <class Request>
    static Message packRequest(const Request& request)
    {
        Message message = pack(Message::Kind::Request, request);
        message.name = Request::name;
        return message;
    }
};

} // namespace ks
