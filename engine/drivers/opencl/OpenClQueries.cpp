#include "engine/drivers/Driver.h"

namespace ks {

void serveOpenClQueries(Server&) {}

} // namespace ks
