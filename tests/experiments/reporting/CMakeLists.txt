# Statistics, GC logs, figures and reports share one program, which links once.
gclab_tests(reporting gclab_figures gclab_jvm_logs)
