#include "engine/drivers/Driver.h"

namespace ks {

void serveCudaQueries(Server&) {}

} // namespace ks
