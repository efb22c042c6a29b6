find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(kernelscope ${sources})
target_link_libraries(kernelscope PRIVATE ks_ui CLI11::CLI11)
target_precompile_headers(kernelscope PRIVATE ${KS_STANDARD_HEADERS})
