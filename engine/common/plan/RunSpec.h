// An experiment whose kernels are built and whose arguments are all stated: what a worker needs to run it.
#pragma once

#include "engine/common/buffers/Verdict.h"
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

/// What a buffer held after another run, which this one must give too.
struct PeerOutput {
    std::string buffer;
    std::string file; ///< The hash of a .npy file.
    Oracle oracle = Oracle::SecondDevice;

    KS_FIELDS(buffer, file, oracle)
};

struct RunSpec {
    Experiment experiment;
    Configuration config;
    std::vector<BuiltKernel> launches, references; ///< One for each of the experiment's.
    std::vector<Variable> variables;
    /// The hash of each data file's content, by dataFileKey().
    std::map<std::string, std::string> files;
    std::vector<PeerOutput> peerOutputs;
    std::uint64_t seed = 0; ///< Any but 0 gives other random data.
    bool poison = false;    ///< Outputs that state no first contents start with poison, not with zeros.

    KS_FIELDS(experiment, config, launches, references, variables, files, peerOutputs, seed, poison)
};

/// Two buffers that name one picture may each get it in another form.
inline std::string dataFileKey(const std::string& buffer, const Value& file)
{
    return buffer + '\n' + *file.text();
}

} // namespace ks
