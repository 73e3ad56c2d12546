# The program of docs/porting.md is cut from the page, and built by the page's own CMake lines.
set(page ${PROJECT_SOURCE_DIR}/docs/porting.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})

# Joins the page's blocks of one language.
function(gclab_porting_blocks language out)
  file(READ ${page} rest)
  set(blocks "")
  while(rest MATCHES "```${language}\n(.*)")
    set(rest "${CMAKE_MATCH_1}")
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} block)
    string(APPEND blocks "${block}")
  endwhile()
  set(${out} "${blocks}" PARENT_SCOPE)
endfunction()

gclab_porting_blocks(cpp program)
gclab_porting_blocks(text output)
gclab_porting_blocks(cmake commands)
file(CONFIGURE OUTPUT wiki.cpp CONTENT "@program@" @ONLY)
file(CONFIGURE OUTPUT wiki.txt CONTENT "@output@" @ONLY)
string(REGEX REPLACE ".*find_package\\(gclab REQUIRED\\)" "" commands "${commands}")
cmake_language(EVAL CODE "${commands}")

gclab_tests(porting gclab_runner gclab_process)
target_compile_definitions(porting_tests PRIVATE
  WIKI_PROGRAM="$<TARGET_FILE:wiki>" WIKI_OUTPUT="${CMAKE_CURRENT_BINARY_DIR}/wiki.txt")
add_dependencies(porting_tests wiki)
