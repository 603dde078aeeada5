# The kernel compiler. LLVM, Clang and lld are linked statically, which makes weftc start six times as fast.
find_program(WEFT_LLVM_CONFIG llvm-config-22 REQUIRED)
function(weft_ask_llvm variable)
    execute_process(COMMAND ${WEFT_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    set(${variable} "${answer}" CACHE INTERNAL "")
endfunction()
weft_ask_llvm(WEFT_LLVM_PREFIX --prefix)
weft_ask_llvm(WEFT_LLVM_LIBRARIES --link-static --libs native nvptx passes irreader bitwriter linker coverage lto
              option frontenddriver frontendopenmp frontendhlsl windowsdriver dtlto)
# Debian's llvm-config names Polly, which it does not ship.
string(REGEX REPLACE "-lPolly[A-Z]*" "" llvm_libraries "${WEFT_LLVM_LIBRARIES}")
separate_arguments(llvm_libraries)

add_library(weft_llvm_headers INTERFACE)
target_include_directories(weft_llvm_headers SYSTEM INTERFACE ${WEFT_LLVM_PREFIX}/include)
# As a link directory, this would also be searched for shared libraries at each start.
target_link_options(weft_llvm_headers INTERFACE -L${WEFT_LLVM_PREFIX}/lib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
list(FILTER sources EXCLUDE REGEX "^(builtins|library)/")
add_library(weft_compiler STATIC ${sources})
target_compile_options(weft_compiler PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
target_link_libraries(weft_compiler PUBLIC weft_common weft_llvm_headers m)
target_link_libraries(weft_compiler INTERFACE
    clangCodeGen clangFrontend clangDriver clangOptions clangParse clangSerialization clangSema clangAPINotes clangEdit
    clangAnalysis clangAnalysisLifetimeSafety clangASTMatchers clangAST clangLex clangBasic clangSupport lldELF
    lldCommon ${llvm_libraries} -l:libz.a -l:libzstd.a)
target_link_options(weft_compiler INTERFACE -B${WEFT_LLVM_PREFIX}/bin -fuse-ld=lld)

# bindings/clang.cpp gives the reason for this.
foreach(method 3get 10getOrError)
    target_link_options(weft_compiler INTERFACE
        LINKER:--wrap=_ZN4llvm13TargetExtType${method}ERNS_11LLVMContextENS_9StringRefENS_8ArrayRefIPNS_4TypeEEENS4_IjEE)
endforeach()
target_link_options(weft_compiler INTERFACE
    LINKER:--wrap=_ZN5clang7CodeGen13CodeGenModule14getNullPointerEPN4llvm11PointerTypeENS_8QualTypeE)

# lld's link-time optimiser, which Weft never runs, registers Polly and every target. Those left out do nothing.
weft_ask_llvm(WEFT_LLVM_TARGETS --targets-built)
separate_arguments(targets UNIX_COMMAND "${WEFT_LLVM_TARGETS}")
set(absent _Z18getPollyPluginInfov)
foreach(target IN LISTS targets)
    if(NOT "-lLLVM${target}CodeGen" IN_LIST llvm_libraries)
        foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
            list(APPEND absent LLVMInitialize${target}${part})
        endforeach()
    endif()
endforeach()
list(TRANSFORM absent REPLACE ".+" "LINKER:--defsym=\\0=weft_absent_from_llvm")
target_link_options(weft_compiler INTERFACE ${absent})

set(base_header ${WEFT_LLVM_PREFIX}/lib/clang/22/include/opencl-c-base.h)
set(declarations ${CMAKE_CURRENT_SOURCE_DIR}/builtins/extension_declarations.h)
set_source_files_properties(frontend/opencl_c.c PROPERTIES
    COMPILE_DEFINITIONS "WEFT_CLANG_BASE_HEADER=\"${base_header}\";WEFT_EXTENSION_DECLARATIONS=\"${declarations}\"")

weft_give_spirv_names(spirv/names.c)

add_subdirectory(builtins)
target_link_libraries(weft_compiler PUBLIC weft_builtins)
target_link_libraries(weft_builtins INTERFACE weft_compiler)
