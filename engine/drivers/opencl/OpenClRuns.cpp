#include "engine/drivers/Driver.h"

namespace ks {

void serveOpenClRuns(Server&) {}

} // namespace ks
