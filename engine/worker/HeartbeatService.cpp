// Shows a remote client that the link is still up.
#include "engine/common/base/Clock.h"
#include "engine/common/protocol/Heartbeat.h"
#include "engine/worker/Services.h"

namespace ks {

void serveHeartbeat(Server& server)
{
    server.on<Ping>([](const Ping&, Call&) { return Nothing(); });
    server.on<Heartbeat>([](const Heartbeat& request, Call& call) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any pause;
        while (!call.stop().stop_requested()) {
            call.enter({"waiting"});
            pause.wait_until(lock, call.stop(), timeIn(std::max(request.interval, 0.05)),
                             [] { return false; });
        }
        return Nothing();
    });
}

} // namespace ks
