// kernelscope: runs one command, or opens the window.
#include "app/CommandLine.h"
#include "app/Machines.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Error.h"
#include "engine/common/system/Interrupts.h"

#include <QCoreApplication>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

namespace {

using namespace ks;

int reportError(const Error& error, bool json)
{
    if (json) {
        Json document = newDocument();
        document["error"] = {{"message", describe(error)}};
        if (!error.place.file.empty())
            document["error"]["file"] = error.place.file;
        if (error.place.line > 0)
            document["error"]["line"] = error.place.line;
        printJson(document);
    }
    printNote("kernelscope: " + describe(error));
    return exitCode(error.cause);
}

/// The command is an Engine job, while this thread waits for its end or for Ctrl+C.
int runCommand(const CommandLine& line, bool json)
{
    holdInterrupts();
    Engine engine;
    int code = 0;
    engine.submit("command", [&](const std::stop_token& stop) {
        try {
            const Invocation invocation{engine, json, line.selector, machinesFor(engine, line), stop};
            code = line.command->run(invocation);
        } catch (const std::exception&) {
            code = reportError(currentError(), json);
        }
        stopAwaitingInterrupts();
    });

    bool interrupted = false;
    while (awaitInterrupt()) {
        if (std::exchange(interrupted, true))
            std::_Exit(exitCode(Cause::Cancelled));
        engine.stop("command");
    }
    engine.wait("command");
    return interrupted ? exitCode(Cause::Cancelled) : code;
}

} // namespace

int main(int argc, char** argv)
{
    // What follows "--" belongs to a program that is captured.
    const bool json = std::count(argv, std::find(argv, argv + argc, std::string_view("--")),
                                 std::string_view("--json")) > 0;
    try {
        // The system's plug-ins may belong to another version of Qt.
        if (std::filesystem::is_directory(bundledPluginDir()))
            QCoreApplication::setLibraryPaths({QString::fromStdString(bundledPluginDir())});
        const CommandLine line = parseCommandLine(argc, argv);
        if (!line.text.empty()) {
            printText(line.text);
            return 0;
        }
        return line.command ? runCommand(line, json)
                            : runWindow(argv[0], line.files, line.selector, line.launchers);
    } catch (const std::exception&) {
        return reportError(currentError(), json);
    }
}
