# libFuzzer targets for Weft's parsers. `fuzzers` builds them, always with Clang, as bin/fuzz-NAME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
# This keeps them compiling, and linted, in every build.
add_library(weft_fuzz_targets OBJECT ${sources})

set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB common CONFIGURE_DEPENDS ${lib}/common/*.c)
file(GLOB reader CONFIGURE_DEPENDS ${lib}/llvmopencl/spirv/*.c)
set(clang ${WEFT_LLVM_PREFIX}/bin/clang -std=gnu${CMAKE_C_STANDARD} -O1 -g -fno-sanitize-recover=all
          -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -I${lib} -I${PROJECT_SOURCE_DIR}/include)
add_custom_command(OUTPUT common.o DEPENDS ${common} VERBATIM
    COMMAND ${clang} -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-link-runtime -r ${common} -o common.o)
add_custom_target(fuzzers)

function(add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;OPTIONS;DEPENDS")
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz-${name})
    add_custom_command(OUTPUT ${program} DEPENDS ${fuzzer_SOURCES} ${fuzzer_DEPENDS} common.o VERBATIM
        COMMAND ${clang} -fsanitize=fuzzer,address,undefined ${fuzzer_SOURCES} common.o ${fuzzer_OPTIONS} -o ${program})
    target_sources(fuzzers PRIVATE ${program})
endfunction()

foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_fuzzer(${name} SOURCES ${source})
endforeach()
# LLVM itself is not instrumented.
add_fuzzer(spirv DEPENDS spirv-read
    SOURCES ${reader} ${PROJECT_SOURCE_DIR}/tests/spirv/fuzz.c ${PROJECT_SOURCE_DIR}/tests/spirv/mutate.c
    OPTIONS -I${PROJECT_BINARY_DIR}/lib/llvmopencl/generated -isystem ${WEFT_LLVM_PREFIX}/include
            -L${WEFT_LLVM_PREFIX}/lib -lLLVM)
