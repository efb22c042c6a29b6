// Remembers the most recently used values by key. Any thread may use it.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace ks {

template <class T>
class Memo {
public:
    using Pointer = std::shared_ptr<const T>;

    /// `capacity` bounds the sum of the weights; the newest value is kept whatever it weighs.
    explicit Memo(std::uint64_t capacity) : m_capacity(capacity) {}

    Pointer find(const std::string& key)
    {
        const std::scoped_lock lock(m_mutex);
        const auto found = m_index.find(key);
        if (found == m_index.end())
            return nullptr;
        m_entries.splice(m_entries.begin(), m_entries, found->second);
        return found->second->value;
    }

    Pointer put(const std::string& key, T value, std::uint64_t weight = 1)
    {
        Pointer pointer = std::make_shared<const T>(std::move(value));
        const std::scoped_lock lock(m_mutex);
        remove(key);
        while (!m_entries.empty() && m_weight + weight > m_capacity)
            remove(std::string(m_entries.back().key));
        m_entries.push_front({key, pointer, weight});
        m_index[key] = m_entries.begin();
        m_weight += weight;
        return pointer;
    }

    void forget(const std::string& key)
    {
        const std::scoped_lock lock(m_mutex);
        remove(key);
    }

private:
    struct Entry {
        std::string key;
        Pointer value;
        std::uint64_t weight;
    };

    void remove(const std::string& key)
    {
        if (const auto found = m_index.extract(key)) {
            m_weight -= found.mapped()->weight;
            m_entries.erase(found.mapped());
        }
    }

    std::mutex m_mutex;
    std::list<Entry> m_entries; ///< The most recently used first.
    std::map<std::string, typename std::list<Entry>::iterator> m_index;
    std::uint64_t m_capacity, m_weight = 0;
};

} // namespace ks
