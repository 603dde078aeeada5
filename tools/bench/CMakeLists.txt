file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(weft-bench ${sources})
target_compile_definitions(weft-bench PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels")
target_link_libraries(weft-bench PRIVATE OpenCL m)

add_test(NAME bench-results COMMAND weft-bench --size small --seconds 0)
weft_use_this_build(bench-results)
