// What the OpenCL layer remembers of a program's objects, because the driver does not tell it later.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl_icd.h>

#include "engine/recorder/Recorder.h"

#include <memory>
#include <mutex>
#include <unordered_map>

namespace ks::capture::opencl {

/// A program's text, with the headers as they were when it was built.
struct ProgramText {
    std::string folder, options;
    std::vector<std::string> sources;           ///< Several if it was linked.
    std::map<std::string, std::string> headers; ///< By absolute path.
};

struct ProgramState {
    std::shared_ptr<const ProgramText> text; ///< Null if it came as a binary.
    std::string given;                       ///< That binary, if it is SPIR-V.
    std::string options, identity;
};

struct ArgumentState {
    std::vector<std::uint8_t> bytes;
    std::size_t size = 0; ///< With no bytes, it is local memory or a null pointer.
    bool isSvm = false;
};

struct KernelState {
    RecordedKernel recorded;
    std::string name;
    ProgramState program;
    std::vector<ArgumentState> arguments;
    bool reachesSvm = false; ///< Through pointers that are no arguments.
};

enum class HandleKind { Memory, Sampler };

struct LayerState {
    cl_icd_dispatch driver{}; ///< The next layer, or the loader.
    std::mutex mutex;         ///< Guards the rest.
    std::unordered_map<cl_program, ProgramState> programs;
    std::map<std::string, ProgramState>
        programsByBinary; ///< By the hash of a binary that the program fetched.
    std::unordered_map<cl_kernel, KernelState> kernels;
    std::unordered_map<void*, HandleKind> handles;
    std::map<std::uintptr_t, std::size_t> svm;
    std::map<cl_command_queue, int> queues; ///< With the program's references.
    int openUserEvents = 0;
};

LayerState& layer();

template <class T, class Query, class... Arguments>
T infoOf(Query query, Arguments... arguments)
{
    T value{};
    query(arguments..., sizeof value, static_cast<void*>(&value),
          nullptr); // NOLINT(bugprone-sizeof-expression)
    return value;
}

template <class Query, class... Arguments>
std::string textOf(Query query, Arguments... arguments)
{
    std::size_t size = 0;
    query(arguments..., 0, nullptr, &size);
    std::string text(size, '\0');
    query(arguments..., size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

/// Each puts its hooks into the table.
void hookPrograms(cl_icd_dispatch& table);
void hookObjects(cl_icd_dispatch& table);
void hookLaunches(cl_icd_dispatch& table);

} // namespace ks::capture::opencl
