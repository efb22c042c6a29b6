// The examples and templates that come with the product.
#pragma once

#include "engine/backends/Backends.h"

#include <QString>

#include <map>
#include <vector>

namespace ks {

struct Example {
    QString name;                         ///< "saxpy"
    QString description;                  ///< The comment on its experiment's first line.
    std::map<Backend, std::string> paths; ///< Of its experiments.

    /// The experiment for that back end, or else for another.
    std::string pathFor(Backend backend) const
    {
        return (paths.contains(backend) ? paths.find(backend) : paths.begin())->second;
    }
};

/// The first is the one to start with.
std::vector<Example> examples();
std::vector<Example> templates();

} // namespace ks
