// Times transfers and launches through the CUDA driver.
#include "engine/backends/cuda/runtime/CudaContext.h"
#include "engine/backends/cuda/runtime/CudaProgram.h"
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/common/base/Clock.h"
#include "engine/driver/Transfer.h"

#include <cmath>

namespace ks {
namespace {

constexpr std::string_view noteKernel = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry note(.param .u64 flag, .param .u32 ticket)
{
    .reg .u32 %ticket;
    .reg .u64 %at;
    ld.param.u64 %at, [flag];
    ld.param.u32 %ticket, [ticket];
    st.volatile.global.u32 [%at], %ticket;
    ret;
}
)";

/// A driver that batches launches starts the kernel only when the host waits for it.
constexpr double longestSpin = 0.01;

CuMemory allocated(std::uint64_t bytes)
{
    CuMemory memory;
    checkCuda(cuda().allocate(memory.receive(), bytes), "allocating device memory");
    return memory;
}

class HostRoute : public Route {
public:
    HostRoute(std::uint64_t bytes, bool pinned) : m_device(allocated(bytes)), m_pageable(pinned ? 0 : bytes)
    {
        if (pinned)
            checkCuda(cuda().allocateHost(m_pinned.receive(), bytes, 0), "pinning host memory");
        m_host = {pinned ? static_cast<std::byte*>(m_pinned.get()) : m_pageable.bytes().data(), bytes};
    }

    std::span<std::byte> contents() override { return m_host; }

    void send(std::uint64_t bytes) override
    {
        checkCuda(cuda().upload(m_device.get(), m_host.data(), bytes), "uploading");
        // From pageable memory, the call returns once the data is staged.
        checkCuda(m_pinned ? 0 : cuda().synchronize(), "uploading");
    }

    void fetch(std::uint64_t bytes) override
    {
        checkCuda(cuda().download(m_host.data(), m_device.get(), bytes), "downloading");
    }

private:
    CuMemory m_device;
    PageableMemory m_pageable;
    CuHostMemory m_pinned;
    std::span<std::byte> m_host;
};

class PeerRoute : public Route {
public:
    PeerRoute(std::uint64_t bytes, const PrimaryContext& own, int peer) : m_peer(peer), m_host(bytes)
    {
        // Where access is refused, the driver copies through the host.
        cuda().enablePeer(own.handle(), 0);
        const int code = cuda().allocate(m_far.receive(), bytes);
        own.makeCurrent();
        checkCuda(code, "allocating memory on the second device");
        cuda().enablePeer(m_peer.handle(), 0);
        m_near = allocated(bytes);
    }

    std::span<std::byte> contents() override
    {
        checkCuda(cuda().download(m_host.data(), m_near.get(), m_host.size()), "downloading");
        return m_host;
    }

    void commit() override
    {
        checkCuda(cuda().upload(m_near.get(), m_host.data(), m_host.size()), "uploading");
    }
    void send(std::uint64_t bytes) override { copy(m_far, m_near, bytes); }
    void fetch(std::uint64_t bytes) override { copy(m_near, m_far, bytes); }

private:
    static void copy(const CuMemory& to, const CuMemory& from, std::uint64_t bytes)
    {
        checkCuda(cuda().copy(to.get(), from.get(), bytes, nullptr), "copying between devices");
        checkCuda(cuda().synchronize(), "copying between devices");
    }

    PrimaryContext m_peer;
    Bytes m_host;
    CuMemory m_near, m_far;
};

class CudaTransfer : public Transfer {
public:
    explicit CudaTransfer(const DeviceAddress& address)
        : m_context(address.device), m_program(m_context.device(), asBytes(noteKernel), {})
    {
        checkCuda(cuda().allocateHost(m_flag.receive(), 64, cu::MappedToDevice), "allocating a flag");
        checkCuda(cuda().hostAddress(&m_flagAddress, m_flag.get(), 0), "mapping a flag");
    }

    std::unique_ptr<Route> open(const TimeTransfers& request) override
    {
        if (request.route == TimeTransfers::Route::Peer)
            return std::make_unique<PeerRoute>(request.largest, m_context, request.peer);
        return std::make_unique<HostRoute>(request.largest, request.route == TimeTransfers::Route::Pinned);
    }

    LaunchSample launch(std::uint32_t ticket) override
    {
        cu::Object function = m_program.function("note");
        void* parameters[] = {&m_flagAddress, &ticket};
        const Stopwatch watch;
        checkCuda(cuda().launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, parameters, nullptr), "launching");
        while (lastTicket() != ticket && watch.seconds() < longestSpin) {
        }
        const double start = lastTicket() == ticket ? watch.nanoseconds() : std::nan("");
        checkCuda(cuda().synchronize(), "waiting for a launch");
        return {start, watch.nanoseconds()};
    }

    std::uint32_t lastTicket() override { return *static_cast<volatile std::uint32_t*>(m_flag.get()); }
    std::string launchMethod() const override
    {
        return "the host's clock, until it sees the kernel's first store";
    }

private:
    PrimaryContext m_context;
    CudaProgram m_program;
    CuHostMemory m_flag;
    cu::Address m_flagAddress = 0;
};

} // namespace

void serveCudaTransfers(Server& server)
{
    serveTransfers(server,
                   [](const DeviceAddress& address) { return std::make_unique<CudaTransfer>(address); });
}

} // namespace ks
