file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(differential ${sources})
target_compile_options(differential PRIVATE -ffp-contract=off)
target_link_libraries(differential PRIVATE OpenCL m)

function(add_differential_test name environment)
    add_test(NAME differential/${name} COMMAND differential --output ${CMAKE_CURRENT_BINARY_DIR} --shrink 20 ${ARGN})
    weft_use_this_build(differential/${name})
    set_property(TEST differential/${name} APPEND PROPERTY ENVIRONMENT ${environment})
endfunction()

add_differential_test(native "" --first 1 --count 40)
