// kernelscope export: a program of the user's own that runs, verifies and times the experiment.
#include "app/commands/KernelCommand.h"
#include "engine/client/jobs/export/Export.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

class ExportCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withKernelOptions(
            {{"-o,--output", &m_path, "The program: .py for PyOpenCL or CuPy, .cpp for OpenCL, or .cu", "OUT",
              true}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        m_run.config = problemSizesOf(draft.experiment).at(0);
        ExportedProgram exported =
            exportProgram(compilerFor(draft, invocation), draft, m_run, m_path, invocation.stop);
        const std::optional<Error> error = std::exchange(exported.findings.error, {});
        printNotes(exported.findings, draft);
        if (error)
            throw Failure(*error);
        if (invocation.json) {
            Json document = newDocument();
            document["file"] = m_path;
            document["language"] = exported.format;
            document["function"] = exported.function;
            document["data"] = exported.dataFolder.empty() ? Json() : Json(exported.dataFolder);
            document["verifies"] = exported.verifies;
            document["warnings"] = exported.findings.warnings;
            printJson(document);
        } else {
            printText(concat(
                "wrote ", m_path, " (", exported.format, "), with the function ", exported.function,
                exported.dataFolder.empty() ? "" : concat(", and its test data in ", exported.dataFolder),
                '\n'));
        }
        return 0;
    }

private:
    std::string m_path;
};

const Registration<ExportCommand> exportRegistration(95, "export",
                                                     "Write a program that runs the experiment by itself");

} // namespace
} // namespace ks
