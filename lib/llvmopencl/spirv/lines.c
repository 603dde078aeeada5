/* Source lines, which are all that is kept of debug information. Debuggers, profilers and remarks use them. */
#include "llvmopencl/spirv/reader.h"

#include "llvmopencl/ir.h"

#include <llvm-c/DebugInfo.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

static void start_compile_unit(struct spirv_reader *r, LLVMMetadataRef file)
{
    r->first_file = file;
    LLVMDIBuilderCreateCompileUnit(r->debug_builder, LLVMDWARFSourceLanguageOpenCL, file, "", 0, true, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    const char *flag = "Debug Info Version";
    LLVMAddModuleFlag(r->module, LLVMModuleFlagBehaviorWarning, flag, strlen(flag),
                      LLVMValueAsMetadata(spirv_i32(r, LLVMDebugMetadataVersion())));
}

static LLVMMetadataRef file_of(struct spirv_reader *r, struct spirv_entry *entry)
{
    if (!entry->file_name)
        spirv_fail(r, "%%%u does not name a file", entry->id);
    if (!entry->file)
        entry->file = LLVMDIBuilderCreateFile(r->debug_builder, entry->file_name, strlen(entry->file_name), "", 0);
    if (!r->first_file)
        start_compile_unit(r, entry->file);
    return entry->file;
}

static LLVMMetadataRef subprogram_of(struct spirv_reader *r, LLVMValueRef function, const char *name,
                                     LLVMMetadataRef file, unsigned line)
{
    if (!LLVMGetSubprogram(function)) {
        size_t length = name ? strlen(name) : 0;
        name = name ? name : LLVMGetValueName2(function, &length);
        LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(r->debug_builder, file, nullptr, 0, LLVMDIFlagZero);
        LLVMSetSubprogram(function, LLVMDIBuilderCreateFunction(r->debug_builder, file, name, length, "", 0, file, line,
                                                                type, true, true, line, LLVMDIFlagZero, true));
    }
    return LLVMGetSubprogram(function);
}

void spirv_set_location(struct spirv_reader *r, LLVMMetadataRef location)
{
    r->location = location;
    LLVMSetCurrentDebugLocation2(r->builder, location);
}

static void move_to(struct spirv_reader *r, struct spirv_entry *source, unsigned line, unsigned column)
{
    if (!r->function)
        return;
    LLVMMetadataRef file = file_of(r, source);
    LLVMMetadataRef scope = subprogram_of(r, r->function->function, r->function->name, file, line);
    if (LLVMDIScopeGetFile(scope) != file)
        scope = LLVMDIBuilderCreateLexicalBlockFile(r->debug_builder, scope, file, 0);
    spirv_set_location(r, LLVMDIBuilderCreateDebugLocation(r->context, line, column, scope, nullptr));
}

static LLVMValueRef read_string(struct spirv_reader *r)
{
    r->now.result->file_name = spirv_string(r);
    return nullptr;
}

static LLVMValueRef read_line(struct spirv_reader *r)
{
    struct spirv_entry *source = spirv_id(r);
    uint32_t line = spirv_word(r), column = spirv_word(r);
    move_to(r, source, line, column);
    return nullptr;
}

static LLVMValueRef read_no_line(struct spirv_reader *r)
{
    spirv_set_location(r, nullptr);
    return nullptr;
}

LLVMValueRef spirv_read_debug_instruction(struct spirv_reader *r, uint32_t instruction)
{
    if (instruction == NonSemanticShaderDebugInfo100DebugSource) {
        r->now.result->file_name = spirv_id(r)->file_name;
    } else if (instruction == NonSemanticShaderDebugInfo100DebugNoLine) {
        read_no_line(r);
    } else if (instruction == NonSemanticShaderDebugInfo100DebugLine) {
        struct spirv_entry *source = spirv_id(r);
        uint32_t line = spirv_constant_operand(r);
        spirv_id(r); /* The last line. */
        move_to(r, source, line, spirv_constant_operand(r));
    }
    return spirv_skip(r);
}

/* Lines survive inlining only if every function is described and every call has a place. */
void spirv_finish_lines(struct spirv_reader *r)
{
    if (!r->first_file)
        return;
    FOR_EACH_FUNCTION (function, r->module) {
        if (LLVMIsDeclaration(function))
            continue;
        LLVMMetadataRef scope = subprogram_of(r, function, nullptr, r->first_file, 0);
        FOR_EACH_INSTRUCTION_IN (instruction, function)
            if (LLVMIsACallInst(instruction) && !LLVMInstructionGetDebugLoc(instruction))
                LLVMInstructionSetDebugLoc(instruction,
                                           LLVMDIBuilderCreateDebugLocation(r->context, 0, 0, scope, nullptr));
    }
}

const struct spirv_rule spirv_line_rules[] = {
    SPIRV_RULE(String, read_string, .place = SPIRV_IN_MODULE),
    SPIRV_RULE(Line, read_line, .place = SPIRV_ANYWHERE),
    SPIRV_RULE(NoLine, read_no_line, .place = SPIRV_ANYWHERE),
    {},
};
