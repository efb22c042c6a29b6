# Declares the layers of docs/architecture.md: one static library for each folder.

set(KS_STANDARD_HEADERS <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
    <optional> <set> <span> <string> <thread> <variant> <vector> <nlohmann/json.hpp>)

# ks_layer(<target> [RECURSE] [FOLDERS <subfolder>...]): the sources of this folder, and of those named.
function(ks_layer target)
  cmake_parse_arguments(LAYER "RECURSE" "" "FOLDERS" ${ARGN})
  if(LAYER_RECURSE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h *.qrc)
  else()
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
  endif()
  foreach(folder IN LISTS LAYER_FOLDERS)
    file(GLOB_RECURSE more CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    list(APPEND sources ${more})
  endforeach()
  add_library(${target} STATIC ${sources})
  # Without this, moc overlooks a new header in a build folder that exists already.
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
endfunction()

# Files whose loops run over whole buffers are optimised fully in every build type.
function(ks_hot_sources)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
