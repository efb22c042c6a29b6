#include "engine/client/jobs/capture/Capture.h"

#include "engine/client/capture/CapturedCode.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/capture/Replay.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"

#include <filesystem>

namespace ks {
namespace {

std::string sizesLine(const std::string& key, const std::vector<std::uint64_t>& sizes)
{
    return concat(key, " = ", sizes.size() == 1 ? concat(sizes[0]) : concat('[', join(sizes, ", "), ']'),
                  '\n');
}

std::string launchToml(const capture::Launch& launch, const std::string& kernel, bool inBlocks)
{
    LaunchShape shape = launch.shape;
    while (inBlocks && shape.global.size() > 1 && shape.global.back() == 1) {
        for (std::vector<std::uint64_t>* sizes : {&shape.global, &shape.local, &shape.cluster})
            sizes->resize(std::min(sizes->size(), shape.global.size() - (sizes == &shape.global)));
    }
    for (std::size_t axis = 0; inBlocks && axis < shape.global.size(); ++axis)
        shape.global[axis] /= std::max<std::uint64_t>(shape.local.at(axis), 1);
    std::string toml = concat("\n[[launch]]\nkernel = ", tomlText({kernel}), '\n',
                              sizesLine(inBlocks ? "grid" : "global", shape.global));
    toml += shape.local.empty() ? "" : sizesLine(inBlocks ? "block" : "local", shape.local);
    toml += std::ranges::count(shape.offset, 0) == std::ssize(shape.offset)
                ? ""
                : sizesLine("offset", shape.offset);
    toml += shape.cluster.empty() ? "" : sizesLine("cluster", shape.cluster);
    toml += launch.sharedBytes == 0 ? "" : concat("shared = ", launch.sharedBytes, '\n');
    return toml + (launch.cooperative ? "cooperative = true\n" : "");
}

std::string commentLine(std::string text)
{
    std::ranges::replace_if(text, [](char c) { return (c >= 0 && c < ' ') || c == 0x7f; }, ' ');
    // As JSON, since that replaces what is not UTF-8.
    return concat("# ", Json::parse(jsonText(text.substr(0, 400))).get<std::string>(), '\n');
}

/// Saves one kernel's launch with the first of its codes that replays faithfully.
class LaunchSaver {
public:
    LaunchSaver(const Recording& recording, const ListedKernel& kernel, capture::Launch launch,
                const Target& target, CaptureFolder& folder, const std::stop_token& stop)
        : m_recording(recording),
          m_kernel(kernel),
          m_launch(std::move(launch)),
          m_target(target),
          m_compiler(target, stop),
          m_folder(folder)
    {
    }

    KernelCapture save(const std::string& attached)
    {
        const Bytes binary = m_launch.binary.empty() ? Bytes() : m_recording.blob(m_launch.binary);
        std::vector<std::string> failures;
        for (const SourceCandidate& source : sources(attached, binary)) {
            if (std::optional<KernelCapture> saved = attempt([&] { return withSource(source); }, failures))
                return noting(std::move(*saved), failures);
        }
        if (!binary.empty()) {
            if (std::optional<KernelCapture> saved = attempt([&] { return withBinary(binary); }, failures))
                return noting(std::move(*saved), failures);
        }
        KernelCapture refused{.reason = failures.empty() ? "its code is not known" : failures.back(),
                              .warnings = m_launch.warnings};
        const auto holdsPointers = [](const capture::Datum& datum) { return !datum.table.empty(); };
        if (std::ranges::any_of(m_launch.arguments, holdsPointers) ||
            std::ranges::any_of(m_launch.variables,
                                [](const auto& entry) { return !entry.second.pointers.empty(); }))
            refused.reason =
                "its memory holds pointers, which cannot be moved to another process; " + refused.reason;
        return refused;
    }

private:
    std::vector<SourceCandidate> sources(const std::string& attached, const Bytes& binary) const
    {
        std::vector<SourceCandidate> all =
            captureSupportOf(m_kernel.backend).findSources(m_recording.spool(), m_kernel.name, binary);
        if (m_launch.source) {
            SourceCandidate own{*m_launch.source};
            for (const auto& [path, blob] : own.source.files)
                own.texts[path] = asText(m_recording.blob(blob));
            all.insert(all.begin(), std::move(own));
        }
        const std::string qualified = m_kernel.name.substr(0, m_kernel.name.find('<'));
        if (!attached.empty() && backendOfSource(attached) == m_kernel.backend &&
            contains(readText(attached, maxSourceBytes), qualified.substr(qualified.rfind(':') + 1))) {
            SourceCandidate given{{attached, std::filesystem::path(attached).parent_path()}};
            if (!all.empty())
                given.source = {attached, all[0].source.folder, all[0].source.options};
            all.insert(all.begin(), std::move(given));
        }
        return all;
    }

