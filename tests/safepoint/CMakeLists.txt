gclab_tests(safepoint gclab_safepoint)

# Spin writes its verifier and its trails beside the model, so each check gets a copy.
function(gclab_check_model name definition verdict)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  configure_file(${PROJECT_SOURCE_DIR}/safepoint/safepoints.pml ${folder}/safepoints.pml COPYONLY)
  add_test(NAME SafepointModel.${name} WORKING_DIRECTORY ${folder}
    COMMAND spin -D${definition} -run -O1 -safety -n -m300000 safepoints.pml)
  set_tests_properties(SafepointModel.${name} PROPERTIES LABELS model
    PASS_REGULAR_EXPRESSION "${verdict}"
    FAIL_REGULAR_EXPRESSION "depth too small|out of memory")
endfunction()

gclab_check_model(IsSafeAndFreeOfDeadlock THREADS=3 "errors: 0")
gclab_check_model(AHeldThreadRunsWithoutTheFenceAfterRunning
  WITHOUT=fence_after_running "pan:1: assertion violated")
gclab_check_model(AHeldThreadRunsWithoutTheFenceAfterHolding
  WITHOUT=fence_after_holding "pan:1: assertion violated")
gclab_check_model(AWakeUpIsLostWithoutTheFenceAfterStopping
  WITHOUT=fence_after_stopping "pan:1: invalid end state")
