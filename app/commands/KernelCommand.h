// What the commands that take a kernel have in common: their flags, their devices and their output.
#pragma once

#include "app/Command.h"
#include "engine/client/jobs/run/Run.h"
#include "engine/client/report/HtmlPage.h"

namespace ks {

class KernelCommand : public Command {
protected:
    /// The flags that shape the experiment, and after them the command's own.
    std::vector<Option> withKernelOptions(const std::vector<Option>& own);
    /// Those too, and the flags of running and of output.
    std::vector<Option> withRunOptions(const std::vector<Option>& own);

    /// With the flags applied.
    Draft loadDraft(const std::string& path) const;
    std::vector<Target> targetsFor(const Draft& draft, const Invocation& invocation) const;
    /// The first of those; or with no device, a compiler that needs none.
    Target compilerFor(const Draft& draft, const Invocation& invocation) const;
    /// Refuses, before anything runs, what could not be written afterwards.
    void checkOutputs(std::size_t results) const;
    /// The same for the buffers of --print and --save, which takes a compile.
    void checkBufferNames(const Target& target, const Draft& draft, const Invocation& invocation) const;

    /// Diagnostics, guesses, warnings and the error, on stderr. What was said once is not repeated.
    void printNotes(const RunResult& result, const Draft& draft);
    /// Serves --print and --save, and gives the result's JSON; without --json, it prints the result too.
    Json present(const RunResult& result, const Target& target, const Draft& draft,
                 const Invocation& invocation);
    /// Writes -o, and prints the document under --json. A command that has not succeeded replaces no file.
    void finish(Json resultsJson, const std::vector<RunResult>& results, const Draft& draft,
                const Invocation& invocation, bool succeeded = true) const;
    bool writesFile() const { return !m_output.empty(); }
    bool savesBuffers() const { return !m_saves.empty(); }
    bool wantsBuffers() const { return !m_prints.empty() || !m_saves.empty(); }

    /// After the flags have been read.
    void readSeed();

    std::string m_file;
    RunOptions m_run;
    std::vector<HtmlSection> m_sections; ///< What the command adds to an HTML page,
    std::string m_appendix;              ///< and to a text file.

private:
    void applyLaunchFlags(Experiment& experiment) const;

    std::string m_seed;
    std::string m_kernel, m_global, m_local, m_grid, m_block, m_output;
    std::vector<std::string> m_settings, m_defines, m_includeDirs, m_prints, m_saves;
    std::vector<std::string> m_said;
};

} // namespace ks