    std::optional<KernelCapture> attempt(const std::function<KernelCapture()>& save,
                                         std::vector<std::string>& failures)
    {
        m_warnings = m_launch.warnings;
        try {
            return save();
        } catch (const std::exception&) {
            m_folder.discard();
            if (m_compiler.stop().stop_requested())
                throw;
            failures.push_back(currentError().message);
            return std::nullopt;
        }
    }

    static KernelCapture noting(KernelCapture saved, const std::vector<std::string>& failures)
    {
        if (!failures.empty() && !saved.hasSource)
            saved.warnings.push_back("the binary is kept, because with the source " + failures.front());
        return saved;
    }

    BuiltProgram build(const Draft& draft) const
    {
        Names names(draft.experiment, {}, m_compiler.site().limits);
        BuiltProgram built =
            buildProgram(draft, {draft.experiment.sources, {m_kernel.name}}, names, m_compiler);
        if (!built.succeeded)
            fail(Cause::Build,
                 "it does not build: " +
                     std::ranges::find(built.diagnostics, Severity::Error, &Diagnostic::severity)->message);
        return built;
    }

    KernelCapture withSource(const SourceCandidate& source)
    {
        const Draft draft = draftOfSource(source, m_warnings);
        const BuiltProgram built = build(draft);
        KernelCapture saved =
            withCode(built, [&] { return copySource(draft, built.source, m_kernel.name, m_folder); });
        saved.hasSource = true;
        return saved;
    }

    KernelCapture withBinary(const Bytes& binary)
    {
        const auto copy = [&] {
            return m_folder.addFile(m_kernel.name, m_launch.binaryExtension, asText(binary));
        };
        const BuiltProgram built =
            build({{.folder = m_folder.path(), .sources = {concat(m_folder.path(), '/', copy())}}});
        return withCode(built, [&] { return concat("source = ", tomlText({copy()}), '\n'); });
    }

    KernelCapture withCode(const BuiltProgram& built, const std::function<std::string()>& copyCode)
    {
        auto kernel = std::ranges::find(built.kernels, m_launch.symbol, &Kernel::symbol);
        if (kernel == built.kernels.end())
            kernel = std::ranges::find(built.kernels, m_kernel.name, &Kernel::name);
        if (kernel == built.kernels.end())
            fail(Cause::Usage, "the code has no such kernel");
        if (pointsIntoPools(m_launch)) {
            std::vector<std::string> failures;
            const std::vector<std::string> warnings = m_warnings;
            if (auto saved = attempt(
                    [&] {
                        m_warnings = warnings;
                        return withLayout(built, *kernel, copyCode(), true);
                    },
                    failures))
                return *saved;
            m_warnings = warnings;
        }
        return withLayout(built, *kernel, copyCode(), false);
    }

    KernelCapture withLayout(const BuiltProgram& built, const Kernel& kernel, const std::string& code,
                             bool splitsPools)
    {
        // Braces in a kernel's name would be taken for an expression.
        const bool byName = std::ranges::count(built.kernels, kernel.name, &Kernel::name) == 1 &&
                            !contains(kernel.name, "{") && (built.named || kernel.name.size() < 100);
        const std::string launch = launchToml(m_launch, byName ? kernel.name : kernel.symbol,
                                              factsOf(m_kernel.backend).countsBlocks);
        const std::string name = m_folder.freeName(m_kernel.name, ".toml");
        const std::string path = concat(m_folder.path(), '/', name);
        const auto toml = [&](const Value::Table& args) {
            std::string text = concat("format = 1\n", code, "\n[args]\n");
            for (const auto& [key, value] : args) {
                const std::string pair = tomlText({Value::Table{{key, value}}});
                text += pair.substr(2, pair.size() - 4) + '\n';
            }
            return text + launch;
        };
        Replay replay(m_recording, m_launch,
                      stateArguments(m_recording, m_launch, kernel, built.variables, splitsPools, m_folder),
                      m_folder);
        const double each =
            m_kernel.total * 1e-9 / static_cast<double>(std::max<std::uint64_t>(m_kernel.timedLaunches, 1));
        const bool mayRace = built.source.text.empty() || contains(built.source.text, "atom");
        KernelCapture saved{.file = path, .launch = m_launch.number, .warnings = m_warnings};
        saved.verified = replay.prove(
            m_target, [&](const Value::Table& args) { return Draft{parseExperiment(toml(args), path)}; },
            {std::max(10.0, 10 * each), mayRace}, saved.warnings, m_compiler.stop());
        std::string comment = commentLine(
            concat("Launch ", groupedText(m_launch.number), " of ", groupedText(m_kernel.launches), " on ",
                   m_launch.device, ", captured from: ", join(m_recording.options().command, " ")));
        for (const std::string& warning : saved.warnings)
            comment += commentLine("Warning: " + warning + '.');
        m_folder.commit(name, comment + toml(replay.args()));
        return saved;
    }

