#include "llvmopencl/program/graph.h"

#include "llvmopencl/bindings/bindings.h"
#include "llvmopencl/ir.h"
#include "llvmopencl/unit.h"

struct weft_node *weft_graph_node(struct weft_graph *graph, LLVMValueRef value)
{
    struct weft_node *node;
    HASH_FIND_PTR(graph->nodes, &value, node);
    if (!node) {
        node = weft_allocate(1, sizeof *node);
        node->value = value;
        HASH_ADD_PTR(graph->nodes, value, node);
    }
    return node;
}

static void add_operands(struct weft_graph *graph, LLVMValueRef user, struct weft_bytes *edges)
{
    int count = LLVMGetNumOperands(user);
    for (int i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(user, i);
        if (!operand || !LLVMIsAConstant(operand) || !(LLVMIsAGlobalValue(operand) || LLVMGetNumOperands(operand)))
            continue;
        struct weft_edge edge = {weft_graph_node(graph, operand), LLVMIsACallInst(user) && i == count - 1};
        weft_bytes_append(edges, &edge, sizeof edge);
    }
}

static void find_edges(struct weft_graph *graph, struct weft_node *node)
{
    struct weft_bytes edges = {};
    if (LLVMIsAFunction(node->value)) {
        graph->has_unreadable_body |= !weft_llvm_load_body(node->value);
        FOR_EACH_INSTRUCTION_IN (instruction, node->value)
            add_operands(graph, instruction, &edges);
    } else {
        add_operands(graph, node->value, &edges);
    }
    if (edges.failed)
        weft_give_up("the compiler ran out of memory");
    node->edges = (struct weft_edge *)edges.data;
    node->edge_count = edges.size / sizeof *node->edges;
    node->has_edges = true;
}

struct weft_node *weft_graph_reach_more(struct weft_graph *graph, LLVMValueRef root)
{
    struct weft_node *first = weft_graph_node(graph, root), *last = first;
    if (first->visit == graph->visit + 1)
        return nullptr;
    first->visit = graph->visit + 1;
    first->next_reached = nullptr;
    for (struct weft_node *node = first; node; node = node->next_reached) {
        if (!node->has_edges)
            find_edges(graph, node);
        for (size_t i = 0; i < node->edge_count; i++) {
            struct weft_node *to = node->edges[i].to;
            if (to->visit == first->visit)
                continue;
            to->visit = first->visit;
            to->next_reached = nullptr;
            last->next_reached = to;
            last = to;
        }
    }
    return first;
}

struct weft_node *weft_graph_reach(struct weft_graph *graph, LLVMValueRef root)
{
    graph->visit++;
    return weft_graph_reach_more(graph, root);
}

bool weft_graph_was_reached(struct weft_graph *graph, LLVMValueRef value)
{
    struct weft_node *node;
    HASH_FIND_PTR(graph->nodes, &value, node);
    return node && node->visit == graph->visit + 1;
}

void weft_graph_free(struct weft_graph *graph)
{
    struct weft_node *node = graph->nodes;
    HASH_CLEAR(hh, graph->nodes);
    while (node) {
        struct weft_node *next = node->hh.next;
        free(node->edges);
        free(node);
        node = next;
    }
}
