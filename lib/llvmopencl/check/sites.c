/* The constants from which the runtime words its reports. */
#include "llvmopencl/check/parts.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 160, LONGEST_CALLERS = 400, SEARCH_DEPTH = 4 };

struct file {
    const char *path;
    LLVMValueRef name;
    struct weft_list lines; /* Where each starts, and then where another would. */
    struct weft_map texts;  /* By their start. */
};

static LLVMValueRef make_constant(LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(ir.unit->module, LLVMTypeOf(value), "");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef make_text(const char *text, size_t length)
{
    return make_constant(LLVMConstStringInContext2(ir.unit->context, text, length, false));
}

LLVMValueRef make_name(const char *kind, const char *identifier, size_t length)
{
    char text[128];
    snprintf(text, sizeof text, length ? "%s '%.*s'" : "a %s", kind, length < 80 ? (int)length : 80, identifier);
    return LLVMConstPtrToInt(make_text(text, strlen(text)), ir.i64);
}

/* After a #line directive, numbers no longer count the lines of the text. */
static bool renumbers_lines(const char *line, const char *end)
{
    line += strspn(line, " \t");
    if (line >= end || *line != '#')
        return false;
    line += 1 + strspn(line + 1, " \t");
    return starts_with(line, "line") || (*line >= '0' && *line <= '9');
}

static struct weft_list find_lines(const char *source, size_t size)
{
    struct weft_list lines = {};
    char *line = memcpy(TEMPORARY(char, size + 2), source, size), *end = line + size;
    while (line <= end) {
        if (renumbers_lines(line, end))
            return (struct weft_list){};
        weft_list_add(&lines, line);
        while (line < end && *line != '\n' && (*line != '\r' || line[1] == '\n'))
            line++;
        line++;
    }
    weft_list_add(&lines, line);
    return lines;
}

/* With -g, Clang cuts a path into a folder and the rest. */
static const char *path_of(LLVMMetadataRef file)
{
    unsigned length, folder_length;
    const char *name = LLVMDIFileGetFilename(file, &length), *folder = LLVMDIFileGetDirectory(file, &folder_length);
    if (!(ir.unit->kernel->flags & WEFT_BUILD_DEBUG) || !folder_length || !length || *name == '/' || *name == '<')
        folder_length = 0;
    char *path = TEMPORARY(char, folder_length + length + 2);
    sprintf(path, "%.*s%s%.*s", folder_length, folder_length ? folder : "", folder_length ? "/" : "", length,
            length ? name : "");
    return path;
}

static struct file *file_of(struct sites *sites, LLVMMetadataRef described)
{
    struct file *file = weft_map_get(&sites->files, described);
    if (file)
        return file;
    weft_map_set(&sites->files, described, file = TEMPORARY(struct file, 1));
    file->path = path_of(described);
    file->name = make_text(file->path, strlen(file->path));
    unsigned length;
    const char *text = LLVMDIFileGetSource(described, &length);
    if (length)
        file->lines = find_lines(text, length);
    return file;
}

/* Generated source may be one huge line, so only the part around the column is kept. */
static LLVMValueRef text_of(struct file *file, unsigned line, unsigned column, unsigned *first_column)
{
    if (line >= file->lines.count)
        return LLVMConstNull(ir.pointer);
    const char *start = file->lines.items[line - 1], *end = (const char *)file->lines.items[line] - 1;
    if (column > LONGEST_TEXT * 3 / 4 && column <= end - start)
        *first_column = column - LONGEST_TEXT / 2;
    start += *first_column - 1;
    if (!weft_map_get(&file->texts, start))
        weft_map_set(&file->texts, start, make_text(start, end - start < LONGEST_TEXT ? end - start : LONGEST_TEXT));
    return weft_map_get(&file->texts, start);
}

/* An access that was moved out of a loop has lost its line, which is nearly always that of its result's use. */
static LLVMMetadataRef find_location(LLVMValueRef instruction, unsigned depth)
{
    if (!LLVMIsAInstruction(instruction) || LLVMGetDebugLocLine(instruction))
        return LLVMIsAInstruction(instruction) ? LLVMInstructionGetDebugLoc(instruction) : nullptr;
    LLVMUseRef use = LLVMGetFirstUse(instruction);
    LLVMValueRef near = use                                   ? LLVMGetUser(use)
                        : opcode_of(instruction) == LLVMStore ? operand(instruction, 1)
                                                              : nullptr;
    return depth && near ? find_location(near, depth - 1) : nullptr;
}

static LLVMValueRef function_name_at(LLVMMetadataRef location)
{
    enum { OUTER_SCOPE = 1, NAME = 2 };
    LLVMValueRef scope = LLVMMetadataAsValue(ir.unit->context, LLVMDILocationGetScope(location));
    while (LLVMGetMetadataKind(LLVMValueAsMetadata(scope)) != LLVMDISubprogramMetadataKind)
        scope = operand(scope, OUTER_SCOPE);
    return operand(scope, NAME);
}

static void put_callers(struct sites *sites, LLVMMetadataRef callee, struct weft_bytes *text)
{
    for (LLVMMetadataRef call; text->size < LONGEST_CALLERS && (call = LLVMDILocationGetInlinedAt(callee));
         callee = call) {
        LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(call));
        /* Clang makes a kernel call its own body. */
        if (file && LLVMDILocationGetLine(call) && function_name_at(call) != function_name_at(callee))
            weft_bytes_printf(text, "%s%s:%u:%u", text->size ? ", from " : "", file_of(sites, file)->path,
                              LLVMDILocationGetLine(call), LLVMDILocationGetColumn(call));
    }
}

