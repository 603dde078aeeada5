# libweft.so: the API layer and the drivers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(weft SHARED ${sources})
target_link_libraries(weft PRIVATE weft_devices weft_common m)
set_target_properties(weft PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# -Bsymbolic keeps the loader's functions of the same names from replacing ours. The library is never unloaded, since
# its threads may outlive a dlclose.
target_link_options(weft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--as-needed $<$<NOT:$<BOOL:${WEFT_SANITIZE}>>:LINKER:-z,defs>)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/weft.icd CONTENT "$<TARGET_FILE:weft>\n")
