find_program(WEFT_FILECHECK FileCheck-22 REQUIRED)
add_executable(spirv-read read.c fuzz.c)
target_link_libraries(spirv-read PRIVATE weft_compiler)

file(GLOB modules CONFIGURE_DEPENDS modules/*.spvasm)
file(GLOB refused CONFIGURE_DEPENDS refused/*.spvasm)
weft_assemble_spirv(spirv-read ${modules} ${refused})
foreach(source IN LISTS modules refused)
    cmake_path(GET source STEM name)
    set(binary ${CMAKE_CURRENT_BINARY_DIR}/spirv/${name}.spv)
    add_test(NAME spirv.${name} COMMAND sh -c [["$0" print "$1" | "$2" "$3"]] $<TARGET_FILE:spirv-read> ${binary}
                                        ${WEFT_FILECHECK} ${source})
    if(source IN_LIST modules)
        add_test(NAME spirv.${name}.corrupted COMMAND spirv-read corrupt ${binary})
    endif()
endforeach()

# Not built by default. Only the reader is instrumented, and always by Clang.
file(GLOB reader CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/llvmopencl/spirv/*.c)
set(lib ${PROJECT_SOURCE_DIR}/lib)
add_custom_target(spirv-fuzzer DEPENDS spirv-read WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
    COMMAND ${WEFT_LLVM_PREFIX}/bin/clang -std=gnu${CMAKE_C_STANDARD} -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
            -D_GNU_SOURCE -I${lib} -I${PROJECT_BINARY_DIR}/lib/llvmopencl/generated -isystem ${WEFT_LLVM_PREFIX}/include
            ${reader} ${lib}/common/spirv_environment.c ${lib}/common/bytes.c fuzz.c mutate.c
            -L${WEFT_LLVM_PREFIX}/lib -lLLVM -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spirv-fuzzer)
