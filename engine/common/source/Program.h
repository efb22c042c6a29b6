// What a compiler is given, and what it gives back.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/base/Bytes.h"
#include "engine/common/source/Kernel.h"

namespace ks {

struct Program {
    enum class Form {
        Source,
        Precompiled,  ///< The user's own file: SPIR-V, PTX, a cubin or a fatbin.
        DriverBinary, ///< What a compiler or a driver made of a source.
    };

    std::string key; ///< A hash of all the rest.
    Backend backend = defaultBackend;
    Form form = Form::Source;
    Bytes content;
    std::vector<std::string> options;

    // For CUDA source only.
    std::vector<std::string> instances; ///< Templates to instantiate: "mm<16>".
    std::vector<std::string> includes;  ///< Headers that are not the user's.
    bool hasHostCode = false;           ///< Headers that cannot be found get empty stand-ins.
    bool useNvcc = false;
    bool debug = false;       ///< For the sake of its DWARF; it will not run.
    std::string architecture; ///< "sm_90a"

    KS_FIELDS(key, backend, form, content, options, instances, includes, hasHostCode, useNvcc, debug,
              architecture)
};

struct Build {
    bool succeeded = false;
    std::string log;
    std::string compiler;
    /// An OpenCL parameter's type is only a name here, and a CUDA parameter's little more than a size.
    std::vector<Kernel> kernels;
    std::vector<std::string> instanceSymbols; ///< One for each of Program::instances.
    std::vector<std::string> variables;       ///< Symbols of a CUDA module's variables.
    Bytes binary;
    std::string ptx;

    KS_FIELDS(succeeded, log, compiler, kernels, instanceSymbols, variables, binary, ptx)
};

struct GeneratedCode {
    std::string name; ///< "PTX"
    std::string text;

    KS_FIELDS(name, text)
};

} // namespace ks
