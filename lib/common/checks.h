/* What kernels compiled for WEFT_CHECK and the runtime agree on. */
#pragma once

#include "common/kernel_abi.h"

enum weft_site_kind {
    WEFT_SITE_WRITES = 1 << 0,
    WEFT_SITE_ATOMIC = 1 << 1,
    WEFT_SITE_COPIES = 1 << 2, /* What it writes is given by address. */
    WEFT_SITE_BARRIER = 1 << 3,
    WEFT_SITE_IMAGE = 1 << 4, /* Offset and size are a coordinate and its limit. */
    WEFT_SITE_AXIS_Y = 1 << 5,
    WEFT_SITE_AXIS_Z = 1 << 6,
};

/* A checked place in the source. One check may cover neighbouring accesses, whose sites then form an array. */
struct weft_site {
    const char *file, *text; /* Of the line. Null where not known. */
    const char *callers;     /* The places of the calls that lead here, the innermost first, or null. */
    uint32_t line, column;
    uint32_t text_column; /* Where `text` starts in its line. */
    uint32_t number;      /* Tells sites without a line apart. */
    uint32_t kind;        /* enum weft_site_kind */
    uint32_t followers;
    uint32_t offset, length; /* Within the checked bytes. A length of 0 stands for all of them. */
};

/* An object's name is the address of a text, or one of these. */
enum { WEFT_NAME_NULL, WEFT_NAME_UNKNOWN, WEFT_NAME_FIRST_ARGUMENT, WEFT_NAME_FIRST_TEXT = 1 << 16 };
#define WEFT_NAME_BY_ADDRESS (UINT64_C(1) << 63) /* With the address of the pointer that was looked up. */

/* The size of an object whose ends are not known. It starts at address 0. */
#define WEFT_UNBOUNDED (UINT64_C(1) << 62)

/* Where a pointer stands in its object. */
enum weft_extent_field { WEFT_EXTENT_OFFSET, WEFT_EXTENT_SIZE, WEFT_EXTENT_FIELDS };

/* Bytes that a work-item was about to touch. */
struct weft_checked_access {
    const struct weft_site *site;
    uint64_t offset, size, name; /* Of the object. */
    uint64_t length;
};

struct weft_fault {
    struct weft_checked_access access;
    uint64_t global_id[3];
};

struct weft_race {
    struct weft_checked_access access;
    uint64_t group, item; /* Linear ids. */
    uint64_t conflict;    /* What `note` returned. */
};

/* A work-item's stamp is its linear local id, and above that a number that changes with each group and barrier. */
enum { WEFT_STAMP_ITEM_BITS = 13, WEFT_STAMP_BARRIER_BITS = 20 };

/* What orders the accesses of two work-items without a work-group barrier. */
enum weft_synchronisation {
    WEFT_SYNC_FENCE = 1 << 0,
    WEFT_SYNC_ATOMIC = 1 << 1,
    WEFT_SYNC_SUB_GROUP = 1 << 2, /* The sub-group's size is above WEFT_SYNC_SIZE_SHIFT. */
    WEFT_SYNC_SIZE_SHIFT = 8,
};

struct weft_checks {
    /* In place of weft_run_entry(). Sets *faulted if there was something to report. */
    bool (*run)(weft_cpu_entry *entry, const void *arguments, const struct weft_launch *launch,
                const struct weft_box *box, void *scratch, bool *faulted);

    /* For kernels. Unless it `goes_on`, a fault ends the launch. */
    void (*fault)(const struct weft_fault *fault, uint64_t goes_on);
    uint64_t (*find)(uint64_t address, uint64_t field);
    /* Returns 0 unless the access conflicts with an earlier one. `value` is a digest of what it writes. */
    uint64_t (*note)(const struct weft_site *site, uint64_t address, uint64_t length, uint64_t value, uint64_t stamp);
    void (*race)(const struct weft_race *race);
    void (*synchronise)(uint64_t item, uint64_t how);
    const uint64_t (*extents)[WEFT_EXTENT_FIELDS]; /* For each 8 bytes of the argument block, read as a pointer. */
};
