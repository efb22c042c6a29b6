#include "engine/worker/Services.h"

namespace ks {

void serveViews(Server&, RunStore&) {}

} // namespace ks
