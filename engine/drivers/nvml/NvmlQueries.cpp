#include "engine/drivers/Driver.h"

namespace ks {

void serveNvml(Server&) {}

} // namespace ks
