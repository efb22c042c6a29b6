// Records one OpenCL launch: its code, its arguments, and its memory before and after.
#pragma once

#include "engine/backends/opencl/recorder/LayerState.h"

namespace ks::capture::opencl {

/// Each step fails with the reason if the launch cannot be saved.
class Snapshot {
public:
    /// The device must have finished all that the launch waits for.
    Snapshot(cl_command_queue queue, cl_kernel kernel, const KernelState& state, LaunchShape shape);

    /// After the launch has ended.
    Launch finish();

private:
    /// A range of a buffer or of shared virtual memory, or an image.
    struct Region {
        cl_mem object = nullptr; ///< A buffer that is no sub-buffer, or an image.
        std::uintptr_t svm = 0;  ///< Or else the start of an allocation.
        std::uint64_t begin = 0, end = 0;
        std::optional<ImageLayout> image;
        bool swapsRedAndBlue = false;
    };

    std::optional<Region> regionOf(const ArgumentState& argument, Datum& datum) const;
    Region regionOf(cl_mem object) const;
    void addMemories(const std::vector<std::optional<Region>>& used);
    void addCode(cl_kernel kernel, const KernelState& state);
    std::string store(const Region& region) const;
    void readImage(const Region& region, std::byte* to) const;
    void readBuffer(const Region& region, std::byte* to) const;

    const cl_icd_dispatch& m_cl = layer().driver;
    Recorder& m_recorder = *Recorder::instance();
    cl_command_queue m_queue;
    cl_context m_context;
    cl_device_id m_device;
    std::vector<Region> m_regions; ///< One for each of the launch's memories.
    Launch m_launch;
};

} // namespace ks::capture::opencl
