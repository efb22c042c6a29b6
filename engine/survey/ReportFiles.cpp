#include "engine/survey/ReportFiles.h"

#include "engine/Files.h"
#include "engine/core/device/SurveyJson.h"

namespace ks {

std::string readReportText(const std::string& path)
{
    return readText(path, 64 << 20);
}

std::vector<Survey> readReport(const std::string& path)
{
    return parseReport(readReportText(path), path);
}

} // namespace ks
