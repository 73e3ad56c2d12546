# Writes the file `stamp`, and leaves it untouched if nothing in it has changed.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${stamp} @ONLY CONTENT [[
#include "experiments/results/build_stamp.hpp"

const gclab::BuildStamp gclab::build_stamp{"@version@", "@commit@", "@compiler@", R"~(@flags@)~"};
]])
