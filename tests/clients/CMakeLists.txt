# Real applications. They run only with `-L clients`, and each is skipped if it is not installed.
function(add_client name command)
    add_test(NAME clients/${name} COMMAND ${command})
    set_tests_properties(clients/${name} PROPERTIES LABELS clients SKIP_RETURN_CODE 77
        ENVIRONMENT "PYTHONDONTWRITEBYTECODE=1;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
    weft_use_this_build(clients/${name})
endfunction()

function(add_library_client name header libraries)
    find_file(WEFT_${name}_HEADER ${header})
    if(WEFT_${name}_HEADER AND NOT WEFT_SANITIZE)
        add_executable(client-${name} ${name}.c measure.c ${ARGN})
        target_link_libraries(client-${name} weft_test_support ${libraries})
        add_client(${name} client-${name})
    else()
        add_client(${name} "sh;-c;exit 77")
    endif()
endfunction()

foreach(name PyOpenCL OpenCV OpenMM FFmpeg hashcat darktable)
    add_client(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name})
endforeach()
add_library_client(CLBlast clblast_c.h clblast)
add_library_client(clFFT clFFT.h clFFT fourier.c)
add_library_client(VkFFT vkFFT.h "" fourier.c)
# The whole library is in its header, and takes long to optimise.
set_source_files_properties(VkFFT.c PROPERTIES COMPILE_OPTIONS -O0)
