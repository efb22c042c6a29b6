// Follows programs from their source, through binaries that the application caches, to their kernels.
#include "engine/backends/opencl/recorder/LayerState.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace ks::capture::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxHeaders = 1000;

std::vector<fs::path> includeFolders(const ProgramText& program)
{
    std::vector<fs::path> folders;
    const std::vector<std::string> words = splitWords(program.options);
    for (std::size_t k = 0; k < words.size(); ++k) {
        if (words[k].starts_with("-I"))
            folders.push_back(fs::path(program.folder) /
                              (words[k] == "-I" && k + 1 < words.size() ? words[k + 1] : words[k].substr(2)));
    }
    return folders;
}

/// They are read now, since programs often build from a temporary folder.
void readHeaders(const std::string& text, const fs::path& folder, ProgramText& program)
{
    std::vector<fs::path> folders = includeFolders(program);
    folders.insert(folders.begin(), folder);
    for (std::size_t at = 0; (at = text.find("include", at + 1)) != std::string::npos;) {
        const std::size_t open = text.find_first_not_of(" \t", at + 7);
        if (open == std::string::npos || (text[open] != '"' && text[open] != '<'))
            continue;
        const std::string name = text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1);
        for (const fs::path& base : folders) {
            const fs::path path = (base / name).lexically_normal();
            std::error_code absent;
            if (program.headers.contains(path) || program.headers.size() >= maxHeaders ||
                !fs::is_regular_file(path, absent))
                continue;
            std::ostringstream content;
            content << std::ifstream(path).rdbuf();
            readHeaders(program.headers[path] = content.str(), path.parent_path(), program);
        }
    }
}

ProgramState stateOf(cl_program program)
{
    const std::scoped_lock lock(layer().mutex);
    return layer().programs[program];
}

cl_program created(cl_program program, const std::function<ProgramState()>& describe)
{
    quietly([&] {
        ProgramState state = program ? describe() : ProgramState();
        const std::scoped_lock lock(layer().mutex);
        layer().programs[program] = std::move(state);
    });
    return program;
}

ProgramState stateOfText(ProgramText text)
{
    std::string all = text.options + join(text.sources, "\n");
    for (const auto& [path, header] : text.headers)
        all += header;
    return {.text = std::make_shared<const ProgramText>(std::move(text)), .identity = contentHash(all)};
}

cl_program createWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                            cl_int* code)
{
    return created(layer().driver.clCreateProgramWithSource(context, count, strings, lengths, code), [&] {
        std::string text;
        for (cl_uint k = 0; k < count; ++k)
            text += lengths && lengths[k] ? std::string_view(strings[k], lengths[k]) : strings[k];
        std::erase(text, '\0');
        return stateOfText({.sources = {text}});
    });
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                            const size_t* lengths, const unsigned char** binaries, cl_int* status,
                            cl_int* code)
{
    return created(
        layer().driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, status, code),
        [&] {
            const std::string hash = contentHash({reinterpret_cast<const char*>(binaries[0]), lengths[0]});
            const std::scoped_lock lock(layer().mutex);
            const auto known = layer().programsByBinary.find(hash);
            return known != layer().programsByBinary.end() ? known->second : ProgramState{.identity = hash};
        });
}

cl_program createWithIl(cl_context context, const void* il, size_t length, cl_int* code)
{
    return created(layer().driver.clCreateProgramWithIL(context, il, length, code), [&] {
        const std::string given(static_cast<const char*>(il), length);
        return ProgramState{.given = given, .identity = contentHash(given)};
    });
}

void noteBuild(cl_program program, const char* options, std::span<const cl_program> headers = {},
               const char** names = nullptr)
{
    created(program, [&] {
        ProgramState state = stateOf(program);
        state.options = options ? options : "";
        // A binary of a known source keeps the options with which that was built.
        if (!state.text || textOf(layer().driver.clGetProgramInfo, program, CL_PROGRAM_SOURCE).empty())
            return state;
        std::error_code gone;
        ProgramText text{fs::current_path(gone), state.options, state.text->sources};
        for (std::size_t k = 0; k < headers.size(); ++k) {
            if (const auto header = stateOf(headers[k]).text)
                text.headers[(fs::path(text.folder) / names[k]).lexically_normal()] = header->sources.at(0);
        }
        if (!Recorder::instance()->settings().listOnly)
            readHeaders(text.sources.at(0), text.folder, text);
        return stateOfText(std::move(text));
    });
}

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    BuildCallback callback, void* data)
{
    noteBuild(program, options);
    return layer().driver.clBuildProgram(program, count, devices, options, callback, data);
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      cl_uint headerCount, const cl_program* headers, const char** names,
                      BuildCallback callback, void* data)
{
    noteBuild(program, options, {headers, headers && names ? headerCount : 0}, names);
    return layer().driver.clCompileProgram(program, count, devices, options, headerCount, headers, names,
                                           callback, data);
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint partCount, const cl_program* parts, BuildCallback callback, void* data,
                       cl_int* code)
{
    return created(layer().driver.clLinkProgram(context, count, devices, options, partCount, parts, callback,
                                                data, code),
                   [&] {
                       ProgramText linked;
                       std::string identity;
                       bool complete = true;
                       for (cl_program part : std::span(parts, partCount)) {
                           const ProgramState state = stateOf(part);
                           identity += state.identity;
                           if (!(complete = complete && state.text))
                               continue;
                           linked.folder = state.text->folder;
                           linked.options +=
                               contains(linked.options, state.text->options) ? "" : ' ' + state.text->options;
                           linked.sources.insert(linked.sources.end(), state.text->sources.begin(),
                                                 state.text->sources.end());
                           linked.headers.insert(state.text->headers.begin(), state.text->headers.end());
                       }
                       return complete ? stateOfText(std::move(linked))
                                       : ProgramState{.identity = contentHash(identity)};
                   });
}

cl_int getProgramInfo(cl_program program, cl_program_info name, size_t size, void* value,
                      size_t* sizeReturned)
{
    const cl_icd_dispatch& cl = layer().driver;
    const cl_int code = cl.clGetProgramInfo(program, name, size, value, sizeReturned);
    if (code != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !value)
        return code;
    quietly([&] {
        std::vector<size_t> sizes(infoOf<cl_uint>(cl.clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
        cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(),
                            nullptr);
        const std::scoped_lock lock(layer().mutex);
        for (std::size_t k = 0; k < std::min(sizes.size(), size / sizeof(char*)); ++k) {
            if (const char* binary = static_cast<char**>(value)[k])
                layer().programsByBinary[contentHash({binary, sizes[k]})] = layer().programs[program];
        }
    });
    return code;
}

} // namespace

void hookPrograms(cl_icd_dispatch& table)
{
    table.clCreateProgramWithSource = createWithSource;
    table.clCreateProgramWithBinary = createWithBinary;
    table.clCreateProgramWithIL = createWithIl;
    table.clBuildProgram = buildProgram;
    table.clCompileProgram = compileProgram;
    table.clLinkProgram = linkProgram;
    table.clGetProgramInfo = getProgramInfo;
}

} // namespace ks::capture::opencl
