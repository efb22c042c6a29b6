#include "engine/client/jobs/survey/ReportFiles.h"

#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/files/Files.h"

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
