gclab_library(peers gclab_configuration gclab_results gclab_runner gclab_jvm_logs)

# The Java twins travel inside the program, so that it works from any folder.
file(GLOB twins CONFIGURE_DEPENDS java/*.java)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${twins})
foreach(twin IN LISTS twins)
  cmake_path(GET twin STEM name)
  file(READ ${twin} text)
  string(APPEND entries "{\"${name}\", R\"java(${text})java\"},\n")
endforeach()
file(CONFIGURE OUTPUT java_sources.cpp @ONLY CONTENT [[
#include "experiments/peers/jdk.hpp"

// NOLINTNEXTLINE(readability-function-size): it is all data.
std::map<std::string, std::string_view> gclab::java_sources() { return {@entries@}; }
]])
target_sources(gclab_peers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/java_sources.cpp)
