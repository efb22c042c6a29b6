// What an exported program does, whatever its language and its back end.
#pragma once

#include "engine/common/expression/Expression.h"
#include "engine/common/plan/Step.h"
#include "engine/common/source/Program.h"

namespace ks::exporting {

/// A parameter of the exported function that is no buffer, with the value that main() passes.
struct NumberParameter {
    std::string name;
    Scalar scalar = Scalar::Int64;
    Number value;
};

/// The values of a buffer that lie `stride` bytes apart, and how far each may be from what is expected.
struct Comparison {
    std::string label;
    Scalar scalar = Scalar::Float;
    std::uint64_t offset = 0, stride = 0;
    double rtol = 0, atol = 0;
};

struct Buffer {
    std::string name;
    Type type;
    std::vector<std::uint64_t> shape;
    std::uint64_t bytes = 0;
    std::optional<ImageLayout> image;
    Sampler sampler;                        ///< Of a CUDA texture.
    bool isRead = false, isWritten = false; ///< Through a const parameter, and through another.
    std::string inputFile, expectedFile;    ///< In the data folder. With no input, it starts as zeros.
    std::vector<Comparison> comparisons;
};

/// In the expressions below, names are those of number parameters, of buffers, and `iteration`.
struct NumberArgument {
    Scalar scalar = Scalar::Int32;
    Syntax value;
};

struct LocalBytes {
    Syntax bytes;
};

/// Buffers go by their names here.
struct Argument {
    std::string name;
    Type type;
    std::variant<NumberArgument, ValueArgument, BufferArgument, LocalBytes, Sampler> value;
};

struct Launch {
    std::string kernel, symbol;
    std::vector<Syntax> global, groups, local;
    std::vector<std::uint64_t> offset, cluster;
    std::optional<Syntax> sharedBytes;
    bool cooperative = false;
    std::vector<Argument> arguments;
};

struct Variable {
    std::string name, symbol;
    ValueArgument value;
};

struct Loop {
    std::optional<Syntax> count, condition;
    std::vector<std::string> reset;
    std::vector<std::vector<std::string>> swap;
};

struct Plan {
    std::string function;   ///< "run_saxpy"
    std::string fileName;   ///< Of the program, for its instructions.
    std::string dataFolder; ///< Absolute; it lies beside the program.
    std::string summary;    ///< Lines for the comment at the top.
    std::string device;     ///< The name of the one that it was exported on.
    Program program;
    std::string binaryFile; ///< In the data folder, if the program is precompiled.
    std::vector<NumberParameter> numbers;
    std::vector<Buffer> buffers;
    std::vector<Variable> variables;
    std::vector<Launch> launches;
    std::optional<Loop> loop;

    const Buffer& buffer(const std::string& name) const;
};

/// One kind of program that a back end can write.
struct Format {
    std::string_view extension, title; ///< ".py" and "PyOpenCL"
    std::string (*write)(const Plan&);
};

} // namespace ks::exporting

namespace ks {

#define KS_ROW(name, space)                                                                                  \
    namespace backends::space {                                                                              \
    exporting::Format pythonExport();                                                                        \
    exporting::Format nativeExport();                                                                        \
    }
KS_BACKENDS(KS_ROW)
#undef KS_ROW

std::vector<exporting::Format> exportFormatsOf(Backend backend);

} // namespace ks
