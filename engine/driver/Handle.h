// Owns a driver's handle.
#pragma once

#include <utility>

namespace ks {

/// `Release` is a function object that frees a handle of type T.
template <class T, class Release>
class Handle {
public:
    explicit Handle(T value = {}) : m_value(value) {}
    Handle(Handle&& other) noexcept : m_value(std::exchange(other.m_value, {})) {}
    Handle& operator=(Handle other) noexcept
    {
        std::swap(m_value, other.m_value);
        return *this;
    }
    ~Handle()
    {
        if (m_value)
            Release()(m_value);
    }

    const T& get() const { return m_value; }
    /// For a call that creates the handle through a pointer.
    T* receive()
    {
        *this = Handle();
        return &m_value;
    }
    explicit operator bool() const { return m_value != T{}; }

private:
    T m_value;
};

} // namespace ks
