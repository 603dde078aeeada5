# Each .ll or .cl file below is a test, made of the shell commands on its RUN: lines.
find_program(WEFT_FILECHECK FileCheck HINTS ${WEFT_LLVM_PREFIX}/bin REQUIRED)
cmake_path(GET WEFT_FILECHECK PARENT_PATH llvm_programs)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.ll *.cl)
foreach(test IN LISTS tests)
    add_test(NAME ir/${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-test ${CMAKE_CURRENT_SOURCE_DIR}/${test})
    set_tests_properties(ir/${test} PROPERTIES LABELS ir TIMEOUT 120 ENVIRONMENT_MODIFICATION
        "PATH=path_list_prepend:${llvm_programs};PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
