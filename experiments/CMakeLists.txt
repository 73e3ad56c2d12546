gclab_add_folders()

# A command may use any library here, so a new folder needs no line in another's list.
get_property(folders DIRECTORY PROPERTY SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL STATIC_LIBRARY AND NOT target STREQUAL gclab_commands)
      target_link_libraries(gclab_commands PUBLIC ${target})
    endif()
  endforeach()
endforeach()

# Nothing refers to a command by name, so the linker must be told to keep them all.
add_library(gclab_command_line INTERFACE)
gclab_offer(command_line)
target_link_libraries(gclab_command_line INTERFACE
  "$<LINK_LIBRARY:WHOLE_ARCHIVE,$<TARGET_NAME:gclab_commands>>")
