# What every process links.
ks_layer(ks_common common backends/*/facts)
target_link_libraries(ks_common PUBLIC nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(ks_common PRIVATE ${KS_STANDARD_HEADERS})
set_source_files_properties(common/base/Version.cpp PROPERTIES COMPILE_DEFINITIONS KS_VERSION="${PROJECT_VERSION}")
ks_hot_sources(common/base/Hash.cpp common/values/Scalar.cpp common/buffers/Fill.cpp common/buffers/Verify.cpp common/buffers/Tolerance.cpp
               common/buffers/BufferKernels.cpp
               common/buffers/BufferSummary.cpp common/buffers/BufferPicture.cpp common/expression/Node.cpp
               common/expression/Reduction.cpp common/expression/Operations.cpp common/timing/Statistics.cpp
               client/jobs/tune/Strategy.cpp)

# Two workers match only if they were built from the same sources.
file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS *.cpp *.h)
list(FILTER worker_sources EXCLUDE REGEX "/engine/(client|backends/[a-z]+/frontend)/")
set(script ${PROJECT_SOURCE_DIR}/cmake/ProtocolBuild.cmake)
add_custom_command(OUTPUT ProtocolBuild.cpp DEPENDS ${worker_sources} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} "-DSOURCES=${worker_sources}" -DVERSION=${PROJECT_VERSION}
                           -DOUTPUT=ProtocolBuild.cpp -P ${script})
target_sources(ks_common PRIVATE ProtocolBuild.cpp)

# The worker's children.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
ks_layer(ks_driver driver backends/*/runtime)
target_include_directories(ks_driver SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
target_link_libraries(ks_driver PUBLIC ks_common)
target_precompile_headers(ks_driver REUSE_FROM ks_common)

add_executable(kernelscope-worker)
ks_sources(kernelscope-worker worker backends/*/tools)
target_link_libraries(kernelscope-worker PRIVATE ks_driver)
target_precompile_headers(kernelscope-worker REUSE_FROM ks_common)
if(KERNELSCOPE_WORKER_ONLY)
  return()
endif()

find_package(tomlplusplus 3.3 REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
# Only the header: the library is loaded when a kernel first needs it.
file(GLOB LLVM_HEADERS /usr/lib/llvm-*/include)
find_path(CLANG_INCLUDE_DIR clang-c/Index.h HINTS ${LLVM_HEADERS} REQUIRED)

ks_layer(ks_client client backends/*/frontend)
target_include_directories(ks_client SYSTEM PRIVATE ${CLANG_INCLUDE_DIR})
target_link_libraries(ks_client PUBLIC ks_common
                      PRIVATE Qt6::Gui tomlplusplus::tomlplusplus ${ZIP_LIBRARY} ${DW_LIBRARY} ${ELF_LIBRARY})
target_precompile_headers(ks_client PRIVATE ${KS_STANDARD_HEADERS})
add_dependencies(ks_client kernelscope-worker)
