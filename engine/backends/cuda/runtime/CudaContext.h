// Holds a device's primary context, which all its holders in one process share.
#pragma once

#include "engine/backends/cuda/runtime/CudaApi.h"

namespace ks {

/// It is the current context from its creation on.
class PrimaryContext {
public:
    explicit PrimaryContext(int ordinal)
    {
        checkCuda(cuda().deviceGet(&m_device, ordinal), "finding the device");
        checkCuda(cuda().retainContext(&m_context, m_device), "creating a context");
        makeCurrent();
    }
    PrimaryContext(const PrimaryContext&) = delete;
    ~PrimaryContext() { cuda().releaseContext(m_device); }

    int device() const { return m_device; }
    cu::Object handle() const { return m_context; }
    void makeCurrent() const { cuda().setContext(m_context); }

private:
    int m_device = 0;
    cu::Object m_context = nullptr;
};

} // namespace ks
