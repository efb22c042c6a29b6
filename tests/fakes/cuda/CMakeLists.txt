add_library(fake_cuda MODULE FakeCuda.cpp)
set_target_properties(fake_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(ks_test_support fake_cuda)

add_library(fake_traced_cuda MODULE FakeTracedCuda.cpp)
set_target_properties(fake_traced_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(fake_traced_cuda PRIVATE ks_common)
add_dependencies(ks_test_support fake_traced_cuda)
