# A sanitizer build instruments the runtime and its API tests. It borrows the compiler and the test cache of an
# ordinary build: the compiler is another process, and building it again would take most of the time.
set(WEFT_SANITIZE "" CACHE STRING "Instrument the runtime: address (with leaks and undefined behaviour) or thread")
set(WEFT_ORDINARY_BUILD ${PROJECT_SOURCE_DIR}/build CACHE PATH "The build whose weftc a sanitizer build uses")

if(NOT WEFT_SANITIZE)
    set(WEFT_ORDINARY_BUILD ${PROJECT_BINARY_DIR})
    return()
elseif(WEFT_SANITIZE STREQUAL "address")
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(WEFT_SANITIZE STREQUAL "thread")
    set(sanitizer_flags -fsanitize=thread)
else()
    message(FATAL_ERROR "WEFT_SANITIZE is '${WEFT_SANITIZE}'; it must be address, thread or empty")
endif()

set(CMAKE_C_FLAGS_RELEASE "-O1 -g1 -fno-omit-frame-pointer")
add_compile_options(${sanitizer_flags})
add_link_options(${sanitizer_flags})
set(WEFT_ONLY_FOLDERS "/(lib/(CL|common|devices.*)|tests/(api|gpu|support|unit))$")

add_executable(weftc IMPORTED GLOBAL)
set_target_properties(weftc PROPERTIES IMPORTED_LOCATION ${WEFT_ORDINARY_BUILD}/bin/weftc)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${WEFT_ORDINARY_BUILD}/bin/weftc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weftc SYMBOLIC)
