#include "engine/drivers/Driver.h"

namespace ks {

void serveCudaCompiler(Server&) {}

} // namespace ks
