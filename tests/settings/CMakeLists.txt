gclab_tests(settings gclab_runtime)
