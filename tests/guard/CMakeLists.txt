add_executable(guarded guarded.c ${PROJECT_SOURCE_DIR}/tools/weftc/guard.c)
set_target_properties(guarded PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(guarded PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(guarded PRIVATE weft_compiler)

add_test(NAME guard/time COMMAND guarded 0)
set_tests_properties(guard/time PROPERTIES TIMEOUT 60 PASS_REGULAR_EXPRESSION "limit of 1 seconds")
add_test(NAME guard/memory COMMAND guarded 128)
set_tests_properties(guard/memory PROPERTIES TIMEOUT 60 PASS_REGULAR_EXPRESSION "limit of 64 MiB")
