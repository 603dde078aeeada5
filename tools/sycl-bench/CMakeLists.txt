if(WEFT_DPCPP)
    weft_add_sycl_program(sycl-bench SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp OPTIONS -O2)
endif()
