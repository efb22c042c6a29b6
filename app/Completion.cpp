#include "app/ShellSupport.h"
#include "engine/common/base/Text.h"

namespace ks {
namespace {

constexpr std::string_view deviceClasses = "all cuda opencl gpu cpu";

bool isFlag(const Option& option)
{
    return option.names.starts_with('-');
}

bool takesPath(const Option& option)
{
    return contains(option.valueName, "FILE") || option.valueName == "REPORT" || option.valueName == "DIR";
}

std::vector<Option> optionsOf(const CommandEntry& entry, const std::vector<Option>& common)
{
    std::vector<Option> options = entry.command->options();
    options.insert(options.end(), common.begin(), common.end());
    return options;
}

/// `flags` are all that may come next; after those of `plain` comes a value that is no path.
std::string bashCase(const std::string& pattern, const std::vector<Option>& options)
{
    std::string flags = "--help", selectors, plain;
    for (const Option& option : options) {
        const std::string names = isFlag(option) ? ' ' + replaced(option.names, ",", " ") : "";
        flags += names;
        if (!option.valueName.empty() && !takesPath(option))
            (option.valueName == "SEL" ? selectors : plain) += names;
    }
    return concat("    ", pattern, ") flags='", flags, "' selectors='", selectors, " ' plain='", plain,
                  " ' ;;\n");
}

/// For the inside of single quotes, where _arguments gives brackets and colons a meaning.
std::string zshText(std::string text)
{
    for (const char* special : {"\\", "[", "]", ":"})
        text = replaced(text, special, concat('\\', special));
    return replaced(text, "'", "'\\''");
}

std::string zshCase(const std::string& pattern, const std::vector<Option>& options)
{
    std::string text = concat(pattern, ") _arguments '--help[Print the flags]'");
    for (const Option& option : options) {
        const bool repeats = std::holds_alternative<std::vector<std::string>*>(option.target);
        const std::string action = takesPath(option)           ? "_files"
                                   : option.valueName == "SEL" ? concat('(', deviceClasses, ')')
                                                               : " ";
        for (const std::string& name : isFlag(option) ? split(option.names, ',') : std::vector<std::string>())
            text += concat(
                " \\\n    '", repeats ? "*" : "", name, '[', zshText(option.help), ']',
                option.valueName.empty() ? "" : concat(':', zshText(option.valueName), ':', action), '\'');
    }
    return text + " \\\n    '*:file:_files' ;;\n";
}

} // namespace

std::string bashCompletion(const std::vector<Option>& common)
{
    std::string cases, names;
    for (const CommandEntry& entry : commands()) {
        cases += bashCase(entry.name, optionsOf(entry, common));
        names += entry.name + ' ';
    }
    return concat(R"(# Completion for kernelscope. Where nothing else fits, bash offers files.
_kernelscope() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} flags selectors plain offer=
    case ${COMP_WORDS[1]} in
)",
                  cases, bashCase("*", common), R"(    esac
    if [[ $selectors == *" $before "* ]]; then
        offer=')",
                  deviceClasses, R"('
    elif [[ $plain == *" $before "* ]]; then
        compopt +o default 2>/dev/null
    elif [[ $word == -* ]]; then
        offer=$flags
    elif ((COMP_CWORD == 1)); then
        offer=')",
                  names, R"('
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word")
}
complete -o default -F _kernelscope kernelscope
)");
}

std::string zshCompletion(const std::vector<Option>& common)
{
    std::string cases, names;
    for (const CommandEntry& entry : commands()) {
        cases += zshCase(entry.name, optionsOf(entry, common));
        names += concat("    '", entry.name, ':', zshText(entry.summary), "'\n");
    }
    return concat("#compdef kernelscope\nlocal -a summaries=(\n", names, R"()
if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command summaries
    _files
    return
fi
case $words[2] in
)",
                  cases, zshCase("*", common), "esac\n");
}

} // namespace ks
