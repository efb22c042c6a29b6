find_package(CLI11 REQUIRED)

add_executable(kernelscope)
ks_sources(kernelscope .)
target_link_libraries(kernelscope PRIVATE ks_ui CLI11::CLI11)
target_precompile_headers(kernelscope PRIVATE ${KS_STANDARD_HEADERS})
