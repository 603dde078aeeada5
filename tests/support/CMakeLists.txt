# Fixtures for the tests that reach Weft through the ICD loader.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET GLOBAL cmocka)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_test_support STATIC ${sources})
target_include_directories(weft_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weft_test_support PUBLIC PkgConfig::CMOCKA OpenCL m pthread)
