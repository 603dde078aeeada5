# libFuzzer targets for the parsers in lib/common. `fuzzers` builds them, always with Clang, as bin/fuzz-NAME.
file(GLOB sources CONFIGURE_DEPENDS *.c)
# This keeps them compiling in every build.
add_library(weft_fuzz_targets OBJECT ${sources})

file(GLOB common CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/common/*.c)
add_custom_target(fuzzers)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(fuzzer ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzz-${name})
    add_custom_command(OUTPUT ${fuzzer} DEPENDS ${source} ${common} VERBATIM
        COMMAND ${WEFT_LLVM_PREFIX}/bin/clang -std=gnu${CMAKE_C_STANDARD} -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
                -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 -I${PROJECT_SOURCE_DIR}/lib -I${PROJECT_SOURCE_DIR}/include
                ${source} ${common} -o ${fuzzer})
    add_custom_target(fuzzer-${name} DEPENDS ${fuzzer})
    add_dependencies(fuzzers fuzzer-${name})
endforeach()
