// kernelscope inspect: a file's kernels, their arguments and resources, and the generated code.
#include "app/commands/KernelCommand.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/ResultText.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

std::string listingText(const Listing& listing, const std::string& folder)
{
    std::string text;
    const Listing::Line* previous = nullptr;
    for (const Listing::Line& line : listing.lines) {
        if (line.line > 0 && (!previous || previous->line != line.line || previous->file != line.file))
            text += concat("\t// ", relativeTo(listing.files.at(static_cast<std::size_t>(line.file)), folder),
                           ':', line.line, '\n');
        text += line.text + '\n';
        previous = &line;
    }
    return text;
}

class InspectCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withKernelOptions(
            {{"--asm", &m_options.listings,
              "Show the generated code, with the source lines that it came from"},
             {"--arch", &m_options.architecture,
              "Compile for this architecture, such as sm_86 or gfx1100; needs no device", "sm_90a"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        const Inspection inspection =
            inspectExperiment(targetFor(draft, invocation), draft, m_options, invocation.stop);
        if (!inspection.built && (inspection.error->cause != Cause::Build || inspection.diagnostics.empty()))
            throw Failure(*inspection.error);
        for (const Diagnostic& diagnostic : inspection.diagnostics)
            printNote(diagnosticText(diagnostic, absolutePath(".")));
        if (invocation.json)
            printJson(jsonOf(inspection, draft.experiment.folder));
        else
            printText(textOf(inspection, draft.experiment.folder));
        return inspection.built ? 0 : 1;
    }

private:
    Target targetFor(const Draft& draft, const Invocation& invocation) const
    {
        const bool needsNoDevice = (factsOf(backendOf(draft.experiment)).has(DriverId::Role::Compiler) ||
                                    !m_options.architecture.empty()) &&
                                   invocation.selector.empty();
        try {
            if (!needsNoDevice || m_options.architecture.empty())
                return targetsFor(draft, invocation).at(0);
        } catch (const Failure& failure) {
            if (!needsNoDevice || failure.error().cause != Cause::NoDevice)
                throw;
        }
        return compileOnlyTarget(invocation.machines.at(0), backendOf(draft.experiment));
    }

    static Json jsonOf(const Inspection& inspection, const std::string& folder)
    {
        Json document = newDocument();
        if (!inspection.built)
            document["error"] = {{"message", replaced(describe(*inspection.error), folder + '/', "")}};
        document["compiler"] = inspection.compiler;
        if (!inspection.architecture.empty())
            document["arch"] = inspection.architecture;
        document["unresolved"] = inspection.unresolved;
        document["files"] = Json::array();
        for (const std::string& path : inspection.files)
            document["files"].push_back(relativeTo(path, folder));
        document["templates"] = Json::array();
        for (const KernelTemplate& found : inspection.templates)
            document["templates"].push_back({{"name", found.name}, {"parameters", found.parameters}});
        document["diagnostics"] = diagnosticsJson(inspection.diagnostics, folder);
        document["kernels"] = Json::array();
        for (const Kernel& kernel : inspection.kernels)
            document["kernels"].push_back(kernelJson(kernel));
        for (const Parameter& constant : inspection.constants)
            document["constants"].push_back(parameterJson(constant));
        for (const Listing& listing : inspection.listings)
            document["code"][listing.name] = listingText(listing, folder);
        return document;
    }

    static std::string textOf(const Inspection& inspection, const std::string& folder)
    {
        std::string text =
            concat("Compiler: ", inspection.compiler, inspection.architecture.empty() ? "" : " for ",
                   inspection.architecture, '\n',
                   inspection.built && inspection.kernels.empty() && inspection.templates.empty()
                       ? "There is no kernel.\n"
                       : "");
        for (const KernelTemplate& found : inspection.templates)
            text += concat("Template: ", found.name, '<', join(found.parameters, ", "), ">\n");
        for (const Kernel& kernel : inspection.kernels)
            text += '\n' + kernelText(kernel);
        text += inspection.constants.empty() ? "" : "\n__constant__\n";
        for (const Parameter& constant : inspection.constants)
            text += parameterText(constant);
        for (const Listing& listing : inspection.listings)
            text += concat("\n// ---- ", listing.name, " ----\n", listingText(listing, folder));
        return text;
    }

    InspectOptions m_options;
};

const Registration<InspectCommand>
    inspectRegistration(60, "inspect",
                        "Show a file's kernels, their arguments and resources, and the generated code");

} // namespace
} // namespace ks
