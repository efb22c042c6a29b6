// The examples and templates that come with the product.
#pragma once

#include <QString>

#include <vector>

namespace ks {

struct Example {
    QString name;             ///< "saxpy"
    QString description;      ///< The comment on its experiment's first line.
    std::string openCl, cuda; ///< Paths of its experiments; one may be empty.
};

/// The first is the one to start with.
std::vector<Example> examples();
std::vector<Example> templates();

} // namespace ks
