// The table of back ends. Each has a folder beside this file, with a part for each kind of process:
// facts/ (all of them), frontend/ (the client), tools/ (the worker) and runtime/ (a driver process).
#pragma once

/// A row has the back end's enumerator, and the namespace in which its folder defines facts(), frontEnd(),
/// tools() and serve(). The first row is the default.
#define KS_BACKENDS(X) X(OpenCl, opencl) X(Cuda, cuda)

namespace ks {

#define KS_ROW(name, space) name,
enum class Backend { KS_BACKENDS(KS_ROW) };
#undef KS_ROW

#define KS_ROW(name, space) Backend::name,
inline constexpr Backend allBackends[] = {KS_BACKENDS(KS_ROW)};
#undef KS_ROW

inline constexpr Backend defaultBackend = allBackends[0];

} // namespace ks
