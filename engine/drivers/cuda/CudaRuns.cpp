#include "engine/drivers/Driver.h"

namespace ks {

void serveCudaRuns(Server&) {}

} // namespace ks
