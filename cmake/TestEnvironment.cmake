# Makes the tests named reach this build through the ICD loader, with a cache apart from the user's.
function(weft_use_this_build)
    set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT
        OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors/
        WEFT_CACHE_DIR=${WEFT_ORDINARY_BUILD}/test-cache)
endfunction()
