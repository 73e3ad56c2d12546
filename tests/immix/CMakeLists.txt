gclab_tests(immix gclab_runner)
