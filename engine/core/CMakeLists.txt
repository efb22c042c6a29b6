ks_layer(ks_core RECURSE)
target_link_libraries(ks_core PUBLIC nlohmann_json::nlohmann_json Threads::Threads)
target_precompile_headers(ks_core PRIVATE ${KS_STANDARD_HEADERS})
set_source_files_properties(Version.cpp PROPERTIES COMPILE_DEFINITIONS KS_VERSION="${PROJECT_VERSION}")
ks_hot_sources(Hash.cpp data/Scalar.cpp data/Fill.cpp data/Verify.cpp data/BufferSummary.cpp data/BufferPicture.cpp
               expression/Node.cpp expression/Reduction.cpp expression/Operations.cpp timing/Statistics.cpp tune/Strategy.cpp)
