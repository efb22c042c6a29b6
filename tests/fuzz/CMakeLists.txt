# The targets are plain functions, which tst_seeds replays in every build. The fuzz preset hands them to libFuzzer.
add_library(ks_fuzz STATIC Fuzzer.cpp Targets.cpp DataTargets.cpp ExperimentTargets.cpp SourceTargets.cpp
            MessageTargets.cpp)
target_link_libraries(ks_fuzz PUBLIC ks_report ks_protocol)
target_precompile_headers(ks_fuzz REUSE_FROM ks_core)
target_link_libraries(tst_seeds PRIVATE ks_fuzz)

if(NOT CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  target_link_libraries(ks_fuzz PUBLIC ks_engine)
  return()
endif()

# Of the engine, only its parsers are built.
find_package(tomlplusplus REQUIRED)
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB parsers CONFIGURE_DEPENDS ${engine}/experiment/*.cpp)
add_executable(fuzzer ${parsers} ${engine}/Files.cpp ${engine}/signature/Dwarf.cpp ${engine}/remote/Launchers.cpp
               ${engine}/remote/Vetting.cpp)
target_link_libraries(fuzzer PRIVATE ks_fuzz Qt6::Core tomlplusplus::tomlplusplus ${DW_LIBRARY} ${ELF_LIBRARY})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
