// A library that is loaded at run time, because it may be absent.
#pragma once

#include <string>
#include <vector>

namespace ks {

/// It is never unloaded: drivers leave threads and exit handlers behind.
class SharedLibrary {
public:
    /// Takes the first of the names that loads.
    explicit SharedLibrary(const std::vector<std::string>& names);

    explicit operator bool() const { return m_handle != nullptr; }
    const std::string& error() const { return m_error; } ///< Why none loaded.
    std::string path() const;

    void* symbol(const char* name) const;
    /// Leaves `function` null if the library lacks it.
    template <class Function>
    void resolve(Function*& function, const char* name) const
    {
        function = reinterpret_cast<Function*>(symbol(name));
    }

private:
    void* m_handle = nullptr;
    std::string m_error;
};

} // namespace ks
