set(WEFT_CTS_DIR "" CACHE PATH "A build of the Khronos OpenCL CTS, whose suites become the tests labelled cts")
if(NOT WEFT_CTS_DIR)
    return()
endif()
find_path(cts_programs computeinfo/test_computeinfo PATHS ${WEFT_CTS_DIR} PATH_SUFFIXES test_conformance
          NO_DEFAULT_PATH NO_CACHE)
if(NOT cts_programs)
    message(FATAL_ERROR "WEFT_CTS_DIR is '${WEFT_CTS_DIR}', which holds no built CTS: "
                        "there is no computeinfo/test_computeinfo in it or in its test_conformance folder")
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suites.txt)
file(STRINGS suites.txt suites REGEX "^[a-z]")
foreach(suite IN LISTS suites)
    separate_arguments(words UNIX_COMMAND "${suite}")
    list(POP_FRONT words name program)
    add_test(NAME cts/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-suite ${CMAKE_CURRENT_BINARY_DIR}/${name}.json
             ${cts_programs}/${program} ${words})
    set_tests_properties(cts/${name} PROPERTIES LABELS cts SKIP_RETURN_CODE 77 TIMEOUT 7200)
    weft_use_this_build(cts/${name})
endforeach()
