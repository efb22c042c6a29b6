// Turns ChartData into QCustomPlot's axes, graphs and legend, in the theme's colours.
#pragma once

#include "engine/client/report/ChartData.h"

class QCustomPlot;

namespace ks {

/// An empty plot, with a row for the title and one for the legend.
QCustomPlot* newPlot();
/// Replaces all that a plot from newPlot() shows. The axes keep their ranges.
void fillPlot(QCustomPlot* plot, const ChartData& data);

} // namespace ks
