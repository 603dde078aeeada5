find_package(PNG REQUIRED)
add_executable(weft-demo demo.c)
# The demo compares its own arithmetic with the device's, bit for bit.
target_compile_options(weft-demo PRIVATE -ffp-contract=off)
target_link_libraries(weft-demo PRIVATE OpenCL PNG::PNG m)

add_test(NAME demo COMMAND weft-demo ${CMAKE_CURRENT_BINARY_DIR}/demo.png)
weft_use_this_build(demo)
