gclab_tests(package gclab_process)
add_dependencies(package_tests gclab)
target_compile_definitions(package_tests PRIVATE GCLAB_BINARY_DIR="${PROJECT_BINARY_DIR}"
  GCLAB_COMPILER="${CMAKE_CXX_COMPILER}" GCLAB_IS_RELEASE=$<CONFIG:Release>)
