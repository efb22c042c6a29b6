// CUPTI under a driver that keeps its counters for administrators.

extern "C" [[gnu::visibility("default")]] int cuptiProfilerInitialize(void* /*parameters*/)
{
    return 35; // CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
}
