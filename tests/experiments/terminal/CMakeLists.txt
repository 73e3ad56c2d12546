gclab_tests(terminal gclab_terminal)
