gclab_tests(suites gclab_suites)
add_dependencies(suites_tests gclab)
