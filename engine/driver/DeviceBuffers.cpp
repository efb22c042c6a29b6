#include "engine/driver/DeviceBuffers.h"

#include "engine/common/base/Clock.h"
#include "engine/common/system/SharedMemory.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

constexpr std::size_t maxPrograms = 64;

/// Each buffer of the sequence, with whether it may be written.
std::map<std::string, bool> buffersOf(const Sequence& sequence)
{
    std::map<std::string, bool> buffers;
    const auto notePointers = [&](const ValueArgument& value) {
        for (const ValueArgument::Pointer& pointer : value.pointers)
            buffers[pointer.buffer] = true;
    };
    for (const Step& step : sequence.steps) {
        if (const auto* assignment = std::get_if<Assignment>(&step))
            notePointers(assignment->value);
        const auto* launch = std::get_if<Launch>(&step);
        for (std::size_t k = 0; launch && k < launch->arguments.size(); ++k) {
            if (const auto* value = std::get_if<ValueArgument>(&launch->arguments[k]))
                notePointers(*value);
            else if (const auto* buffer = std::get_if<BufferArgument>(&launch->arguments[k]);
                     buffer && !buffer->buffer.empty())
                buffers[buffer->buffer] |= buffer->writes;
        }
    }
    return buffers;
}

} // namespace

Build DeviceBuffers::load(const LoadProgram& request)
{
    Build build = m_runtime->load(request);
    m_programs.remove(request.program.key);
    if (build.succeeded)
        m_programs.push_front(request.program.key);
    if (m_programs.size() > maxPrograms) {
        m_runtime->unload(m_programs.back());
        m_programs.pop_back();
    }
    return build;
}

bool DeviceBuffers::useProgram(const std::string& key)
{
    if (m_programs.remove(key) == 0)
        return false;
    m_programs.push_front(key);
    return true;
}

Staged DeviceBuffers::stage(const Stage& request)
{
    Staged staged;
    for (const std::string& program : request.programs) {
        if (!useProgram(program))
            staged.missingPrograms.push_back(program);
    }
    // A kernel with no buffers, such as the warm-up, must not end an animation.
    const bool keepsAll = request.buffers.empty() && !request.programs.empty();
    std::erase_if(m_buffers, [&](const auto& entry) {
        return !keepsAll && std::ranges::count(request.buffers, entry.first, &BufferLayout::key) == 0;
    });
    const Stopwatch watch;
    for (BufferLayout layout : request.buffers) {
        if (const auto found = m_buffers.find(layout.key); found != m_buffers.end()) {
            layout.guardPattern = found->second.layout.guardPattern;
            found->second.layout = layout;
            continue;
        }
        layout.guardPattern = unusedGuardPattern();
        m_buffers[layout.key] = {layout, m_runtime->allocate(layout, request.guards)};
        restore(layout.key, false);
        staged.uploadTime = watch.nanoseconds();
    }
    return staged;
}

/// With one pattern for all, a kernel that copies past the ends of two buffers would leave no trace.
std::byte DeviceBuffers::unusedGuardPattern() const
{
    int pattern = 0xa5;
    while (pattern < 0xfe &&
           std::ranges::any_of(
               m_buffers,
               [&](const auto& entry) { return entry.second.layout.guardPattern == std::byte(pattern); }))
        ++pattern;
    return std::byte(pattern);
}

void DeviceBuffers::restore(const std::string& key, bool often)
{
    Held& entry = held(key);
    if (!entry.layout.source.empty()) {
        entry.buffer->copyFrom(buffer(entry.layout.source));
    } else if (!entry.layout.path.empty() && !entry.buffer->restoreCopy()) {
        entry.buffer->upload(SharedMemory(entry.layout.path, entry.layout.bytes, false).bytes());
        if (often)
            entry.buffer->keepCopy();
    }
    entry.dirty = entry.doubtful = false;
}

void DeviceBuffers::begin(const Sequence& sequence, bool often)
{
    for (const auto& [key, written] : buffersOf(sequence)) {
        if (held(key).dirty || (held(key).doubtful && !sequence.changes))
            restore(key, often);
    }
    std::set<std::string> programs;
    for (const Step& step : sequence.steps) {
        if (const auto* launch = std::get_if<Launch>(&step);
            launch && programs.insert(launch->program).second)
            m_runtime->resetVariables(launch->program);
    }
    noteChanges(sequence);
}

void DeviceBuffers::noteChanges(const Sequence& sequence)
{
    for (const auto& [key, written] : buffersOf(sequence)) {
        held(key).dirty |= sequence.changes ? std::ranges::count(*sequence.changes, key) > 0 : written;
        held(key).doubtful |= written;
    }
}

void DeviceBuffers::download(const std::string& key, const std::string& path)
{
    buffer(key).download(SharedMemory(path, held(key).layout.bytes, true).bytes(), 0);
}

std::vector<Damage> DeviceBuffers::findDamage()
{
    std::vector<Damage> damage;
    for (const auto& [key, entry] : m_buffers) {
        const Bytes guards = entry.buffer->readGuards();
        for (std::uint64_t zone = 0; zone < guards.size(); zone += guardBytes) {
            const ByteSpan bytes = ByteSpan(guards).subspan(zone, guardBytes);
            const auto changed = [pattern = entry.layout.guardPattern](std::byte byte) {
                return byte != pattern;
            };
            const auto first = std::ranges::find_if(bytes, changed);
            if (first == bytes.end())
                continue;
            const std::int64_t start =
                zone == 0 ? -std::ssize(bytes) : static_cast<std::int64_t>(entry.layout.bytes);
            damage.push_back(
                {key, start + (first - bytes.begin()),
                 start + (bytes.rend() - std::find_if(bytes.rbegin(), bytes.rend(), changed)) - 1});
        }
    }
    return damage;
}

DeviceBuffer& DeviceBuffers::buffer(const std::string& key)
{
    const auto array = m_arrays.find(key);
    return *(array != m_arrays.end() ? array->second : held(key)).buffer;
}

DeviceBuffers::Held& DeviceBuffers::held(const std::string& key)
{
    const auto found = m_buffers.find(key);
    if (found == m_buffers.end())
        fail(Cause::Driver, "the driver's process was replaced in the middle of the run");
    return found->second;
}

} // namespace ks
