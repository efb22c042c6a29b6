ks_layer(ks_system RECURSE)
target_link_libraries(ks_system PUBLIC ks_core ${CMAKE_DL_LIBS})
target_precompile_headers(ks_system REUSE_FROM ks_core)
