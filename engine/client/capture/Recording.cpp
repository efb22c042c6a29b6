#include "engine/client/capture/Recording.h"

#include "engine/client/capture/CaptureSupport.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Codec.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/system/ThisProcess.h"

#include <cstring>
#include <filesystem>
#include <fstream>

namespace ks {
namespace {

namespace fs = std::filesystem;
using capture::Counters;

template <class T>
std::optional<T> readRecord(const std::string& path)
{
    std::error_code absent;
    if (!fs::exists(path, absent))
        return std::nullopt;
    T record;
    decode(parseJson(readFile(path, maxDataBytes), path), {}, record);
    return record;
}

ProcessSpec programSpec(const RecordingOptions& options, const std::string& spool)
{
    using Streams = RecordingOptions::Streams;
    ProcessSpec spec{.command = options.command,
                     .ownGroup = options.streams == Streams::Recorded,
                     .folder = options.workingFolder};
    if (options.streams != Streams::Recorded)
        spec.streams = {0, options.streams == Streams::Ours ? 1 : 2, 2};
    spec.environment[capture::spoolVariable] = spool;
    for (const Backend backend : allBackends)
        captureSupportOf(backend).addEnvironment(spec, libraryDir(), !options.settings.listOnly);
    return spec;
}

} // namespace

Recording::Spool::Spool(const std::string& folder) : path(concat(folder, "/.recording-", randomSeed()))
{
    std::error_code error;
    madeFolder = fs::create_directories(folder, error);
    if (!error)
        fs::create_directories(path + capture::blobsFolder, error);
    if (error)
        fail(Cause::Usage, "cannot create the folder: " + lowered(error.message()), {folder});
}

Recording::Spool::~Spool()
{
    std::error_code ignored;
    fs::remove_all(path, ignored);
    if (madeFolder)
        fs::remove(fs::path(path).parent_path(), ignored); // only if it is empty
}

Recording::Recording(RecordingOptions options, const std::stop_token& stop, const Printed& printed)
    : m_options(std::move(options)), m_spool(m_options.folder = absolutePath(m_options.folder))
{
    Bytes none;
    writeFile(spool() + capture::settingsFile, jsonText(encode(m_options.settings, none)));
    // It is written out in full, since a mapped file with holes would crash the program on a full disk.
    writeFile(spool() + capture::countersFile, std::string(sizeof(Counters), '\0'));
    const std::chrono::nanoseconds started = std::chrono::system_clock::now().time_since_epoch();
    run(stop, printed);
    read(static_cast<std::uint64_t>(started.count()));
}

void Recording::run(const std::stop_token& stop, const Printed& printed)
{
    const Stopwatch watch;
    std::optional<Process> program;
    try {
        program.emplace(programSpec(m_options, spool()));
    } catch (const Failure& failure) {
        fail(Cause::Usage, failure.error().message);
    }
    const auto passOn = [&] {
        if (const std::string text = program->takeOutput() + program->takeErrors(); printed && !text.empty())
            printed(text);
    };
    while (!program->waitForExit(0.1, stop) && !stop.stop_requested())
        passOn();
    // On a terminal, the program has had the Ctrl+C too.
    if (!program->waitForExit(m_options.streams == RecordingOptions::Streams::Recorded ? 0 : 0.5))
        program->terminate();
    if (!program->waitForExit(2))
        program->kill();
    program->waitForExit(2);
    passOn();
    m_listing.exitCode = program->exitCode().value_or(128 + program->signal());
    m_listing.ending =
        stop.stop_requested() && m_listing.exitCode != 0 ? "was stopped" : program->describeExit();
    m_listing.seconds = watch.seconds();
}

void Recording::read(std::uint64_t started)
{
    const auto counters = std::make_unique<Counters>();
    const std::string bytes = readFile(spool() + capture::countersFile, sizeof(Counters));
    std::memcpy(counters.get(), bytes.data(), bytes.size());
    std::vector<ListedKernel>& kernels = m_listing.kernels;
    for (const Counters::Kernel& slot : counters->kernels) {
        const std::uint64_t launches = std::max(slot.issued, slot.timed);
        if (const auto named =
                launches ? readRecord<capture::KernelName>(concat(spool(), capture::kernelPrefix, slot.key))
                         : std::nullopt)
            kernels.push_back({named->backend, named->name, slot.key, launches, slot.timed,
                               static_cast<double>(slot.total)});
    }
    std::ranges::sort(kernels, [](const ListedKernel& a, const ListedKernel& b) {
        return std::tie(b.total, a.name) < std::tie(a.total, b.name);
    });
    std::map<std::uint64_t, std::size_t> positions;
    for (const ListedKernel& kernel : kernels)
        positions.emplace(kernel.key, positions.size());
    const std::span spans(counters->spans, std::min<std::uint64_t>(counters->spanCount, Counters::maxSpans));
    std::ranges::sort(spans, {}, &Counters::Span::start);
    std::map<std::uint32_t, std::size_t> queues;
    for (const Counters::Span& span : spans) {
        const auto kernel = positions.find(counters->kernels[span.kernel % Counters::maxKernels].key);
        if (span.start > 0 && kernel != positions.end())
            m_listing.timeline.push_back({kernel->second,
                                          queues.emplace(span.queue, queues.size()).first->second,
                                          static_cast<double>(span.start - std::min(span.start, started)),
                                          static_cast<double>(span.duration)});
    }
    std::ifstream notes(spool() + capture::notesFile);
    for (std::string line; std::getline(notes, line);) {
        if (std::ranges::count(m_listing.notes, line) == 0)
            m_listing.notes.push_back(line);
    }
    if (counters->spanCount > Counters::maxSpans)
        m_listing.notes.push_back(concat("the timeline shows the first ", groupedText(Counters::maxSpans),
                                         " launches; the totals count all"));
    if (std::ranges::any_of(
            kernels, [](const ListedKernel& kernel) { return kernel.timedLaunches < kernel.launches; }))
        m_listing.notes.emplace_back(
            "a process ended before the times of its last launches were known, so the totals lack those");
    if (kernels.empty() && m_listing.notes.empty())
        explainSilence(counters->attached);
}

void Recording::explainSilence(std::uint64_t attached)
{
    std::vector<std::string_view> used;
    for (const Backend backend : allBackends) {
        if (attached >> static_cast<unsigned>(backend) & 1)
            used.push_back(factsOf(backend).title);
    }
    if (!used.empty()) {
        m_listing.notes.push_back(concat("the program used ", join(used, " and "),
                                         " but launched no kernel; check that "
                                         "it found a device, and that its arguments make it compute on one"));
        return;
    }
    m_listing.notes.emplace_back("the program launched no kernel, and no call to a driver was seen");
    for (const Backend backend : allBackends)
        m_listing.notes.emplace_back(captureSupportOf(backend).whenUnseen);
}

std::optional<capture::Launch> Recording::launchOf(const ListedKernel& kernel) const
{
    return readRecord<capture::Launch>(concat(spool(), capture::launchPrefix, kernel.key));
}

Bytes Recording::blob(const std::string& name, std::uint64_t offset, std::optional<std::uint64_t> size) const
{
    const std::string path = concat(spool(), capture::blobsFolder, name);
    Bytes bytes(size ? *size : fs::file_size(path));
    if (!std::ifstream(path, std::ios::binary)
             .seekg(static_cast<std::streamoff>(offset))
             .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
        fail(Cause::Usage, "its recorded data could not be read");
    return bytes;
}

std::string usualCaptureFolder(const std::vector<std::string>& command)
{
    const auto script =
        std::ranges::find_if(command, [](const std::string& word) { return word.ends_with(".py"); });
    return "capture-" + fs::path(script != command.end() ? *script : command.at(0)).stem().string();
}

} // namespace ks
