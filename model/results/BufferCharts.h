// A buffer's summary in words and as charts.
#pragma once

#include "engine/client/report/ChartData.h"
#include "engine/common/buffers/BufferSummary.h"

#include <QString>

namespace ks {

QString summaryText(const BufferSummary& summary);
/// A line through the values; where there are too many, the band between their least and greatest.
ChartData valuesChart(const std::string& name, const BufferSummary& summary);
ChartData histogramChart(const std::string& name, const BufferSummary& summary);

} // namespace ks
