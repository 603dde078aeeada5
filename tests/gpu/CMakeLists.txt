# Without a GPU, PTX can still be made, and assembled where NVIDIA's assembler is installed.
if(NOT WEFT_SANITIZE)
    find_program(WEFT_PTXAS ptxas HINTS /usr/local/cuda/bin)
    file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/bench/kernels/*.cl ../ir/gpu/*.cl)
    add_test(NAME gpu/assemble
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble $<TARGET_FILE:weftc> ${WEFT_PTXAS} ${kernels})
    set_tests_properties(gpu/assemble PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()

# The driver's own logic is tested without a GPU too, on a stand-in for NVIDIA's library that has two.
add_library(stand_in_cuda MODULE stand_in_cuda.c)
target_include_directories(stand_in_cuda PRIVATE ${PROJECT_SOURCE_DIR}/lib)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 C_VISIBILITY_PRESET default
                                               LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand-in)
add_test(NAME gpu/queues_on_stand_in COMMAND test_gpu_queues)
set_tests_properties(gpu/queues_on_stand_in PROPERTIES TIMEOUT 300
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:stand_in_cuda>)
weft_use_this_build(gpu/queues_on_stand_in)
