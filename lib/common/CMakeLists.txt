# What the runtime and the compiler share. No LLVM and no C++.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(weft_common STATIC ${sources})
find_package(Threads REQUIRED)
target_link_libraries(weft_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
