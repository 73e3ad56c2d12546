gclab_tests(real_programs gclab_runner gclab_record gclab_verify)
target_compile_definitions(real_programs_tests PRIVATE
  GCLAB_TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")
add_dependencies(real_programs_tests gclab)
