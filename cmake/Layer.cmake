# Declares the layers of docs/architecture.md.

set(KS_STANDARD_HEADERS <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
    <optional> <set> <span> <string> <thread> <variant> <vector> <nlohmann/json.hpp>)

# ks_sources(<target> <folder>...): adds all sources below these folders, which may be patterns.
#
# Most of the time for a small file goes to the templates that it shares with its neighbours, so the files of one
# folder are compiled together. Their private names must therefore differ.
function(ks_sources target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns} ${headers})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${target}/${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # Without this, moc overlooks a new header in a build folder that exists already.
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
endfunction()

# ks_layer(<target> <folder>...): a static library of those sources.
function(ks_layer target)
  add_library(${target} STATIC)
  ks_sources(${target} ${ARGN})
endfunction()

# Files whose loops run over whole buffers are compiled alone, and optimised fully in every build type.
function(ks_hot_sources)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno" SKIP_PRECOMPILE_HEADERS ON
                              SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
