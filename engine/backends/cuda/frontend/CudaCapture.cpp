#include "engine/backends/cuda/frontend/CudaCapture.h"

#include "engine/backends/cuda/facts/NvrtcLog.h"
#include "engine/backends/cuda/frontend/Dwarf.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/SourceFiles.h"
#include "engine/common/source/Tokens.h"

#include <filesystem>

namespace ks::backends::cuda {
namespace {

constexpr std::size_t maxSourceCandidates = 4;

void addInjection(ProcessSpec& program, const std::string& libraries, bool saves)
{
    program.environment["CUDA_INJECTION64_PATH"] = libraries + "/libkernelscope-recorder.so";
    if (!saves)
        return;
    prependToVariable(program, "LD_AUDIT", libraries + "/libkernelscope-audit.so");
    program.environment["CUPY_CACHE_IN_MEMORY"] = "1";
}

std::vector<SourceCandidate> findSources(const std::string& spool, const std::string& kernel,
                                         const Bytes& cubin)
{
    namespace fs = std::filesystem;
    const std::string qualified = kernel.substr(0, kernel.find('<'));
    const std::string function = qualified.substr(qualified.rfind(':') + 1);
    std::vector<SourceCandidate> found;
    if (!isIdentifier(function))
        return found;
    for (const fs::directory_entry& entry : fs::directory_iterator(spool)) {
        if (entry.path().string().starts_with(spool + capture::nvrtcLogPrefix))
            std::ranges::move(compilesInLog(readFile(entry.path(), maxDataBytes), function),
                              std::back_inserter(found));
    }
    // CuPy's headers need CuPy's own CCCL, which does not mix with the toolkit's that a build here gets.
    std::erase_if(found, [](const SourceCandidate& compile) {
        return contains(compile.texts.at(compile.source.path), "<cupy/complex.cuh>");
    });
    for (const std::string& path : filesInLineTables(cubin)) {
        std::error_code absent;
        if (backendOfFile(path) != Backend::Cuda || isPrecompiledFile(path) ||
            fs::file_size(path, absent) > maxSourceBytes)
            continue;
        if (const std::string text = readText(path, maxSourceBytes);
            mentions(text, function) && mentions(text, "__global__"))
            found.push_back({{absolutePath(path), fs::path(path).parent_path()}});
    }
    found.resize(std::min(found.size(), maxSourceCandidates));
    return found;
}

} // namespace

std::vector<SourceCandidate> compilesInLog(std::string_view log, const std::string& function)
{
    std::vector<SourceCandidate> found;
    using capture::NvrtcField;
    std::string source, headerName;
    std::map<std::string, std::string> headers;
    std::vector<std::string> options;
    for (const std::string& field : split(log, '\0')) {
        const std::string text = field.empty() ? "" : field.substr(1);
        switch (static_cast<NvrtcField>(field[0])) {
        case NvrtcField::Source:
            source = text;
            headers.clear();
            options.clear();
            break;
        case NvrtcField::HeaderName: headerName = text; break;
        case NvrtcField::Header: headers[headerName] = text; break;
        case NvrtcField::Option: options.push_back(text); break;
        case NvrtcField::Folder: {
            SourceCandidate compile{
                {text + "/nvrtc-program.cu", text, std::exchange(options, {})}, {}, "nvrtc"};
            compile.texts[compile.source.path] = source;
            for (const auto& [name, header] : headers)
                compile.texts.emplace(absolutePath(name, text), header);
            if (std::ranges::any_of(compile.texts,
                                    [&](const auto& file) { return mentions(file.second, function); }))
                found.insert(found.begin(), std::move(compile));
        }
        }
    }
    return found;
}

const CaptureSupport& captureSupport()
{
    static const CaptureSupport row{addInjection, findSources,
                                    "if it uses CUDA, check that it finds a card, and that it passes its "
                                    "environment on to the process that does the work"};
    return row;
}

} // namespace ks::backends::cuda
