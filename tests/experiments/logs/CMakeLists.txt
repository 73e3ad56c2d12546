gclab_tests(logs gclab_logs gclab_jvm_logs)
