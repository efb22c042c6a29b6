// Times transfers and launches through an OpenCL driver.
#include "engine/backends/opencl/runtime/OpenClProgram.h"
#include "engine/backends/opencl/runtime/OpenClServices.h"
#include "engine/common/base/Clock.h"
#include "engine/driver/Transfer.h"

#include <cmath>

namespace ks {
namespace {

constexpr std::string_view noteSource =
    "__kernel void note(__global uint* flag, uint ticket) { *flag = ticket; }";

struct Queue {
    ClContext context;
    ClQueue queue;

    explicit Queue(cl_device_id device)
    {
        cl_int code = CL_SUCCESS;
        context = ClContext(openCl().clCreateContext(nullptr, 1, &device, nullptr, nullptr, &code));
        checkOpenCl(code, "creating a context");
        queue =
            ClQueue(openCl().clCreateCommandQueue(context.get(), device, CL_QUEUE_PROFILING_ENABLE, &code));
        checkOpenCl(code, "creating a queue");
    }

    ClMemory allocate(std::uint64_t bytes, cl_mem_flags flags = 0) const
    {
        cl_int code = CL_SUCCESS;
        ClMemory memory(
            openCl().clCreateBuffer(context.get(), CL_MEM_READ_WRITE | flags, bytes, nullptr, &code));
        checkOpenCl(code, "allocating a buffer");
        return memory;
    }

    void write(const ClMemory& to, const void* from, std::uint64_t bytes) const
    {
        checkOpenCl(openCl().clEnqueueWriteBuffer(queue.get(), to.get(), CL_FALSE, 0, bytes, from, 0, nullptr,
                                                  nullptr),
                    "uploading");
        checkOpenCl(openCl().clFinish(queue.get()), "uploading");
    }

    void read(void* to, const ClMemory& from, std::uint64_t bytes) const
    {
        checkOpenCl(
            openCl().clEnqueueReadBuffer(queue.get(), from.get(), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr),
            "downloading");
    }
};

class HostRoute : public Route {
public:
    HostRoute(const Queue& queue, std::uint64_t bytes, bool pinned)
        : m_queue(queue),
          m_device(queue.allocate(bytes)),
          m_pageable(pinned ? 0 : bytes),
          m_host(m_pageable.bytes())
    {
        if (!pinned)
            return;
        // OpenCL cannot ask for pinned memory, but drivers pin the host memory that they allocate.
        m_pinned = queue.allocate(bytes, CL_MEM_ALLOC_HOST_PTR);
        cl_int code = CL_SUCCESS;
        void* mapped =
            openCl().clEnqueueMapBuffer(queue.queue.get(), m_pinned.get(), CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &code);
        checkOpenCl(code, "pinning host memory");
        m_host = {static_cast<std::byte*>(mapped), bytes};
    }

    ~HostRoute() override
    {
        if (m_pinned)
            openCl().clEnqueueUnmapMemObject(m_queue.queue.get(), m_pinned.get(), m_host.data(), 0, nullptr,
                                             nullptr);
        openCl().clFinish(m_queue.queue.get());
    }

    std::span<std::byte> contents() override { return m_host; }
    void send(std::uint64_t bytes) override { m_queue.write(m_device, m_host.data(), bytes); }
    void fetch(std::uint64_t bytes) override { m_queue.read(m_host.data(), m_device, bytes); }

private:
    const Queue& m_queue;
    ClMemory m_device, m_pinned;
    PageableMemory m_pageable;
    std::span<std::byte> m_host;
};

class OpenClTransfer : public Transfer {
public:
    explicit OpenClTransfer(const DeviceAddress& address) : m_device(openClDevice(address)), m_queue(m_device)
    {
    }

    std::unique_ptr<Route> open(const TimeTransfers& request) override
    {
        if (request.route == TimeTransfers::Route::Peer)
            fail(Cause::NoDevice, "an OpenCL buffer belongs to no one device");
        return std::make_unique<HostRoute>(m_queue, request.largest,
                                           request.route == TimeTransfers::Route::Pinned);
    }

    LaunchSample launch(std::uint32_t ticket) override
    {
        const OpenClApi& cl = openCl();
        if (!m_program) {
            m_flag = m_queue.allocate(sizeof ticket);
            m_program.emplace(m_queue.context.get(), m_device, Program{.content = toBytes(noteSource)});
        }
        cl_kernel kernel = m_program->kernel("note");
        cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &m_flag.get());
        cl.clSetKernelArg(kernel, 1, sizeof ticket, &ticket);
        const std::size_t one = 1;
        ClEvent event;
        const Stopwatch watch;
        checkOpenCl(cl.clEnqueueNDRangeKernel(m_queue.queue.get(), kernel, 1, nullptr, &one, &one, 0, nullptr,
                                              event.receive()),
                    "launching");
        checkOpenCl(cl.clFinish(m_queue.queue.get()), "waiting for a launch");
        const double roundTrip = watch.nanoseconds();
        cl_ulong queued = 0, start = 0;
        cl.clGetEventProfilingInfo(event.get(), CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, nullptr);
        cl.clGetEventProfilingInfo(event.get(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
        return {queued > 0 && start > queued ? static_cast<double>(start - queued) : std::nan(""), roundTrip};
    }

    std::uint32_t lastTicket() override
    {
        std::uint32_t ticket = 0;
        m_queue.read(&ticket, m_flag, sizeof ticket);
        return ticket;
    }

    std::string launchMethod() const override { return "OpenCL profiling events, from queued to started"; }

private:
    cl_device_id m_device;
    Queue m_queue;
    ClMemory m_flag;
    std::optional<OpenClProgram> m_program;
};

} // namespace

void serveOpenClTransfers(Server& server)
{
    serveTransfers(server,
                   [](const DeviceAddress& address) { return std::make_unique<OpenClTransfer>(address); });
}

} // namespace ks
