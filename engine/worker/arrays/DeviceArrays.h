// One request's use of the arrays on a device, and of our own kernels that work on them.
#pragma once

#include "engine/common/protocol/ArrayRequests.h"
#include "engine/worker/arrays/Array.h"
#include "engine/worker/execution/Programs.h"

#include <set>

namespace ks {

/// What is known of one device from request to request.
struct DeviceStore {
    struct Placed {
        std::weak_ptr<const Array> array;
        std::uint64_t size = 0;
        std::uint64_t request = 0; ///< The last that used it.
        bool isDoubtful = false;   ///< A user's kernel has run since its digest was last checked.
    };

    explicit DeviceStore(std::uint64_t memory) : capacity(memory / 4), made(capacity) {}

    std::uint64_t capacity;
    Memo<BufferValues> made;
    std::map<std::string, Placed> placed;
    std::vector<std::string> releases; ///< For the next request to the driver's process.
    std::set<std::string> refusedPrograms;
    std::uint64_t generation = 0, request = 0;
    std::optional<bool> works;
};

/// A kernel that writes wildly could change the arrays that it is judged by. So each has a digest, which is
/// checked after each execution of a request that uses it, and at its first use if others have run since.
class DeviceArrays {
public:
    /// The arguments after a kernel's range.
    struct Arguments {
        std::vector<std::uint64_t> numbers;
        std::vector<std::string> keys;
    };

    /// The references must outlive it.
    DeviceArrays(DeviceStore& store, std::shared_ptr<DriverProcess> process, const Site& site,
                 Programs& programs, Call& call);

    /// Whether the device builds our kernels, and agrees with the host on a trial.
    bool works();
    /// Gives up the arrays of earlier requests, until so many bytes more would fit.
    void makeRoom(std::uint64_t bytes);

    /// Takes the failure of a call that allocates. A refusal can then only be for lack of memory.
    void noteFailure(const Error& error);
    /// Whether memory ran out while the device held arrays, so that the run may fit without them.
    bool ranOutOfRoom() const { return m_ranOutOfRoom; }

    /// Null if the recipe fails. `name` is for messages.
    ArrayPointer make(std::uint64_t size, const std::string& name, const Array::Recipe& first,
                      Array::Recipe again = {});
    /// What the staged buffer holds now, by its digest: one of `known`, or else a new array.
    ArrayPointer copyOf(const BufferLayout& buffer, std::uint64_t digest,
                        const std::vector<ArrayPointer>& known);
    /// Puts it on the device if it is not there, and gives its key.
    std::string place(const ArrayPointer& array, const std::string& name);
    /// The digests of staged buffers or arrays, in one request: a round trip costs more than the kernels.
    std::vector<std::uint64_t> digests(const std::vector<BufferLayout>& buffers);
    /// The digest of each staged buffer. Nothing unless all the arrays that this request has used are as they
    /// were.
    std::optional<std::vector<std::uint64_t>> digestsIfIntact(const std::vector<BufferLayout>& buffers);

    /// Is called before a user's kernel runs.
    void doubtAll();

    /// Null unless it was kept and can be had.
    std::shared_ptr<const BufferValues> find(const std::string& key);
    std::shared_ptr<const BufferValues> keep(const std::string& key, BufferValues values);

    /// The key of a program with those kernels; empty if the device's compiler refuses it.
    std::string program(std::string_view kernels);
    /// Over a range, which ends before `end`.
    Tally run(const std::string& program, const std::string& kernel, std::uint64_t first, std::uint64_t end,
              const Arguments& arguments);
    /// One of commonKernels(), from 0.
    Tally run(const std::string& kernel, std::uint64_t count, const Arguments& arguments);

private:
    std::vector<Launch> launchesOf(const std::string& program, const std::string& kernel, std::uint64_t first,
                                   std::uint64_t end, const Arguments& arguments) const;
    const std::string& commonProgram();
    std::vector<Tally> compute(Compute request);
    void allocate(const ArrayPointer& array, BufferLayout layout);
    std::uint64_t digest(const std::string& key, std::uint64_t size);
    bool holds(const ArrayPointer& array);
    void release(const std::string& key);
    void sweep();
    std::uint64_t groupSize() const;

    DeviceStore& m_store;
    std::shared_ptr<DriverProcess> m_process;
    const Site& m_site;
    Programs& m_programs;
    Call& m_call;
    std::string m_commonProgram;
    bool m_ranOutOfRoom = false;
};

/// On the host.
ArrayPointer arrayOf(ByteSpan bytes);

} // namespace ks
