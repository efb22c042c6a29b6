add_library(fake_cuda MODULE FakeCuda.cpp)
set_target_properties(fake_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(ks_test_support fake_cuda)
