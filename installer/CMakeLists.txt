# What `cmake --install` lays out. The program finds its files from its own place, so any prefix serves, and the
# folders below the prefix are fixed.
set(generated ${CMAKE_CURRENT_BINARY_DIR})
foreach(pair man:kernelscope.1 bash:kernelscope.bash zsh:_kernelscope)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_FRONT pair kind file)
  add_custom_command(OUTPUT ${file} COMMAND kernelscope --generate ${kind} > ${file} DEPENDS kernelscope
                     COMMENT "Writing ${file} for ${kind}")
  list(APPEND files ${file})
endforeach()
add_custom_target(shell_support ALL DEPENDS ${files})
file(WRITE ${generated}/kernelscope-worker.1 ".so man1/kernelscope.1\n")

install(TARGETS kernelscope kernelscope-worker DESTINATION bin)
# The libraries for capturing; and the worker for older machines, if installer/portable-worker has built it.
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/kernelscope DESTINATION lib USE_SOURCE_PERMISSIONS OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/resources/ DESTINATION share/kernelscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/kernelscope
        FILES_MATCHING PATTERN *.md PATTERN *.png)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kernelscope)
install(FILES ${generated}/kernelscope.1 ${generated}/kernelscope-worker.1 DESTINATION share/man/man1)
install(FILES ${generated}/kernelscope.bash DESTINATION share/bash-completion/completions RENAME kernelscope)
install(FILES ${generated}/_kernelscope DESTINATION share/zsh/site-functions)
install(FILES desktop/kernelscope.desktop DESTINATION share/applications)
install(FILES desktop/kernelscope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES desktop/kernelscope.xml DESTINATION share/mime/packages)
install(FILES desktop/org.kernelscope.Kernelscope.metainfo.xml DESTINATION share/metainfo)
