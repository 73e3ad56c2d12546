gclab_tests(docs gclab_process)
add_dependencies(docs_tests gclab)
