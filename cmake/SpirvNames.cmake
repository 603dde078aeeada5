# Lets `source` include spirv_names.inc: a row for each enumerant of spirv.h that the SPIR-V reader's messages may name.
function(weft_give_spirv_names source)
    find_file(WEFT_SPIRV_HEADER spirv/unified1/spirv.h REQUIRED)
    string(JOIN "|" families Op Capability AddressingModel MemoryModel ExecutionModel ExecutionMode StorageClass Dim
           BuiltIn Scope GroupOperation)
    set(enumerant "^ *Spv(${families})([A-Za-z0-9_]+) = ([0-9]+),$")
    file(STRINGS ${WEFT_SPIRV_HEADER} rows REGEX "${enumerant}")
    list(TRANSFORM rows REPLACE "${enumerant}" "{\"\\1\", \"\\2\", \\3},")
    list(JOIN rows "\n" text)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/generated/spirv_names.inc CONTENT "${text}\n")
    set_property(SOURCE ${source} APPEND PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
