// What a compiler is given, and what it gives back.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/base/Bytes.h"
#include "engine/common/source/Kernel.h"
#include <map>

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
    Bytes content; ///< A binary; or for a source, code that follows its last file.
    std::vector<std::string> options;

    // For a source only; see SourceFiles.h.
    std::string preamble;                       ///< Macros that options cannot carry.
    std::vector<Bytes> files;                   ///< The code of each, which includes others by their numbers.
    std::vector<std::size_t> sources;           ///< The files that are compiled, in order.
    std::map<std::string, std::size_t> aliases; ///< Other names for files, as `#include MACRO` needs them.

    // For CUDA source only.
    std::vector<std::string> instances; ///< Templates to instantiate: "mm<16>".
    std::vector<std::string> includes;  ///< Headers that are not the user's.
    bool separateUnits = false;         ///< Each source is compiled alone, and the device code is linked.
    bool useNvcc = false;
    bool debug = false;       ///< For its DWARF; it will not run.
    std::string architecture; ///< "sm_90a"

    KS_FIELDS(key, backend, form, content, options, preamble, files, sources, aliases, instances, includes,
              separateUnits, useNvcc, debug, architecture)
};

class ScratchFolder;

/// False for a lone file with no preamble, which a compiler gets as one text.
bool needsHeaders(const Program& program);
/// The text that a compiler is started on, for those of the program's sources.
std::string mainText(const Program& program, const std::vector<std::size_t>& sources);
/// What mainText() includes, by name.
std::map<std::string, std::string> headersOf(const Program& program);
/// Writes those headers, and gives the folder in which a compiler finds them.
std::string writeHeaders(const Program& program, const ScratchFolder& folder);
/// The code of all files, for searching.
std::string allCode(const Program& program);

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
    std::string architecture; ///< That the code is for, if the compiler has a choice.

    KS_FIELDS(succeeded, log, compiler, kernels, instanceSymbols, variables, binary, ptx, architecture)
};

struct GeneratedCode {
    std::string name; ///< "PTX"
    std::string text;

    KS_FIELDS(name, text)
};

} // namespace ks
