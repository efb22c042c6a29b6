#include "engine/client/jobs/survey/ReportFiles.h"

#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/files/Files.h"

#include <filesystem>

namespace ks {

std::string readReportText(const std::string& path)
{
    return readText(path, 64 << 20);
}

std::vector<Survey> readReport(const std::string& path)
{
    return parseReport(readReportText(path), path);
}

std::vector<Survey> keepPastedReport(const std::string& text, const std::string& path)
{
    parseReport(text, "the clipboard");
    std::filesystem::create_directories(std::filesystem::path(path).parent_path());
    writeFile(path, text);
    return readReport(path);
}

} // namespace ks
