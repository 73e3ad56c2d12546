cmake_minimum_required(VERSION 3.25)
project(gclab VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(GCLAB_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(GCLAB_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${GCLAB_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GCLAB_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

include(cmake/layers.cmake)

find_package(GTest REQUIRED)
include(GoogleTest)
enable_testing()
add_custom_target(tests)

gclab_add_folders()
