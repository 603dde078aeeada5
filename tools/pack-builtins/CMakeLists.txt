# A build-time tool, so it takes the shared LLVM, which links in a moment.
find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 REQUIRED)
execute_process(COMMAND ${WEFT_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(WEFT_SHARED_LLVM NAMES LLVM PATHS ${llvm_prefix}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(pack-builtins main.c)
target_include_directories(pack-builtins SYSTEM PRIVATE ${llvm_prefix}/include)
target_link_libraries(pack-builtins PRIVATE ${WEFT_SHARED_LLVM})
set_target_properties(pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
