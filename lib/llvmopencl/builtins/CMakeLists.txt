# Compiles the built-in library, cuts it into pieces and embeds them in the static library weft_builtins.
find_program(WEFT_CLANG NAMES clang-22 REQUIRED)
find_file(WEFT_LIBCLC nvptx64--.bc PATHS /usr/lib/clc REQUIRED)
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 REQUIRED)
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE)

set(flags -target spir64-unknown-unknown -cl-std=CL3.0 -O2 -fno-vectorize -fno-slp-vectorize -ffp-contract=off
    -cl-fp32-correctly-rounded-divide-sqrt -fno-strict-aliasing -fno-ident -fomit-frame-pointer
    -Wall $<$<BOOL:${WEFT_WERROR}>:-Werror> -I${CMAKE_CURRENT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/lib)

function(weft_compile_builtins source name)
    string(REPLACE "/" "-" stem ${name})
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/${stem})
    # The folders cpu/, avx512/ and nvptx/ hold what is particular to a target; every other one is common to all.
    set(layer common)
    if(source MATCHES "^(cpu|avx512|nvptx)/")
        set(layer ${CMAKE_MATCH_1})
    endif()
    add_custom_command(OUTPUT ${stem}.bc
        COMMAND ${WEFT_CLANG} ${flags} ${ARGN} -MD -MF ${stem}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                -o ${stem}.bc
        DEPENDS ${source} DEPFILE ${stem}.d COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_command(OUTPUT ${stem}.pieces COMMAND pack-builtins cut ${layer} ${stem}.bc ${stem}.pieces
        DEPENDS ${stem}.bc pack-builtins VERBATIM)
    set(pieces ${pieces} ${stem}.pieces PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(source IN LISTS sources)
    if(source MATCHES "^real/")
        weft_compile_builtins(${source} ${source}.32 -DREAL_BITS=32)
        weft_compile_builtins(${source} ${source}.64 -DREAL_BITS=64)
    elseif(source STREQUAL "integer.cl")
        # At -O2, LLVM turns the vectorisable 64-bit mul_hi into a 128-bit product.
        weft_compile_builtins(${source} ${source} -O1)
    elseif(source STREQUAL "nvptx/libclc.cl")
        weft_compile_builtins(${source} ${source} -target nvptx64-- -nogpulib -Xclang -mlink-builtin-bitcode
                              -Xclang ${WEFT_LIBCLC})
    else()
        weft_compile_builtins(${source} ${source})
    endif()
endforeach()

set(archive ${CMAKE_CURRENT_BINARY_DIR}/builtins.archive)
add_custom_command(OUTPUT ${archive} COMMAND pack-builtins join ${archive} ${pieces}
    DEPENDS ${pieces} pack-builtins VERBATIM)

# The assembler reads the archive, so a compiler cache would miss its changes were this not an assembly source.
enable_language(ASM)
configure_file(../library/archive.s.in archive.s)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/archive.s PROPERTIES OBJECT_DEPENDS ${archive})

file(GLOB linker_sources CONFIGURE_DEPENDS ../library/*.c)
add_library(weft_builtins STATIC ${linker_sources} ${CMAKE_CURRENT_BINARY_DIR}/archive.s)
target_include_directories(weft_builtins SYSTEM PRIVATE ${llvm_headers})
