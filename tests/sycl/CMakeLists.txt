if(NOT WEFT_DPCPP)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# Each set of flags makes DPC++ emit different SPIR-V.
set(options_default "")
set(options_precise -O2 -fp-model=precise)
set(options_debug -O0 -g)
foreach(flavour default precise debug)
    weft_add_sycl_program(sycl-${flavour} SOURCES ${sources} HEADERS harness.h OPTIONS ${options_${flavour}})
    add_test(NAME sycl.${flavour} COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sycl-${flavour})
    set_tests_properties(sycl.${flavour} PROPERTIES LABELS sycl
        ENVIRONMENT "SYCL_DEVICE_ALLOWLIST=BackendName:opencl;LD_PRELOAD=$<TARGET_FILE:weft-graph-update>")
    weft_use_this_build(sycl.${flavour})
endforeach()
