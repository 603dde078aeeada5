# Without a GPU, PTX can still be made, and assembled where NVIDIA's assembler is installed.
find_program(WEFT_PTXAS ptxas HINTS /usr/local/cuda/bin)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/bench/kernels/*.cl ../ir/gpu/*.cl)
add_test(NAME gpu/assemble COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble $<TARGET_FILE:weftc> ${WEFT_PTXAS} ${kernels})
set_tests_properties(gpu/assemble PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
