# gclab_library(NAME DEPENDENCY...): the library gclab_NAME, made of every source in this folder.
# Unity builds parse each heavy header once a folder, which matters on two cores.
function(gclab_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(gclab_${name} STATIC ${sources})
  set_target_properties(gclab_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(gclab_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gclab_${name} PUBLIC ${ARGN})
endfunction()

# gclab_tests(NAME DEPENDENCY...): the test program NAME_tests, made of every source in this folder.
function(gclab_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_tests PRIVATE
    GCLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GCLAB_PROGRAM="${PROJECT_BINARY_DIR}/gclab")
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS ${name})
  add_dependencies(tests ${name}_tests)
endfunction()

# Adds each child folder that has a CMakeLists.txt.
function(gclab_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
