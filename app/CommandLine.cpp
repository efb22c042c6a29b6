#include "app/CommandLine.h"

#include "app/ShellSupport.h"
#include "engine/client/machines/Launchers.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace ks {
namespace {

/// CLI11 takes "[a,b]" apart and reads numbers by the locale, so values reach us as plain text.
CLI::Option* addValue(CLI::App& app, const Option& option,
                      const std::function<void(const std::string&)>& take)
{
    const auto takeAll = [take](const CLI::results_t& values) {
        std::ranges::for_each(values, take);
        return true;
    };
    return app.add_option(option.names, takeAll, option.help)
        ->type_name(option.valueName)
        ->required(option.required);
}

void addOption(CLI::App& app, const Option& option)
{
    if (bool* const* flag = std::get_if<bool*>(&option.target)) {
        app.add_flag(option.names, **flag, option.help);
    } else if (std::string* const* text = std::get_if<std::string*>(&option.target)) {
        addValue(app, option, [to = *text](const std::string& value) { *to = value; });
    } else if (double* const* number = std::get_if<double*>(&option.target)) {
        addValue(app, option, [to = *number, names = option.names](const std::string& value) {
            const auto parsed = parseDouble(value);
            if (!parsed || !(*parsed > 0))
                fail(Cause::Usage, concat(names, " needs a number above 0, not '", value, "'"));
            *to = *parsed;
        });
    } else {
        auto* list = std::get<std::vector<std::string>*>(option.target);
        CLI::Option* added =
            addValue(app, option, [list](const std::string& value) { list->push_back(value); });
        added->take_all();
        if (!option.names.starts_with('-'))
            added->expected(1, -1)->allow_extra_args();
    }
}

std::vector<Option> commonOptions(CommandLine& line)
{
    static bool json = false; // main() looks for it by itself, since it applies to a usage error too
    return {
        {"--json", &json, "Print one JSON document"},
        {"--device", &line.selector, "all, cuda, opencl, gpu, cpu, 1:0, an index, or part of a name", "SEL"},
        {"--via", &line.launchers, "Reach another machine, as with \"ssh gpu1\"; repeatable", "LAUNCHER"},
        {"--via-file", &line.launcherFiles, "Launchers, one on each line", "FILE"},
        {"--connect-timeout", &line.connectLimit, "Give a machine up if its login or its queue takes longer",
         "SECONDS"}};
}

void addCommonOptions(CLI::App& app, CommandLine& line)
{
    for (const Option& option : commonOptions(line))
        addOption(app, option);
}

std::string generated(const std::string& kind, const std::vector<Option>& common)
{
    if (kind != "man" && kind != "bash" && kind != "zsh")
        fail(Cause::Usage, concat("--generate takes man, bash or zsh, not '", kind, "'"));
    return kind == "man" ? manPage(common) : kind == "bash" ? bashCompletion(common) : zshCompletion(common);
}

void gatherLaunchers(CommandLine& line)
{
    std::ranges::transform(line.launchers, line.launchers.begin(), checkedLauncher);
    for (const std::string& file : line.launcherFiles)
        std::ranges::move(readLaunchers(file), std::back_inserter(line.launchers));
    if (line.launchers.size() > maxMachines)
        fail(Cause::Usage, concat("a fleet may have at most ", maxMachines, " machines"));
}

void refuseMisspeltCommand(const std::string& word)
{
    if (contains(word, ".") || std::filesystem::exists(word))
        return;
    std::vector<std::string> names;
    for (const CommandEntry& entry : commands())
        names.push_back(entry.name);
    fail(Cause::Usage, concat("'", word, "' is neither a command (", join(names, ", "), ") nor a file",
                              didYouMean(word, names)));
}

} // namespace

CommandLine parseCommandLine(int argc, char** argv)
{
    CommandLine line;
    CLI::App app("Shows what OpenCL and CUDA devices can do, and runs kernels with no host code.\n"
                 "With no command, it opens the window.",
                 "kernelscope");
    app.set_version_flag("--version", concat("kernelscope ", productVersion()));
    app.require_subcommand(0, 1);
    std::ranges::sort(commands(), {}, &CommandEntry::order);
    for (const CommandEntry& entry : commands()) {
        CLI::App* sub = app.add_subcommand(entry.name, entry.summary);
        for (const Option& option : entry.command->options())
            addOption(*sub, option);
        addCommonOptions(*sub, line);
        sub->callback([&line, &entry] { line.command = entry.command.get(); });
    }
    addOption(app, {"FILE", &line.files, "Kernels, experiments or saved reports to open"});
    addCommonOptions(app, line);
    std::string generate;
    addOption(app,
              {"--generate", &generate, "Print the man page, or the completion for a shell", "man|bash|zsh"});
    try {
        app.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        line.text = app.help();
    } catch (const CLI::CallForVersion& version) {
        line.text = concat(version.what(), '\n');
    } catch (const CLI::ParseError& error) {
        if (!line.files.empty())
            refuseMisspeltCommand(line.files[0]);
        fail(Cause::Usage, concat(error.what(), "; see --help"));
    }
    if (!generate.empty())
        line.text = generated(generate, commonOptions(line));
    if (!line.files.empty())
        refuseMisspeltCommand(line.files[0]);
    gatherLaunchers(line);
    return line;
}

} // namespace ks
