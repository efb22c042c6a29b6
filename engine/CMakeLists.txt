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
list(FILTER worker_sources EXCLUDE REGEX "/engine/(client|recorder|backends/[a-z]+/(frontend|recorder|audit))/")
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
# A driver then gets the libstdc++ that it asks for, which may be newer than the system's.
# An unused part of that library needs glibc 2.36. GNU ld drops the need with the code, and mold does not.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  target_link_options(kernelscope-worker PRIVATE -static-libstdc++ -fuse-ld=bfd
                      LINKER:--exclude-libs,ALL,--gc-sections)
endif()
target_precompile_headers(kernelscope-worker REUSE_FROM ks_common)
if(KERNELSCOPE_WORKER_ONLY)
  return()
endif()

# What `capture` loads into other people's programs, which may bring an older C++ library than ours.
add_library(kernelscope-recorder MODULE)
ks_sources(kernelscope-recorder recorder backends/*/recorder)
target_include_directories(kernelscope-recorder SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(kernelscope-recorder PRIVATE ks_common)
target_link_options(kernelscope-recorder PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete,--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map)
add_library(kernelscope-audit MODULE backends/cuda/audit/NvrtcAudit.cpp)
target_compile_options(kernelscope-audit PRIVATE -fno-exceptions -fno-sanitize=all)
target_link_options(kernelscope-audit PRIVATE -fno-sanitize=all)
set_target_properties(kernelscope-audit PROPERTIES LINKER_LANGUAGE C)
target_link_options(kernelscope-audit PRIVATE LINKER:--as-needed)
set_target_properties(kernelscope-recorder kernelscope-audit PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernelscope)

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
add_dependencies(ks_client kernelscope-worker kernelscope-recorder kernelscope-audit)
