# The targets are plain functions, which tst_seeds replays in every build. The fuzz preset hands them to libFuzzer.
file(GLOB targets CONFIGURE_DEPENDS *Targets.cpp)
add_library(ks_fuzz STATIC ${targets})
set_target_properties(ks_fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(ks_fuzz PUBLIC ks_client)
target_precompile_headers(ks_fuzz REUSE_FROM ks_common)
target_link_libraries(tst_seeds PRIVATE ks_fuzz)

if(CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  add_executable(fuzzer Fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE ks_fuzz)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
