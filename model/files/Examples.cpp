#include "model/files/Examples.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/Configurations.h"
#include "model/QtText.h"

#include <QDir>

#include <algorithm>
#include <map>

namespace ks {
namespace {

std::vector<Example> experimentsIn(const std::string& folder, const QStringList& first)
{
    std::map<std::pair<bool, QString>, Example> found;
    for (const QFileInfo& info :
         QDir(qt(absolutePath(resourceDir() + folder))).entryInfoList({"*.toml"}, QDir::Files)) {
        QFile file(info.filePath());
        if (!file.open(QIODevice::ReadOnly))
            continue;
        const QString description = QString::fromUtf8(file.readLine()).mid(1).trimmed();
        const Backend backend = backendOf(loadExperiment(info.filePath().toStdString()));
        const QString name = info.completeBaseName().remove(qt(factsOf(backend).experimentSuffix));
        Example& example = found[{!first.contains(name),
                                  first.contains(name) ? QString::number(first.indexOf(name)) : name}];
        example.name = name;
        if (factsOf(backend).experimentSuffix.empty() || example.description.isEmpty())
            example.description = description;
        example.paths[backend] = info.filePath().toStdString();
    }
    std::vector<Example> all;
    all.reserve(found.size());
    for (const auto& [order, example] : found)
        all.push_back(example);
    return all;
}

} // namespace

std::vector<Example> examples()
{
    return experimentsIn("/examples", {"saxpy", "mandelbrot"});
}
std::vector<Example> templates()
{
    return experimentsIn("/templates", {"elementwise"});
}

} // namespace ks
