// Where the product's own files are, and where it keeps the user's.
#pragma once

#include <string>

namespace ks {

/// These are found relative to the running program, so an installation can be moved.
std::string workerPath();
std::string portableWorkerPath(const std::string& processor); ///< The one for other machines; may be absent.
std::string libraryDir();  ///< Holds the libraries that `capture` loads into a program.
std::string resourceDir(); ///< Holds examples/ and benchmarks/.

std::string manualDir(); ///< Holds README.md and docs/.
/// Qt's plug-ins, in an archive that brings its own Qt; otherwise there is no such folder.
std::string bundledPluginDir();

/// By the XDG conventions. The folders are not created.
std::string dataDir();
std::string cacheDir();

} // namespace ks
