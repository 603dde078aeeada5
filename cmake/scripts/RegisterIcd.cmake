# Writes weft.icd. This runs at install time, since `cmake --install --prefix` can change the prefix then.
set(prefix "${CMAKE_INSTALL_PREFIX}/")
cmake_path(ABSOLUTE_PATH prefix NORMALIZE)

# ICD loaders read only this folder, unless OCL_ICD_VENDORS names another.
set(system_vendors /etc/OpenCL/vendors)
if(NOT vendors AND prefix MATCHES "^/(usr/(local/)?)?$")
    set(vendors ${system_vendors})
elseif(NOT vendors)
    set(vendors "${prefix}etc/OpenCL/vendors")
endif()

# The dynamic linker searches /usr/lib, and a bare name keeps working wherever a package is unpacked.
set(library "${prefix}lib/libweft.so")
if(prefix STREQUAL "/usr/")
    set(library libweft.so)
endif()

set(icd "$ENV{DESTDIR}${vendors}/weft.icd")
message(STATUS "Installing: ${icd}")
file(INSTALL DESTINATION "${vendors}" TYPE DIRECTORY FILES "")
file(WRITE "${icd}" "${library}\n")
file(CHMOD "${icd}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${vendors}/weft.icd")
if(NOT vendors STREQUAL system_vendors)
    message(STATUS "To use Weft, set OCL_ICD_VENDORS=${vendors}/ or copy weft.icd to ${system_vendors}/")
endif()
