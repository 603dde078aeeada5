file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(weftc ${sources})
target_link_libraries(weftc PRIVATE weft_compiler)
# Without relocations and a shared C++ library to load, it starts in half the time.
set_target_properties(weftc PROPERTIES POSITION_INDEPENDENT_CODE OFF LINKER_LANGUAGE CXX)
target_link_options(weftc PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections)
