// What travels between two processes: a JSON body, and a payload for the bytes that it points to.
#pragma once

#include "engine/common/base/Codec.h"
#include "engine/common/base/Error.h"
#include "engine/common/protocol/Activity.h"

namespace ks {

struct Message {
    /// A request is answered by any number of Phase and Event messages, then by one Reply or Failure.
    enum class Kind : std::uint8_t { Chunk, Request, Cancel, Phase, Event, Reply, Failure };

    Kind kind = Kind::Request;
    std::uint64_t id = 0;
    std::string name; ///< Of a request.
    Json body;
    Bytes payload;
};

/// What the other side is about to do, so that a crash or a hang is blamed on the right thing.
struct Phase {
    std::string name; ///< Completes "while …": "compiling". Empty returns to the call's first phase.
    double limit = 0; ///< Seconds from now; 0 leaves the call's limit as it is.
    Cause blame = Cause::Driver; ///< For a crash. A hang in a Cause::Fault phase is a Cause::Timeout.

    std::string query;                     ///< The property that a driver is being asked for, if any.
    Activity activity = Activity::Waiting; ///< Of a run.
    double share = 0; ///< Of filling or verifying one buffer, once that has taken a while.

    KS_FIELDS(name, limit, blame, query, activity, share)
};

struct Nothing {};

template <class T>
Message pack(Message::Kind kind, const T& value)
{
    Message message{kind};
    message.body = encode(value, message.payload);
    return message;
}

template <class T>
T unpack(const Message& message)
{
    T value{};
    decode(message.body, message.payload, value);
    return value;
}

} // namespace ks
