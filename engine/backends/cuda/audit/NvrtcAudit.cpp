// An audit library for the dynamic linker, which records what a captured program compiles with NVRTC.
//
// CUPTI does not see NVRTC, and a preloaded library would miss programs that find it with dlsym. The linker
// loads this into every process, in a namespace of its own, so it uses nothing but the C library.
#include "engine/backends/cuda/facts/NvrtcLog.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

namespace {

using ks::capture::NvrtcField;
using Texts = const char* const*;

/// A process may load several versions of NVRTC, and each needs hooks of its own.
constexpr int maxLibraries = 4;

struct Nvrtc {
    int (*create)(void**, const char*, const char*, int, Texts, Texts);
    int (*compile)(void*, int, Texts);
};

Nvrtc libraries[maxLibraries];
int libraryCount = 0;
char logPath[4096];

/// Appends to the file of one of NVRTC's programs.
class Log {
public:
    explicit Log(const void* program)
    {
        char path[sizeof logPath + 64];
        std::snprintf(path, sizeof path, "%s-%d-%p", logPath, getpid(), program);
        m_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    }
    ~Log() { close(m_file); }

    void add(NvrtcField field, const char* text) const
    {
        if (text)
            dprintf(m_file, "%c%s%c", static_cast<char>(field), text, 0);
    }

private:
    int m_file;
};

template <int Library>
int createProgram(void** program, const char* source, const char* name, int count, Texts headers, Texts names)
{
    const int code = libraries[Library].create(program, source, name, count, headers, names);
    if (code != 0)
        return code;
    const Log log(*program);
    log.add(NvrtcField::Source, source);
    for (int k = 0; k < count; ++k) {
        log.add(NvrtcField::HeaderName, names[k]);
        log.add(NvrtcField::Header, headers[k]);
    }
    return code;
}

template <int Library>
int compileProgram(void* program, int count, Texts options)
{
    const int code = libraries[Library].compile(program, count, options);
    if (code != 0)
        return code;
    const Log log(program);
    for (int k = 0; k < count; ++k)
        log.add(NvrtcField::Option, options[k]);
    char folder[4096];
    log.add(NvrtcField::Folder, getcwd(folder, sizeof folder));
    return code;
}

constexpr Nvrtc hooks[maxLibraries] = {{createProgram<0>, compileProgram<0>},
                                       {createProgram<1>, compileProgram<1>},
                                       {createProgram<2>, compileProgram<2>},
                                       {createProgram<3>, compileProgram<3>}};

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

unsigned la_version(unsigned version)
{
    const char* spool = std::getenv("KERNELSCOPE_CAPTURE");
    if (spool)
        std::snprintf(logPath, sizeof logPath, "%s%s", spool, ks::capture::nvrtcLogPrefix);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

unsigned la_objopen(link_map* library, Lmid_t, std::uintptr_t* cookie)
{
    const char* name = std::strstr(library->l_name, "/libnvrtc");
    if (!*logPath || !name || std::strstr(name, "builtins") || libraryCount == maxLibraries)
        return LA_FLG_BINDFROM;
    *cookie = static_cast<std::uintptr_t>(libraryCount++);
    return LA_FLG_BINDTO;
}

std::uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned, std::uintptr_t*, std::uintptr_t* owner,
                            unsigned* flags, const char* name)
{
    *flags |= LA_SYMB_NOPLTENTER | LA_SYMB_NOPLTEXIT;
    const std::uintptr_t library = *owner;
    if (library < maxLibraries && std::strcmp(name, "nvrtcCreateProgram") == 0) {
        libraries[library].create = reinterpret_cast<decltype(Nvrtc::create)>(symbol->st_value);
        return reinterpret_cast<std::uintptr_t>(hooks[library].create);
    }
    if (library < maxLibraries && std::strcmp(name, "nvrtcCompileProgram") == 0) {
        libraries[library].compile = reinterpret_cast<decltype(Nvrtc::compile)>(symbol->st_value);
        return reinterpret_cast<std::uintptr_t>(hooks[library].compile);
    }
    return symbol->st_value;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
