ks_layer(ks_report RECURSE)
target_link_libraries(ks_report PUBLIC ks_core)
target_precompile_headers(ks_report REUSE_FROM ks_core)
