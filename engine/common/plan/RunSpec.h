// An experiment whose kernels are built and whose arguments are all stated: what a worker needs to run it.
#pragma once

#include "engine/common/plan/Experiment.h"
#include "engine/common/source/Kernel.h"

namespace ks {

struct BuiltKernel {
    std::string program; ///< Its key.
    Kernel kernel;

    KS_FIELDS(program, kernel)
};

/// A __constant__ or __device__ variable of a CUDA program.
struct Variable {
    std::string program, symbol;
    Parameter parameter; ///< An array is a buffer of `count` elements.
    std::uint64_t count = 0;

    KS_FIELDS(program, symbol, parameter, count)
};

struct RunSpec {
    Experiment experiment;
    Configuration config;
    std::vector<BuiltKernel> launches, references; ///< One for each of the experiment's.
    std::vector<Variable> variables;
    /// The hash of each data file's content, by dataFileKey().
    std::map<std::string, std::string> files;

    KS_FIELDS(experiment, config, launches, references, variables, files)
};

/// Two buffers that name one picture may each get it in another form.
inline std::string dataFileKey(const std::string& buffer, const Value& file)
{
    return buffer + '\n' + *file.text();
}

} // namespace ks
