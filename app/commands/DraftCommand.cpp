// kernelscope draft: the experiment that a run would use, with a comment on each guess.
#include "app/commands/KernelCommand.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/draft/Drafting.h"
#include "engine/client/report/ResultJson.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

class DraftCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withKernelOptions(
            {{"-o,--output", &m_path, "Write the experiment to this file", "FILE.toml"}});
    }

    int run(const Invocation& invocation) override
    {
        if (!m_path.empty() && extensionOf(m_path) != ".toml")
            fail(Cause::Usage, "an experiment is written as .toml", {m_path});
        const Draft draft = loadDraft(m_file);
        const std::string path =
            m_path.empty() ? draft.experiment.folder + "/draft.toml" : absolutePath(m_path);
        DraftedExperiment drafted =
            draftExperiment(compilerFor(draft, invocation), draft, path, invocation.stop);
        const Json findings = resultJson(drafted.findings, draft.experiment.folder);
        const std::optional<Error> error = std::exchange(drafted.findings.error, {});
        drafted.findings.guessed = drafted.findings.guessedMacros = {}; // the text shows them
        printNotes(drafted.findings, draft);
        if (error)
            throw Failure(*error);
        if (!m_path.empty())
            writeFile(m_path, drafted.toml);
        if (invocation.json) {
            Json document = newDocument();
            document["experiment"] = drafted.toml;
            document["guessed"] = findings.at("guessed");
            document["unresolved"] = drafted.findings.unresolved;
            printJson(document);
        } else if (m_path.empty()) {
            printText(drafted.toml);
        }
        return 0;
    }

private:
    std::string m_path;
};

const Registration<DraftCommand>
    draftRegistration(65, "draft", "Write the experiment for a kernel, with a comment on each guess");

} // namespace
} // namespace ks
