// The queries of an OpenCL device that need a context and a compiler.
#pragma once

#include "engine/common/protocol/Server.h"
#include "engine/common/protocol/SurveyRequests.h"

namespace ks {

/// Image formats, and the work-group multiple of a real kernel.
Device describeOpenClDetails(const DescribeDetails& request, Call& call);
Nothing tryOpenClDevice(const TryDevice& request, Call& call);

} // namespace ks
