file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(kernelscope-worker ${sources})
target_link_libraries(kernelscope-worker PRIVATE ks_drivers)
target_precompile_headers(kernelscope-worker REUSE_FROM ks_core)
