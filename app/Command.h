// What a command of the command line is. Each lives in its own file under commands/.
#pragma once

#include "engine/client/Engine.h"
#include "engine/common/base/Json.h"

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace ks {

struct Option {
    /// "-o,--output" for a flag; a bare word such as "FILE" for a positional argument.
    std::string names;
    /// A vector makes it repeatable.
    std::variant<bool*, double*, std::string*, std::vector<std::string>*> target;
    std::string help;
    std::string valueName; ///< "SECONDS"
    bool required = false;
};

Option driverTimeoutOption(double& seconds);

/// The flags that every command takes, and the engine.
struct Invocation {
    Engine& engine;
    bool json = false;
    std::string selector;
    std::vector<std::shared_ptr<Machine>> machines; ///< One for each --via, or this machine.
    std::stop_token stop;                           ///< Ctrl+C.
};

class Command {
public:
    virtual ~Command() = default;
    virtual std::vector<Option> options() = 0;
    /// Runs as an Engine job and gives the exit code. If it fails it must have printed nothing to stdout:
    /// the error is then printed, as JSON under --json.
    virtual int run(const Invocation& invocation) = 0;
};

struct CommandEntry {
    int order = 0; ///< In the help.
    std::string name;
    std::string summary;
    std::unique_ptr<Command> command;
};

std::vector<CommandEntry>& commands();

/// A constant of this type in a command's file adds the command to the program.
template <class T>
struct Registration {
    Registration(int order, const char* name, const char* summary)
    {
        commands().push_back({order, name, summary, std::make_unique<T>()});
    }
};

/// To stdout. Control characters, as from reports and drivers, are made harmless.
void printText(std::string_view text);
/// What a kernel has printed stays as it is, unless it goes to a terminal.
void printKernelOutput(const std::string& text);
void printJson(const Json& document);
/// A line on stderr: progress or a warning.
void printNote(std::string_view line);

/// `kernelscope [FILE…]`, the only command that needs a display. It runs on the main thread.
int runWindow(char* program, const std::vector<std::string>& files, const std::string& selector,
              const std::vector<std::string>& launchers);

} // namespace ks
