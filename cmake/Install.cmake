# `cmake --install` and `cpack -G DEB`. The library finds weftc at ../bin, so the layout under the prefix is fixed.
if(WEFT_SANITIZE)
    return()
endif()

set(WEFT_VENDORS_DIR "" CACHE PATH "Where to install weft.icd, if not in the usual place for the prefix")

# The Debian packages whose code is linked or embedded in what Weft installs. The last gives the terms of GCC's
# libstdc++ and libgcc, which weftc links statically.
set(WEFT_NOTICE_PACKAGES llvm-22-dev libclang-22-dev liblld-22-dev libclc-22 libxxhash-dev libzstd-dev
    zlib1g-dev uthash-dev spirv-headers opencl-c-headers libstdc++6)

function(weft_install)
    set(targets weft weftc weft-graph-update)
    add_custom_target(installable)
    add_dependencies(installable ${targets})
    install(TARGETS ${targets} LIBRARY DESTINATION lib RUNTIME DESTINATION bin)
    # In a folder of their own, so that they do not clash with PoCL's headers of the same names.
    install(DIRECTORY include/ DESTINATION include/weft-opencl)
    install(FILES LICENSE DESTINATION share/doc/weft RENAME copyright)
    install(DIRECTORY doc examples DESTINATION share/doc/weft)
    install(FILES README.md CHANGELOG.md DESTINATION share/doc/weft)
    foreach(package IN LISTS WEFT_NOTICE_PACKAGES)
        install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/weft/third-party RENAME ${package})
    endforeach()
    install(CODE "set(vendors [==[${WEFT_VENDORS_DIR}]==])")
    install(SCRIPT cmake/scripts/RegisterIcd.cmake)
endfunction()
# The targets do not exist yet.
cmake_language(DEFER CALL weft_install)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_CONTACT "The Weft developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Weft runs OpenCL and SYCL programs through the ICD loader. It brings its own\ncompiler, weftc, and needs no LLVM or CUDA toolkit.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
# weft.icd goes to /etc, outside the prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Compiled kernels call the first two, which nothing installed links to.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsleef3, libgcc-s1, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
include(CPack)
