# cmake -DSOURCES=… -DVERSION=… -DOUTPUT=… -P: writes the source file that names this build of the worker.
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace ks {
extern const char* const protocolBuildName = \"${VERSION}+${hash}\";
}
")
