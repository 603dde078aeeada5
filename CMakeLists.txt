cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 DESCRIPTION "An OpenCL runtime for CPUs and NVIDIA GPUs" LANGUAGES C CXX)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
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
