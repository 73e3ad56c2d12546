# gclab_library(NAME DEPENDENCY...): the library gclab_NAME, made of every source in this folder.
function(gclab_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(gclab_${name} STATIC ${sources})
  target_include_directories(gclab_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gclab_${name} PUBLIC ${ARGN})
endfunction()
