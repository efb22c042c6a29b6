add_subdirectory(core)
add_subdirectory(system)
add_subdirectory(protocol)
add_subdirectory(drivers)
add_subdirectory(worker)
if(KERNELSCOPE_WORKER_ONLY)
  return()
endif()
add_subdirectory(report)

find_package(tomlplusplus 3.3 REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
# Only the header: the library is loaded when a kernel first needs it.
file(GLOB LLVM_HEADERS /usr/lib/llvm-*/include)
find_path(CLANG_INCLUDE_DIR clang-c/Index.h HINTS ${LLVM_HEADERS} REQUIRED)

ks_layer(ks_engine FOLDERS bench check data experiment remote run signature survey tune)
target_include_directories(ks_engine SYSTEM PRIVATE ${CLANG_INCLUDE_DIR})
target_link_libraries(ks_engine PUBLIC ks_protocol
                      PRIVATE Qt6::Gui tomlplusplus::tomlplusplus ${DW_LIBRARY} ${ELF_LIBRARY})
target_precompile_headers(ks_engine PRIVATE ${KS_STANDARD_HEADERS})
add_dependencies(ks_engine kernelscope-worker)
