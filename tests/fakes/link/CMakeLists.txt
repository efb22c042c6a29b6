add_executable(slow_link SlowLink.cpp)
target_link_libraries(slow_link PRIVATE Threads::Threads)
add_dependencies(ks_test_support slow_link)
