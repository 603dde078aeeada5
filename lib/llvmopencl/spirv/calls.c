/* Calls to OpenCL C's built-in functions, under the Itanium names that Clang gives them. */
#include "llvmopencl/spirv/reader.h"

#include <string.h>

#define MAX_ARGUMENTS 12
#define MAX_LAYERS 4 /* Pointer, qualifiers, _Atomic, base. */

/* A type that has been spelt once is referred to by its place in `seen` afterwards. */
struct mangler {
    const char *text;
    const char *seen[MAX_ARGUMENTS * MAX_LAYERS];
    unsigned seen_count;
};

static const char *mangle_scalar(struct spirv_reader *r, LLVMTypeRef type, bool is_unsigned)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind: return "v";
    case LLVMHalfTypeKind: return "Dh";
    case LLVMFloatTypeKind: return "f";
    case LLVMDoubleTypeKind: return "d";
    default: break;
    }
    switch (spirv_is_integer(type) ? LLVMGetIntTypeWidth(type) : 0) {
    case 8: return is_unsigned ? "h" : "c";
    case 16: return is_unsigned ? "t" : "s";
    case 32: return is_unsigned ? "j" : "i";
    case 64: return is_unsigned ? "m" : "l";
    default: spirv_fail(r, "an operand has a type that is not supported here");
    }
}

/* Lists the parts of a type from the outside in. */
static unsigned split_layers(struct spirv_reader *r, const struct spirv_argument *argument, const char **layers)
{
    unsigned count = 0;
    LLVMTypeRef type = LLVMTypeOf(argument->value);
    if (argument->pointee) {
        unsigned space = LLVMGetPointerAddressSpace(type);
        const char *qualifier = argument->is_atomic ? "V" : argument->is_const ? "K" : "";
        layers[count++] = "P";
        if (space != WEFT_SPACE_PRIVATE)
            layers[count++] = spirv_format(r, "U3AS%u%s", space, qualifier);
        else if (*qualifier)
            layers[count++] = qualifier;
        if (argument->is_atomic)
            layers[count++] = "U7_Atomic";
        type = argument->pointee;
    }
    if (argument->type_name)
        layers[count++] = spirv_format(r, "%zu%s", strlen(argument->type_name), argument->type_name);
    else if (spirv_lanes(type) > 1)
        layers[count++] = spirv_format(r, "Dv%u_%s", spirv_lanes(type),
                                       mangle_scalar(r, spirv_scalar_of(type), argument->is_unsigned));
    else
        layers[count++] = mangle_scalar(r, type, argument->is_unsigned);
    return count;
}

static const char *find_substitution(struct spirv_reader *r, const struct mangler *mangler, const char *type)
{
    for (unsigned i = 0; i < mangler->seen_count; i++)
        if (strcmp(mangler->seen[i], type) == 0)
            return i == 0 ? "S_" : spirv_format(r, "S%c_", i <= 10 ? '0' + i - 1 : 'A' + i - 11);
    return nullptr;
}

static void mangle_argument(struct spirv_reader *r, struct mangler *mangler, const struct spirv_argument *argument)
{
    const char *layers[MAX_LAYERS], *types[MAX_LAYERS];
    unsigned count = split_layers(r, argument, layers);
    for (unsigned i = count; i-- > 0;)
        types[i] = i + 1 < count ? spirv_format(r, "%s%s", layers[i], types[i + 1]) : layers[i];

    unsigned spelt = 0;
    for (; spelt < count; spelt++) {
        const char *substitution = find_substitution(r, mangler, types[spelt]);
        mangler->text = spirv_format(r, "%s%s", mangler->text, substitution ? substitution : layers[spelt]);
        if (substitution)
            break;
    }
    while (spelt-- > 0) {
        bool is_scalar = spelt + 1 == count && strlen(types[spelt]) <= strlen("Dh");
        if (!is_scalar)
            mangler->seen[mangler->seen_count++] = types[spelt];
    }
}

LLVMValueRef spirv_built_in(struct spirv_reader *r, LLVMTypeRef result, const char *name,
                            const struct spirv_argument *arguments, size_t count)
{
    struct mangler mangler = {.text = spirv_format(r, "_Z%zu%s%s", strlen(name), name, count ? "" : "v")};
    LLVMValueRef values[MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        mangle_argument(r, &mangler, &arguments[i]);
        values[i] = arguments[i].value;
    }
    return spirv_call_named(r, result, mangler.text, values, count);
}

LLVMValueRef spirv_add_function(struct spirv_reader *r, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMAddFunction(r->module, name, type);
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, spirv_attribute(r, "convergent", 0));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, spirv_attribute(r, "nounwind", 0));
    return function;
}

LLVMValueRef spirv_declare(struct spirv_reader *r, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(r->module, name);
    if (function ? LLVMGlobalGetValueType(function) != type : LLVMGetNamedGlobal(r->module, name) != nullptr)
        spirv_fail(r, "the module gives the built-in function %s another type", name);
    return function ? function : spirv_add_function(r, name, type);
}

LLVMValueRef spirv_call(struct spirv_reader *r, LLVMValueRef function, LLVMValueRef *arguments, size_t count)
{
    LLVMValueRef call = LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    /* How a value is passed must be said on both sides. Index 0 is the result. */
    for (unsigned index = 0; index <= LLVMCountParams(function); index++) {
        unsigned attribute_count = LLVMGetAttributeCountAtIndex(function, index);
        if (!attribute_count)
            continue;
        LLVMAttributeRef *attributes = spirv_allocate(r, attribute_count, sizeof *attributes);
        LLVMGetAttributesAtIndex(function, index, attributes);
        for (unsigned i = 0; i < attribute_count; i++)
            LLVMAddCallSiteAttribute(call, index, attributes[i]);
    }
    return call;
}

LLVMValueRef spirv_call_named(struct spirv_reader *r, LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                              size_t count)
{
    LLVMTypeRef types[MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    return spirv_call(r, spirv_declare(r, name, LLVMFunctionType(result, types, count, false)), arguments, count);
}

LLVMValueRef spirv_intrinsic(struct spirv_reader *r, const char *name, LLVMValueRef *arguments, size_t count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMTypeRef type = count ? LLVMTypeOf(arguments[0]) : nullptr;
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(r->module, id, &type, LLVMIntrinsicIsOverloaded(id) ? 1 : 0);
    return LLVMBuildCall2(r->builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
}
