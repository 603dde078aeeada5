# Each NAME.c is a cmocka program linked with the runtime's own code: target unit_NAME, test unit/NAME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(unit_${name} ${source})
    set_target_properties(unit_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(unit_${name} PRIVATE weft_devices weft_test_support)
    add_test(NAME unit/${name} COMMAND unit_${name})
endforeach()
