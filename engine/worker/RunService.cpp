#include "engine/worker/Services.h"

namespace ks {

void serveRuns(Server&, DriverPool&, RunStore&) {}

} // namespace ks
