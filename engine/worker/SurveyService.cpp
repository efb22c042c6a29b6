#include "engine/worker/Services.h"

namespace ks {

void serveSurveys(Server&, DriverPool&) {}

} // namespace ks
