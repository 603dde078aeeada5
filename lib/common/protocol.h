/* What the runtime asks of the compiler process, and what it gets back. Both sides are one build of Weft. */
#pragma once

#include "common/module.h"

/* Far above real use. A request that passes one is refused with a message. */
enum {
    WEFT_MAX_SOURCE_MIB = 256, /* Each source, header, included file or SPIR-V module. */
    WEFT_MAX_MESSAGE_MIB = 2047,
    WEFT_MAX_COMPILER_MIB = 8192,
    WEFT_MAX_COMPILER_SECONDS = 600,
    WEFT_MAX_TOKENS = 25 * 1000 * 1000,
    WEFT_MAX_MACRO_EXPANSIONS = 10 * 1000 * 1000,
    /* Source that explodes meets one of these long before the two above. */
    WEFT_MAX_MACRO_STEPS = 2 * 1000 * 1000, /* The tokens and expansions that one use of a macro leads to. */
    WEFT_MAX_MADE_TOKEN_KIB = 128,          /* The result of # or ##. */
    WEFT_MAX_INCLUSIONS = 100 * 1000,
    WEFT_MAX_INSTRUCTIONS = 20 * 1000 * 1000, /* Of a kernel, with the calls that must be inlined. */
};

enum weft_input_kind {
    WEFT_INPUT_SOURCE,          /* OpenCL C. */
    WEFT_INPUT_HEADER,          /* For the source to include by its name. */
    WEFT_INPUT_SPIRV,           /* A module. */
    WEFT_INPUT_SPIRV_CONSTANTS, /* For the module: pairs of a 32-bit id and a 64-bit value. */
    WEFT_INPUT_IR,              /* A module's portable IR. */
    WEFT_INPUT_KERNEL_INFO,     /* Of the kernel to generate code for. */
    WEFT_INPUT_VARIANT_SPEC,    /* The struct's bytes. */
};

struct weft_input {
    enum weft_input_kind kind;
    const char *name; /* Null counts as empty. */
    struct weft_span data;
};

/* Either a program binary of some enum weft_module_kind, or one of these. */
enum { WEFT_PRODUCT_CPU_CODE = 8, WEFT_PRODUCT_PTX };

/* A null text counts as empty. */
struct weft_request {
    uint32_t product;
    bool wants_remarks;
    bool keeps_source; /* A module keeps the lines, text and names that WEFT_CHECK reports. */
    uint32_t family;   /* WEFT_ON_CPU or WEFT_ON_GPU: whose extensions the source sees. */
    const char *options;
    const char *target;     /* For machine code. */
    const char *folder;     /* Where relative paths start. */
    const char *debug_path; /* Where a debugger finds a copy of the source. */
    struct weft_digest compiler;
    const struct weft_input *inputs;
    uint32_t input_count;
};

struct weft_reply {
    bool succeeded;
    bool is_repeatable; /* The same request, with the same dependencies, always gets this reply. */
    struct weft_span product, log;
    struct weft_span dependencies; /* See dependencies.h. */
};

void weft_put_request(struct weft_bytes *message, const struct weft_request *request);
/* The request points into the message. The caller frees its inputs whatever the result. */
bool weft_read_request(struct weft_span message, struct weft_request *request);
/* Returns null if there is none. */
const struct weft_input *weft_find_input(const struct weft_request *request, enum weft_input_kind kind);

/* A reply starts with its product, so that a stored one that holds a shared object can be loaded as it is. */
void weft_put_reply(struct weft_bytes *message, const struct weft_reply *reply);
bool weft_read_reply(struct weft_span message, struct weft_reply *reply);

/* These block, raise no SIGPIPE, and return false when the other side has gone or the socket's time limit passes. */
bool weft_send_message(int socket, struct weft_span message);
bool weft_receive_message(int socket, struct weft_bytes *message);

/* Tells builds of Weft apart by their weftc file. Returns false, with errno set, if there is none. */
bool weft_identify_compiler(const char *path, struct weft_digest *identity);
