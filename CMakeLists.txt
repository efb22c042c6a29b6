cmake_minimum_required(VERSION 3.22)
project(Kernelscope VERSION 0.1.0 LANGUAGES C CXX)

option(KERNELSCOPE_WERROR "Treat compiler warnings as errors" OFF)
option(KERNELSCOPE_TESTS "Build the tests and benchmarks" ON)
option(KERNELSCOPE_WORKER_ONLY "Build only kernelscope-worker, which needs no Qt" OFF)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Layer.cmake)

add_subdirectory(engine)
if(NOT KERNELSCOPE_WORKER_ONLY)
  add_subdirectory(model)
  add_subdirectory(ui)
  add_subdirectory(app)
  add_subdirectory(installer)
  if(KERNELSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()

  # The build tree has the shape of an installed one, so that one rule finds the resources in both.
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/resources ${PROJECT_BINARY_DIR}/share/kernelscope SYMBOLIC)
endif()
