#include "engine/common/system/SharedLibrary.h"

#include "engine/common/base/Text.h"

#include <dlfcn.h>
#include <link.h>

namespace ks {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names)
{
    for (const std::string& name : names) {
        m_handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (m_handle) {
            m_error.clear();
            return;
        }
        // A library that is there but broken says more than one that is missing.
        const std::string error = dlerror();
        if (m_error.empty() || !contains(error, concat(name, ": cannot open")))
            m_error = error;
    }
}

std::string SharedLibrary::path() const
{
    link_map* map = nullptr;
    return m_handle && dlinfo(m_handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* SharedLibrary::symbol(const char* name) const
{
    return m_handle ? dlsym(m_handle, name) : nullptr;
}

} // namespace ks
