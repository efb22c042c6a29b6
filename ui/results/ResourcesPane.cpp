#include "ui/results/ResourcesPane.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "model/QtText.h"
#include "ui/charts/Chart.h"
#include "ui/results/ArchitectureBox.h"

#include <QBoxLayout>
#include <QComboBox>

namespace ks {
namespace {

ChartData occupancyChart(const Kernel& kernel)
{
    ChartData chart{ResourcesPane::tr("Occupancy against block size").toStdString(),
                    {ResourcesPane::tr("Threads in a block").toStdString(), ChartAxis::Unit::Count},
                    {ResourcesPane::tr("Occupancy").toStdString(), ChartAxis::Unit::Percent, false, 0, 105},
                    {{"", ChartSeries::Style::Guide}}};
    for (const OccupancyPoint& point : kernel.occupancy) {
        const std::string name = ResourcesPane::tr("Limited by %1").arg(qt(point.limit)).toStdString();
        auto series = std::ranges::find(chart.series, name, &ChartSeries::name);
        if (series == chart.series.end())
            series = chart.series.insert(series, {name, ChartSeries::Style::Points});
        series->points.push_back({static_cast<double>(point.groupSize), 100 * point.occupancy, 0, 0, name});
        chart.series.front().points.push_back(series->points.back());
    }
    return chart;
}

} // namespace

ResourcesPane::ResourcesPane(Workspace& workspace) : Pane(workspace, Icon::Cpu)
{
    connect(&workspace.inspector, &Inspector::changed, this, &ResourcesPane::invalidate);
}

QWidget* ResourcesPane::createContent()
{
    m_kernel = newChoice(tr("Kernel"));
    m_facts = newFactsLabel();
    m_facts->setObjectName("resources");
    m_chart = new Chart;
    m_chart->setAdvice(
        tr("Occupancy against block size is charted for CUDA, and for the architectures in the list above."));
    auto* content = new QWidget;
    newColumn(content,
              {newRow({m_kernel, newArchitectureBox(m_workspace), nullptr}), m_facts, newRule(), m_chart})
        ->setStretchFactor(m_chart, 1);
    return content;
}

QString ResourcesPane::advice() const
{
    return m_workspace.inspector.inspection().kernels.empty()
               ? tr("Once a kernel compiles, its registers, memory and occupancy appear here.")
               : QString();
}

void ResourcesPane::refresh()
{
    const Inspection& inspection = m_workspace.inspector.forArchitecture();
    if (inspection.kernels.empty()) {
        showFacts(m_facts, {{m_workspace.inspector.architecture(),
                             inspection.error ? inspection.error->message : tr("compiling…").toStdString()}});
        return m_chart->setData({});
    }
    QStringList names;
    for (const Kernel& kernel : inspection.kernels)
        names << qt(kernel.name);
    setItems(m_kernel, names);
    const Kernel& kernel = inspection.kernels[static_cast<std::size_t>(m_kernel->currentIndex())];
    const KernelResources& used = kernel.resources;
    std::vector<std::pair<std::string, std::string>> facts;
    const auto add = [&](const QString& name, const std::optional<std::uint64_t>& amount,
                         std::string (*text)(std::uint64_t)) {
        facts.emplace_back(name.toStdString(),
                           amount ? text(*amount) : tr("not reported by this driver").toStdString());
    };
    add(tr("Registers for each work-item"), used.registers, groupedText);
    add(tr("Shared (OpenCL: local) memory"), used.sharedBytes, sizeText);
    add(tr("Local (OpenCL: private) memory"), used.privateBytes, sizeText);
    add(tr("Spills"), used.spillBytes, sizeText);
    if (used.maxGroupSize > 0)
        facts.emplace_back(tr("Group size").toStdString(), used.requiredGroup.empty()
                                                               ? tr("up to %1, best a multiple of %2")
                                                                     .arg(used.maxGroupSize)
                                                                     .arg(used.groupMultiple)
                                                                     .toStdString()
                                                               : join(used.requiredGroup, " × "));
    const std::optional<Target> target = m_workspace.devices.compiler();
    facts.emplace_back(tr("Architecture").toStdString(), inspection.architecture.empty() && target
                                                             ? target->device.name
                                                             : inspection.architecture);
    facts.emplace_back(tr("Compiler").toStdString(), inspection.compiler);
    showFacts(m_facts, facts);
    m_chart->setData(occupancyChart(kernel));
}

} // namespace ks
