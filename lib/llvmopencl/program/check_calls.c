/* Code is generated at a kernel's first launch, so what would fail then has to be found at build time. */
#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/library/library.h"
#include "llvmopencl/lower/lower.h"
#include "llvmopencl/program/graph.h"
#include "llvmopencl/program/program.h"

enum { UNSEEN, ON_PATH, CLEARED };

static void describe(LLVMValueRef global, struct weft_bytes *text)
{
    const char *name = weft_name_of(global);
    weft_llvm_demangle(weft_has_prefix(name, WEFT_KERNEL_BODY_PREFIX) ? name + strlen(WEFT_KERNEL_BODY_PREFIX) : name,
                       text);
}

static void report(struct weft_unit *unit, LLVMValueRef subject, const char *fault, LLVMValueRef user)
{
    struct weft_bytes subject_name = {}, user_name = {};
    describe(subject, &subject_name);
    describe(user, &user_name);
    weft_unit_error(unit, "'%s', which '%s' uses, %s", weft_bytes_text(&subject_name), weft_bytes_text(&user_name),
                    fault);
    weft_bytes_free(&subject_name);
    weft_bytes_free(&user_name);
}

static bool is_defined(LLVMValueRef global)
{
    const char *name = weft_name_of(global);
    if (!LLVMIsDeclaration(global) || weft_has_prefix(name, "llvm.") || weft_has_prefix(name, "__weft_"))
        return true;
    return LLVMIsAFunction(global) && (weft_is_lowered(name) || weft_is_builtin(name, strlen(name)));
}

static void find_recursion(struct weft_unit *unit, struct weft_node *caller)
{
    caller->mark = ON_PATH;
    for (size_t i = 0; i < caller->edge_count && !unit->has_failed; i++) {
        struct weft_node *callee = caller->edges[i].to;
        if (!caller->edges[i].is_call)
            continue;
        if (callee->mark == ON_PATH)
            report(unit, callee->value, "is recursive, and OpenCL allows no recursion", caller->value);
        else if (callee->mark == UNSEEN)
            find_recursion(unit, callee);
    }
    caller->mark = CLEARED;
}

static bool has_assembly(LLVMValueRef function)
{
    FOR_EACH_INSTRUCTION_IN (instruction, function) {
        LLVMValueRef assembly =
            LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : nullptr;
        size_t length = 0;
        if (assembly)
            LLVMGetInlineAsmAsmString(assembly, &length);
        /* An empty statement, which only holds back the optimiser, suits every device. */
        if (length)
            return true;
    }
    return false;
}

bool weft_check_calls(struct weft_unit *unit)
{
    struct weft_graph graph = {};
    FOR_EACH_FUNCTION (function, unit->module) {
        if (!weft_is_kernel(function))
            continue;
        for (struct weft_node *node = weft_graph_reach_more(&graph, function); node; node = node->next_reached) {
            if (LLVMIsAGlobalObject(node->value) && !is_defined(node->value))
                report(unit, node->value, "is not defined", function);
            else if (LLVMIsAFunction(node->value) && has_assembly(node->value))
                report(unit, node->value, "holds inline assembly, which Weft does not compile", function);
        }
    }
    for (struct weft_node *node = graph.nodes; node; node = node->hh.next)
        if (node->mark == UNSEEN)
            find_recursion(unit, node);
    weft_graph_free(&graph);
    return !unit->has_failed;
}
