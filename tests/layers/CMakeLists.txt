gclab_tests(layers)
