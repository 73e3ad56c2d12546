# Refuses a compiler that is too old, before it can fail deep inside a template. gclab's own build
# reads this, and so does find_package(gclab).
if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19))
  string(REPLACE GNU GCC gclab_compiler ${CMAKE_CXX_COMPILER_ID})
  message(FATAL_ERROR
    " gclab needs GCC 12 or later, or Clang 19 or later.\n"
    " ${CMAKE_CXX_COMPILER} is ${gclab_compiler} ${CMAKE_CXX_COMPILER_VERSION}.\n"
    " Delete ${CMAKE_BINARY_DIR}, and build again with CXX=g++-12 or CXX=clang++-19 set.")
endif()
