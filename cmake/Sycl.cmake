find_program(WEFT_DPCPP icpx DOC "Intel's DPC++ compiler, which the SYCL tests and benchmark need")

# Builds bin/<name> with DPC++, whatever the project's own compilers are. The sources are compiled as one, because
# most of the time goes into SYCL's headers.
function(weft_add_sycl_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;HEADERS;OPTIONS")
    cmake_path(GET WEFT_DPCPP PARENT_PATH bin)
    cmake_path(GET bin PARENT_PATH prefix)
    execute_process(COMMAND gcc -print-libgcc-file-name OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
    cmake_path(GET libgcc PARENT_PATH gcc_folder)

    list(TRANSFORM program_SOURCES REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
    string(JOIN "" includes ${includes})
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "${includes}")
    set(output ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
    add_custom_command(OUTPUT ${output} DEPENDS ${program_SOURCES} ${program_HEADERS} VERBATIM
        COMMAND ${WEFT_DPCPP} -fsycl --gcc-install-dir=${gcc_folder} -Wall -Wextra ${program_OPTIONS}
                -isystem ${prefix}/include ${name}.cpp -o ${output} -L${prefix}/lib -Wl,-rpath,${prefix}/lib -lOpenCL)
    add_custom_target(build-${name} ALL DEPENDS ${output})
endfunction()
