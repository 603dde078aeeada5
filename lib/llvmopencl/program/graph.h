/* Which functions and globals refer to which. Edges are found when they are first followed. */
#pragma once

#include <llvm-c/Core.h>
#include <uthash.h>

struct weft_edge {
    struct weft_node *to;
    bool is_call;
};

/* A function, a global variable, or a constant made of others. */
struct weft_node {
    LLVMValueRef value;
    struct weft_edge *edges;
    size_t edge_count;
    bool has_edges;
    unsigned visit;                 /* Of the last search that reached it. */
    struct weft_node *next_reached; /* In that search. */
    int mark;                       /* For the graph's user. Starts as 0. */
    UT_hash_handle hh;
};

/* Starts zeroed. */
struct weft_graph {
    struct weft_node *nodes;
    unsigned visit;
    bool has_unreadable_body;
};

struct weft_node *weft_graph_node(struct weft_graph *graph, LLVMValueRef value);

/* Lists `root` and all that it leads to, by next_reached, with their edges. Loads the bodies that it meets. */
struct weft_node *weft_graph_reach(struct weft_graph *graph, LLVMValueRef root);

/* The same, but leaves out what the searches since the last weft_graph_reach() have listed. May return null. */
struct weft_node *weft_graph_reach_more(struct weft_graph *graph, LLVMValueRef root);

bool weft_graph_was_reached(struct weft_graph *graph, LLVMValueRef value);
void weft_graph_free(struct weft_graph *graph);
