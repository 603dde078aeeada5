/* Moving the data of one vector of work-items between memory and registers. */
#pragma once

#include "llvmopencl/workgroup/addresses.h"

/* One vector of work-items, each moving `count` neighbouring elements. */
struct transfer {
    struct weft_widener *w;
    LLVMValueRef access;
    bool loads;
    LLVMTypeRef type;
    int64_t size;
    unsigned count;
    struct weft_addresses addresses;
    LLVMValueRef mask;
    bool streams, may_rise_evenly, may_rise_slowly;
    bool is_bundle; /* Then `vectors` are the pieces of the bundle's one. */
    LLVMValueRef vectors[MAX_RUN];
};

/* ---- transfer.c: one means each ---- */

/* Gives a new load or store the marks of the one that it stands for. */
LLVMValueRef finish_access(const struct transfer *t, LLVMValueRef access);
bool has_masked_form(const struct transfer *t);
/* Whether one piece of memory holds it all, as move_dense() needs. */
bool is_dense(const struct transfer *t);
void move_dense(struct transfer *t);
/* For 16 bytes at each address. */
void move_rows(struct transfer *t);
void move_scattered(struct transfer *t);
void cut_bundle(struct transfer *t, LLVMValueRef whole);

/* ---- transfer_choice.c: the best of those, by tests at run time where that pays ---- */

void move(struct transfer *t);
/* As move(), but first tests whether the addresses happen to be consecutive. */
void move_hopefully(struct transfer *t);
bool suits_window(const struct transfer *t);
void load_from_window(struct transfer *t);
