// Draws a chart as SVG for a page, with no display and no script.
#pragma once

#include "engine/client/report/ChartData.h"

namespace ks {

/// Text and lines take the page's colour, so it suits light and dark. Points tell their values on hover.
std::string chartSvg(const ChartData& chart);

} // namespace ks
