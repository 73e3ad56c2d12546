# Statistics, GC logs, figures and reports share one program, which links once.
gclab_tests(reporting gclab_report gclab_logs gclab_runner)
add_dependencies(reporting_tests gclab)