static LLVMValueRef callers_of(struct sites *sites, LLVMMetadataRef location)
{
    LLVMMetadataRef call = LLVMDILocationGetInlinedAt(location);
    LLVMValueRef callers = call ? weft_map_get(&sites->callers, call) : LLVMConstNull(ir.pointer);
    if (callers)
        return callers;
    struct weft_bytes text = {};
    put_callers(sites, location, &text);
    callers = text.size ? make_text(text.data, text.size) : LLVMConstNull(ir.pointer);
    weft_bytes_free(&text);
    weft_map_set(&sites->callers, call, callers);
    return callers;
}

static LLVMValueRef make_site(struct sites *sites, const struct site *site, unsigned followers)
{
    LLVMMetadataRef location = find_location(site->instruction, SEARCH_DEPTH);
    LLVMMetadataRef described = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : nullptr;
    LLVMValueRef name = LLVMConstNull(ir.pointer), text = name, callers = name;
    unsigned line = 0, column = 0, text_column = 1;
    if (described) {
        struct file *file = file_of(sites, described);
        line = LLVMDILocationGetLine(location);
        column = LLVMDILocationGetColumn(location);
        name = file->name;
        text = text_of(file, line, column, &text_column);
        callers = callers_of(sites, location);
    }
    uint32_t numbers[] = {line, column, text_column, sites->count++, site->kind, followers, site->offset, site->length};
    static_assert(3 * sizeof(char *) + sizeof numbers == sizeof(struct weft_site), "a field is missing");
    LLVMValueRef fields[] = {name, text, callers,
                             LLVMConstStringInContext2(ir.unit->context, (char *)numbers, sizeof numbers, true)};
    return LLVMConstStructInContext(ir.unit->context, fields, 4, false);
}

LLVMValueRef make_sites(struct sites *sites, const struct site *members, unsigned count)
{
    LLVMValueRef *values = TEMPORARY(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        values[i] = make_site(sites, &members[i], count - 1 - i);
    return LLVMConstPtrToInt(make_constant(LLVMConstArray2(LLVMTypeOf(values[0]), values, count)), ir.i64);
}