    const Recording& m_recording;
    const ListedKernel& m_kernel;
    capture::Launch m_launch;
    const Target& m_target;
    Compiler m_compiler;
    CaptureFolder& m_folder;
    std::vector<std::string> m_warnings;
};

class CaptureSaver {
public:
    CaptureSaver(const Recording& recording, const ReplayOptions& options, std::stop_token stop)
        : m_recording(recording),
          m_settings(recording.options().settings),
          m_options(options),
          m_stop(std::move(stop)),
          m_folder(recording.options().folder, m_settings.maxBytes),
          m_patterns(m_settings.patterns)
    {
        // A pattern that is a kernel's whole name means that kernel alone.
        std::erase_if(m_patterns, [&](const std::string& pattern) {
            return std::ranges::count(recording.listing().kernels, pattern, &ListedKernel::name) > 0;
        });
    }

    KernelCapture save(const ListedKernel& kernel)
    {
        if (!isWanted(kernel.name))
            return {};
        try {
            if (m_stop.stop_requested())
                fail(Cause::Cancelled, "stopped");
            std::optional<capture::Launch> launch = m_recording.launchOf(kernel);
            if (!launch && kernel.launches < m_settings.launch)
                return {.reason = concat("it has no launch ", m_settings.launch)};
            if (!launch)
                return {.reason = "it was launched only from the device, or from a graph that allocates "
                                  "memory or has conditions"};
            if (!launch->problem.empty())
                return {.reason = launch->problem};
            const Target& target = targetFor(kernel.backend, launch->device);
            return LaunchSaver(m_recording, kernel, std::move(*launch), target, m_folder, m_stop)
                .save(m_options.source);
        } catch (const std::exception&) {
            return {.reason = currentError().message};
        }
    }

private:
    bool isWanted(const std::string& name) const
    {
        return !m_settings.listOnly &&
               (m_settings.patterns.empty() || std::ranges::count(m_settings.patterns, name) > 0 ||
                (!m_patterns.empty() && capture::matchesAny(name, m_patterns)));
    }

    const Target& targetFor(Backend backend, const std::string& device)
    {
        if (const auto known = m_targets.find({backend, device}); known != m_targets.end())
            return known->second;
        const auto find = [&](const std::string& selector) {
            return findTargets(m_options.machines, {selector, backend}, m_stop).at(0);
        };
        try {
            return m_targets[{backend, device}] =
                       find(m_options.selector.empty() ? std::string(trimmed(device)) : m_options.selector);
        } catch (const Failure&) {
            return m_targets[{backend, device}] = find(m_options.selector);
        }
    }

    const Recording& m_recording;
    const capture::Settings& m_settings;
    const ReplayOptions& m_options;
    std::stop_token m_stop;
    CaptureFolder m_folder;
    std::vector<std::string> m_patterns; ///< Those that are no kernel's name.
    std::map<std::pair<Backend, std::string>, Target> m_targets;
};

} // namespace

void checkAttachedSource(const std::string& path)
{
    readText(path, maxSourceBytes);
    if (!isKernelFile(path) || isPrecompiledFile(path))
        fail(Cause::Usage, "expected a file with the source of kernels", {path});
}

std::vector<KernelCapture> saveCaptures(const Recording& recording, const ReplayOptions& options,
                                        const std::stop_token& stop,
                                        const std::function<void(std::size_t, const KernelCapture&)>& done)
{
    CaptureSaver saver(recording, options, stop);
    std::vector<KernelCapture> captures;
    for (const ListedKernel& kernel : recording.listing().kernels) {
        captures.push_back(saver.save(kernel));
        if (done)
            done(captures.size() - 1, captures.back());
    }
    return captures;
}

} // namespace ks
