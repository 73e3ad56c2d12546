set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
gclab_add_folders()
