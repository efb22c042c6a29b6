#include "tests/support/Rig.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/common/base/Text.h"

namespace ks::test {

Rig::Rig(Backend backend, const std::string& selector, const std::string& launcher)
    : target(findTargets({engine.machine(launcher)}, {selector, backend}, {}).at(0))
{
}

Draft Rig::draft(const std::string& source, const std::string& toml) const
{
    const std::string path =
        target.device.address.backend() == Backend::Cuda ? "/nowhere/k.cu" : "/nowhere/k.cl";
    return {parseExperiment(concat("source = '", path, "'\n", toml), "/nowhere/k.toml"), {{path, source}}};
}

RunResult Rig::runOnce(const std::string& source, const std::string& toml, double timeout) const
{
    return runExperiment(target, draft(source, toml), {.once = true, .timeout = timeout}, {});
}

Draft example(const std::string& name, const std::vector<std::string>& settings)
{
    Draft draft{loadExperiment(concat(resourceDir(), "/examples/", name, ".toml"))};
    for (const std::string& setting : settings)
        overrideArgument(draft.experiment, setting);
    return draft;
}

std::string messageOf(const RunResult& result)
{
    return result.error ? describe(*result.error) : "";
}

} // namespace ks::test
