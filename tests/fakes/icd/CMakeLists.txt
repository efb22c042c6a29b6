add_library(fake_icd MODULE FakeIcd.cpp)
target_include_directories(fake_icd SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(fake_icd PRIVATE ${CMAKE_DL_LIBS})
# The loader has functions of the same names.
target_link_options(fake_icd PRIVATE -Wl,-Bsymbolic)
set_target_properties(fake_icd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(ks_test_support fake_icd)
