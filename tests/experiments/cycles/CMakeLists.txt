gclab_tests(cycles gclab_peers gclab_report)
add_dependencies(cycles_tests gclab)
