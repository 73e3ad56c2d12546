# gclab_carry_java(TARGET HEADER FUNCTION): defines FUNCTION, which HEADER declares, to return the
# sources in this folder's java/ by class name. They travel inside the program, so that it works
# from any folder.
function(gclab_carry_java target header function)
  file(GLOB sources CONFIGURE_DEPENDS java/*.java)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    file(READ ${source} text)
    string(APPEND entries "{\"${name}\", R\"java(${text})java\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT java_sources.cpp @ONLY CONTENT [[
#include "@header@"

// NOLINTNEXTLINE(readability-function-size): it is all data.
std::map<std::string, std::string_view> @function@() { return {@entries@}; }
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/java_sources.cpp)
endfunction()
