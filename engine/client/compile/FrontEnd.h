// What the client does differently for each back end.
#pragma once

#include "engine/client/compile/Building.h"
#include "engine/client/compile/CompilerOptions.h"

namespace ks {

class Diagnoser;

struct BuildContext {
    const Experiment& experiment;
    const BuildOrder& order;
    const CompilerOptions& options;
    const Compiler& compiler;
    bool thorough = true; ///< A slow compiler may be tried where the quick one fails.
};

struct FrontEnd {
    /// Compiles the program, and finds the names and types of its kernels' parameters.
    void (*build)(const BuildContext& context, Program program, BuiltProgram& built);
    /// Whether the compiler or a library brings that header, so that the project is not searched for it.
    bool (*isSystemHeader)(const std::string& name);
    /// Whether an include folder is the compiler's own, which the worker finds by itself.
    bool (*isSystemFolder)(const std::string& folder);
    /// For the doctor: adds the findings about one of its platforms.
    void (*diagnosePlatform)(Diagnoser& diagnoser, const Platform& platform);
    /// The command that replaces or disables a platform's driver.
    std::string (*fixForBrokenDriver)(const Diagnoser& diagnoser, const Platform& platform);
    /// Those that it can compile for with no device, given the machine's Survey::host.
    std::vector<std::string> (*architectures)(const Json& host);
};

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    const FrontEnd& frontEnd();                                                                              \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

inline const FrontEnd& frontEndOf(Backend backend)
{
#define KS_ROW(name, space) backends::space::frontEnd,
    constexpr std::array rows = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW
    return rows.at(static_cast<std::size_t>(backend))();
}

} // namespace ks
