# Each NAME.c is a cmocka program: target test_NAME, test api/NAME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(test_${name} ${source})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${name} PRIVATE weft_test_support)
    target_compile_definitions(test_${name} PRIVATE WEFT_TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
    add_test(NAME api/${name} COMMAND test_${name})
    set_tests_properties(api/${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
    weft_use_this_build(api/${name})
endforeach()

file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/spirv/modules/*.spvasm
     ${PROJECT_SOURCE_DIR}/tests/spirv/refused/capability.spvasm)
weft_assemble_spirv(test_spirv ${modules})
target_compile_definitions(test_spirv PRIVATE SPIRV_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/spirv")

weft_assemble_spirv(test_checks ${PROJECT_SOURCE_DIR}/tests/data/overrun.spvasm)
target_compile_definitions(test_checks PRIVATE SPIRV_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/spirv")
add_custom_command(OUTPUT overrun.bin DEPENDS weftc ../data/overrun.cl
    COMMAND weftc --check all ${PROJECT_SOURCE_DIR}/tests/data/overrun.cl -o overrun.bin)
target_sources(test_checks PRIVATE overrun.bin)
target_compile_definitions(test_checks PRIVATE OFFLINE_BINARY="${CMAKE_CURRENT_BINARY_DIR}/overrun.bin")
