// How to run a kernel: an experiment file as it was read, before anything in it is evaluated.
#pragma once

#include "engine/common/values/Value.h"

#include <map>
#include <optional>

namespace ks {

/// A [[launch]] or a [[reference]]. A shape has one to three entries, or none if it is not given.
struct LaunchSpec {
    std::string kernel; ///< Empty if the source has only one; "mm<{BS}>" takes values from the experiment.
    Value::List global, local, grid, block, offset, cluster;
    std::optional<Value> shared, bytes, flops;
    bool cooperative = false;
    bool cold = false;                ///< cache = "cold"
    Value::Table args;                ///< Binds a parameter to another name or value.
    std::vector<std::string> sources; ///< Of a reference; empty for the experiment's own.
    Place place;

    KS_FIELDS(kernel, global, local, grid, block, offset, cluster, shared, bytes, flops, cooperative, cold,
              args, sources, place)
};

struct LoopSpec {
    std::optional<Value> count;
    std::optional<Value> condition; ///< `while`, tested after each pass.
    std::vector<std::string> reset; ///< Buffers that get their first contents back before each pass.
    std::vector<std::vector<std::string>> swap; ///< Pairs of buffers that trade names between passes.
    Place place;

    KS_FIELDS(count, condition, reset, swap, place)
};

struct Experiment {
    std::string path;                 ///< Of the TOML file; empty for a bare kernel.
    std::string folder;               ///< Absolute; the base of every relative path in the experiment.
    std::vector<std::string> sources; ///< Absolute, joined in order.
    std::string options;
    std::vector<std::string> includeDirs; ///< Absolute; from -I on the command line.
    std::string compiler;                 ///< For CUDA: "nvrtc", "nvcc", or empty for the first that works.
    std::string requirement;              ///< `requires`
    std::optional<Value> where;
    Value::Table defines; ///< A list is tunable.
    Value::Table tunables;
    Value::Table sweep;
    Value::Table args; ///< Whether a table is a buffer, a sampler or a struct is for the signature to say.
    Value::List checks;
    std::vector<LaunchSpec> launches; ///< None stands for one with nothing set.
    std::vector<LaunchSpec> references;
    std::optional<LoopSpec> loop;
    /// As written, the entries of [args] that look like a number with limits. `args` has their numbers.
    Value::Table sliders;
    std::string python; ///< Absolute; the script that supplies inputs and expected values, if any.

    KS_FIELDS(path, folder, sources, options, includeDirs, compiler, requirement, where, defines, tunables,
              sweep, args, checks, launches, references, loop, python)
};

/// An experiment, with the text of the files that are open in an editor and may differ from the disk.
struct Draft {
    Experiment experiment;
    std::map<std::string, std::string> openFiles; ///< By absolute path. Such a file need not exist.
};

/// One value for each name of [sweep], [tune] and the lists of [defines].
using Configuration = Value::Table;

} // namespace ks
