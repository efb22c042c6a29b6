add_library(fake_cupti MODULE FakeCupti.cpp)
set_target_properties(fake_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(ks_test_support fake_cupti)
