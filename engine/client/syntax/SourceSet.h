// The files of one program, as libclang is given them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace ks::syntax {

struct SourceSet {
    enum class Language { C, Cpp }; ///< OpenCL C; or C++ with CUDA's extensions.

    Language language = Language::C;
    std::map<std::string, std::string> files; ///< By absolute path. They hide the files on the disk.
    std::vector<std::string> mains;           ///< Joined in order.
    std::vector<std::string> includeDirs;
    std::vector<std::pair<std::string, std::string>> macros;
    std::vector<std::string> options; ///< Further arguments for clang, such as "-cl-std=CL2.0".
};

} // namespace ks::syntax
