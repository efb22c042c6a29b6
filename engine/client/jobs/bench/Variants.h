// Builds every distinct configuration of the benchmarks' experiments for one device.
#pragma once

#include "engine/client/catalog/Benchmark.h"
#include "engine/client/jobs/run/Preparation.h"

#include <atomic>
#include <future>
#include <thread>

namespace ks {

struct Variant {
    Draft draft;
    Configuration config;
    std::map<std::string, std::int64_t> values; ///< Of the configuration, on this device.
    Preparation prepared;
};

/// On CUDA, later benchmarks are built in parallel while earlier ones are timed. On OpenCL that would disturb
/// the timing, so each is built when it is asked for.
class Variants {
public:
    Variants(const Compiler& compiler, const std::vector<const Benchmark*>& chosen);
    ~Variants();

    /// Once for each benchmark. Never empty; a variant that did not build has its error in its preparation.
    std::vector<Variant> take(const Benchmark& benchmark);

private:
    using Task = std::packaged_task<std::vector<Variant>(const Compiler&)>;

    Compiler m_compiler;
    std::vector<const Benchmark*> m_order;
    std::vector<Task> m_tasks;
    std::vector<std::future<std::vector<Variant>>> m_built;
    std::atomic<std::size_t> m_next = 0; ///< The first task that nobody has begun.
    std::vector<std::jthread> m_queues;
};

} // namespace ks
