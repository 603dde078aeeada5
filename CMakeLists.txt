cmake_minimum_required(VERSION 4.4)
project(Weft VERSION 0.1.0 DESCRIPTION "An OpenCL runtime for CPUs and NVIDIA GPUs" LANGUAGES C CXX)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Clang builds the sanitizers' and fuzzers' copies.
foreach(language C CXX)
    if(CMAKE_${language}_COMPILER_ID STREQUAL GNU AND CMAKE_${language}_COMPILER_VERSION VERSION_LESS 16)
        message(FATAL_ERROR "Weft needs GCC 16 or later, and ${CMAKE_${language}_COMPILER} is "
                            "${CMAKE_${language}_COMPILER_VERSION}. Set CC and CXX, and use an empty build folder")
    endif()
    set(CMAKE_${language}_STANDARD 23)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra $<$<BOOL:${WEFT_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 WEFT_VERSION="${PROJECT_VERSION}")
include_directories(include lib)

enable_testing()
# Every file in cmake/ defines helpers for the folders below.
file(GLOB helpers CONFIGURE_DEPENDS cmake/*.cmake)
foreach(helper IN LISTS helpers)
    include(${helper})
endforeach()

add_subdirectory(lib)
weft_add_subdirectories(tools)
weft_add_subdirectories(tests)
