// Turns a launch's arguments into the bytes that a CUDA kernel is passed.
#pragma once

#include "engine/backends/cuda/runtime/CudaApi.h"
#include "engine/driver/Runtime.h"

namespace ks {

class CudaArguments {
public:
    Bytes bytesOf(const Argument& argument, const Runtime::Buffers& buffers);
    /// Frees the tables of earlier launches once there are many. Nothing may be queued.
    void trim();

private:
    /// By their content, so that a timed launch finds the table of the first execution and uploads nothing.
    std::map<Bytes, CuMemory> m_tables;
};

} // namespace ks
