// What a compiler says of a source: its kernels, their parameters, and its diagnostics.
#pragma once

#include "engine/common/base/Error.h"
#include "engine/common/values/Type.h"

namespace ks {

enum class Severity { Error, Warning, Note };
KS_ENUM(Severity, Error, Warning, Note)

struct Diagnostic {
    Severity severity = Severity::Error;
    Place place; ///< The file is an absolute path where it is one of the user's.
    std::string message;

    KS_FIELDS(severity, place, message)
};

/// Of the opaque type of a parameter that takes a descriptor for the tensor memory accelerator.
inline constexpr const char* tensorMapTypeName = "CUtensorMap";

struct Parameter {
    enum class Kind { Scalar, Buffer, Local, Image, Sampler }; ///< A vector or struct by value is a Scalar.

    std::string name;
    Kind kind = Kind::Scalar;
    Type type; ///< For a pointer, what it points to.
    bool readOnly = false;
    int dimensions =
        0; ///< Of an OpenCL image or a packed accessor; 0 for a CUDA texture, whose shape decides.
    int indexBytes =
        0; ///< Not 0 for PyTorch's packed accessors, which pass a buffer's sizes and strides with it.

    KS_FIELDS(name, kind, type, readOnly, dimensions, indexBytes)
};

/// A `float**`, whose argument is a list of buffers.
inline bool isPointerTable(const Parameter& parameter)
{
    return parameter.kind == Parameter::Kind::Buffer && parameter.type.form == Type::Form::Pointer;
}

/// What a driver does not report is left empty.
struct KernelResources {
    std::optional<std::uint64_t> registers;    ///< For each work-item.
    std::optional<std::uint64_t> sharedBytes;  ///< Static shared (OpenCL: local) memory for each group.
    std::optional<std::uint64_t> privateBytes; ///< Local (OpenCL: private) memory for each work-item.
    std::optional<std::uint64_t> constantBytes;
    std::optional<std::uint64_t> spillBytes; ///< Stores and loads together.
    std::uint64_t maxGroupSize = 0;
    std::uint64_t groupMultiple = 1;
    std::uint64_t suggestedGroupSize = 0;     ///< From the occupancy query; 0 if there is none.
    std::vector<std::uint64_t> requiredGroup; ///< reqd_work_group_size

    KS_FIELDS(registers, sharedBytes, privateBytes, constantBytes, spillBytes, maxGroupSize, groupMultiple,
              suggestedGroupSize, requiredGroup)
};

struct OccupancyPoint {
    std::uint64_t groupSize = 0;
    double occupancy = 0; ///< Resident warps over the most that a multiprocessor holds, from 0 to 1.
    std::string limit;    ///< "registers", "shared memory", "blocks" or "warps"

    KS_FIELDS(groupSize, occupancy, limit)
};

struct Kernel {
    std::string name;   ///< As the source spells it: "ns::mm<16>".
    std::string symbol; ///< As the driver knows it.
    std::vector<Parameter> parameters;
    KernelResources resources;
    std::vector<OccupancyPoint> occupancy; ///< Against group size, on a CUDA device.

    KS_FIELDS(name, symbol, parameters, resources, occupancy)
};

struct KernelTemplate {
    std::string name;
    std::vector<std::string> parameters;
};

/// Generated code, each line with the source line that it came from where that is known.
struct Listing {
    struct Line {
        std::string text;
        int file = -1; ///< Index into `files`.
        int line = 0;

        KS_FIELDS(text, file, line)
    };

    std::string name; ///< "PTX", "SASS", "LLVM IR", "Assembly"
    std::vector<std::string> files;
    std::vector<Line> lines;

    KS_FIELDS(name, files, lines)
};

} // namespace ks
