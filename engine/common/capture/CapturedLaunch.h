// What the library inside a captured program records of one launch. Large data is named by its hash, and lies
// in the spool's folder of blobs.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/plan/Step.h"

#include <map>

namespace ks::capture {

/// An allocation or an image.
struct Memory {
    std::uint64_t size = 0;
    std::string before, after;
    std::optional<ImageLayout> image;
    /// It may hold several of the program's arrays, whose ends are not known.
    bool isPool = false;

    KS_FIELDS(size, before, after, image, isPool)
};

struct Pointer {
    std::uint64_t at = 0; ///< In the bytes that hold it.
    std::size_t memory = 0;
    std::uint64_t offset = 0;
    std::optional<Sampler> sampler; ///< Of a CUDA texture.

    KS_FIELDS(at, memory, offset, sampler)
};

/// A kernel's argument, or a module's variable.
struct Datum {
    std::vector<std::uint8_t> bytes;
    std::vector<Pointer> pointers;
    std::vector<Pointer> table; ///< The pointers with which the memory that it points to begins.
    std::uint64_t localBytes = 0;
    std::optional<Sampler> sampler;

    KS_FIELDS(bytes, pointers, table, localBytes, sampler)
};

struct Source {
    std::string path;   ///< Absolute. If the program gave text, it is a key of `files` and need not exist.
    std::string folder; ///< Where relative paths of the options start.
    std::vector<std::string> options;
    std::map<std::string, std::string> files; ///< Blobs by absolute path; other files are read from the disk.
    std::vector<std::string> others;          ///< Further sources that were linked with it.

    KS_FIELDS(path, folder, options, files, others)
};

struct Launch {
    std::string problem;      ///< Why it was not saved; if there is one, the rest is empty.
    std::uint64_t number = 0; ///< Among the kernel's launches, from 1.
    std::string device, symbol;
    LaunchShape shape; ///< `local` is empty if the program left it to the driver.
    std::uint64_t sharedBytes = 0;
    bool cooperative = false;
    std::vector<Datum> arguments;
    std::map<std::string, Datum> variables; ///< By symbol: those that no longer have their first value.
    std::vector<Memory> memories;
    std::optional<Source> source;
    std::string binary, binaryExtension;
    std::vector<std::string> warnings;

    KS_FIELDS(problem, number, device, symbol, shape, sharedBytes, cooperative, arguments, variables,
              memories, source, binary, binaryExtension, warnings)
};

} // namespace ks::capture
