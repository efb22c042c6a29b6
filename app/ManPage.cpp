#include "app/ShellSupport.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

namespace ks {
namespace {

constexpr std::string_view manOpening = R"(.SH NAME
kernelscope \- explore OpenCL and CUDA devices, and run kernels with no host code
.SH SYNOPSIS
.B kernelscope
.RI [ FILE ...]
.br
.B kernelscope
.I COMMAND
.RI [ OPTION ...]
.SH DESCRIPTION
Kernelscope shows what a machine's OpenCL and CUDA devices can do.
It builds, runs, verifies and times a kernel from its source alone, or as a TOML file beside it says.
.PP
With no command it opens the window, on any kernels, experiments or saved reports that are named.
Only the window needs a display.
Results go to standard output, and progress and warnings to standard error.
.SH OPTIONS
Every command takes these, and
.BR \-\-help .
)";

constexpr std::string_view manClosing = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A build error, mismatch, fault or timeout, or an error found by check or doctor.
.TP
.B 2
Wrong usage, a bad file, or a request past a limit.
.TP
.B 3
No device matches the selector or the requirement.
.TP
.B 4
The driver or the link to the machine failed.
.TP
.B 130
Interrupted.
.SH FILES
.TP
.I ~/.local/share/kernelscope
History, unsaved edits and benchmark results.
.TP
.I ~/.config/kernelscope
Settings.
.SH SEE ALSO
The manual is in share/doc/kernelscope, and the examples are in share/kernelscope, under the prefix that holds
bin/kernelscope.
.PP
.B kernelscope\-worker
loads the drivers.
.B kernelscope
starts it by itself.
)";

std::string roff(const std::string& text)
{
    return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "…", "...");
}

std::string manOptions(const std::vector<Option>& options)
{
    std::string text;
    for (const Option& option : options)
        text += concat(".TP\n\\fB", roff(replaced(option.names, ",", ", ")), "\\fR",
                       option.valueName.empty() ? "" : concat(" \\fI", roff(option.valueName), "\\fR"), '\n',
                       roff(option.help), ".\n");
    return text;
}

} // namespace

std::string manPage(const std::vector<Option>& common)
{
    std::string page = concat(".TH KERNELSCOPE 1 \"\" \"Kernelscope ", productVersion(), "\"\n", manOpening,
                              manOptions(common), ".SH COMMANDS\n");
    for (const CommandEntry& entry : commands())
        page += concat(".SS ", entry.name, '\n', roff(entry.summary), ".\n",
                       manOptions(entry.command->options()));
    return concat(page, manClosing);
}

} // namespace ks
