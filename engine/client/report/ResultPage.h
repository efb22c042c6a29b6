// The results of a run or a search as one self-contained HTML page: source, device, method, tables and
// charts.
#pragma once

#include "engine/client/report/HtmlPage.h"
#include "engine/common/plan/RunResult.h"

namespace ks {

std::string resultPage(const std::vector<RunResult>& results,
                       const std::map<std::string, std::string>& sourcesByName,
                       const std::vector<HtmlSection>& more = {});

} // namespace ks
