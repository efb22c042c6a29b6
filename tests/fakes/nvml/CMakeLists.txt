add_library(fake_nvml MODULE FakeNvml.cpp)
set_target_properties(fake_nvml PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(ks_test_support fake_nvml)
