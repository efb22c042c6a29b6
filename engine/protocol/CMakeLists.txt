ks_layer(ks_protocol RECURSE)
target_link_libraries(ks_protocol PUBLIC ks_core ${CMAKE_DL_LIBS})
target_precompile_headers(ks_protocol REUSE_FROM ks_core)
