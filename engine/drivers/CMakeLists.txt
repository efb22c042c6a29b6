find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

ks_layer(ks_drivers RECURSE)
target_include_directories(ks_drivers SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
target_link_libraries(ks_drivers PUBLIC ks_protocol)
target_precompile_headers(ks_drivers REUSE_FROM ks_core)
