ks_layer(ks_protocol RECURSE)
target_link_libraries(ks_protocol PUBLIC ks_system)
target_precompile_headers(ks_protocol REUSE_FROM ks_core)

# Two workers match only if they were built from the same sources.
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS ${engine}/*.cpp ${engine}/*.h)
list(FILTER worker_sources INCLUDE REGEX "/engine/(core|system|protocol|drivers|worker)/")
set(header ${CMAKE_CURRENT_BINARY_DIR}/ProtocolBuild.h)
set(script ${PROJECT_SOURCE_DIR}/cmake/ProtocolBuild.cmake)
add_custom_command(OUTPUT ${header} DEPENDS ${worker_sources} ${script} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                           -DOUTPUT=${header} -P ${script})
target_sources(ks_protocol PRIVATE ${header})
set_source_files_properties(Greeting.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
