find_package(Qt6 REQUIRED COMPONENTS Test)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

ks_layer(ks_test_support support)
target_link_libraries(ks_test_support PUBLIC ks_client Qt6::Test Qt6::Widgets ${RAPIDCHECK_LIBRARY})
target_precompile_headers(ks_test_support PRIVATE ${KS_STANDARD_HEADERS} <QProcess> <QSignalSpy> <QTemporaryDir> <QTest>)
set_source_files_properties(support/Sandbox.cpp PROPERTIES COMPILE_DEFINITIONS KS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# A program links the layer that its folder mirrors, and those below it.
function(ks_test_program source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(${name} PRIVATE ks_test_support)
  target_precompile_headers(${name} REUSE_FROM ks_test_support)
  if(source MATCHES "^(ui|bench)/")
    target_link_libraries(${name} PRIVATE ks_ui)
  elseif(source MATCHES "^model/")
    target_link_libraries(${name} PRIVATE ks_model)
  elseif(source MATCHES "^engine/backends/")
    target_link_libraries(${name} PRIVATE ks_driver)
  endif()
  if(source MATCHES "^(app|bench|engine/backends)/")
    add_dependencies(${name} kernelscope)
  endif()
endfunction()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tst_*.cpp)
foreach(source IN LISTS tests)
  ks_test_program(${source})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RC_PARAMS=seed=1")
endforeach()

file(GLOB benchmarks CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bench/bench_*.cpp)
foreach(source IN LISTS benchmarks)
  ks_test_program(${source})
endforeach()

# The programs that tests capture. A sanitized recorder loads only into one that has the sanitizer's runtime.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(preload "export LD_PRELOAD='${runtime} libstdc++.so.6' ASAN_OPTIONS=\"$ASAN_OPTIONS:detect_leaks=0\"\n")
endif()
foreach(program python3 clinfo)
  file(GENERATE OUTPUT captured/${program} CONTENT "#!/bin/sh\n${preload}exec /usr/bin/${program} \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()

ks_test_program(ui/make_pictures.cpp)
add_subdirectory(fuzz)

# Stand-ins for drivers and links that misbehave.
file(GLOB fakes CONFIGURE_DEPENDS fakes/*/CMakeLists.txt)
foreach(list IN LISTS fakes)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
