gclab_library(workloads gclab_runtime PkgConfig::gclab_compression)

# The Scheme library, in the order in which it loads, and the default program are compiled in.
set(library syntax lists numbers sequences control equality output)
list(TRANSFORM library REPLACE ".+" "lisp/library/\\0.scm")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library} lisp/default.scm)
foreach(path IN LISTS library)
  file(READ ${path} text)
  string(APPEND library_text "${text}")
endforeach()
file(READ lisp/default.scm default_text)
configure_file(lisp/sources.cpp.in sources.cpp @ONLY)
target_sources(gclab_workloads PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/sources.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/sources.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
