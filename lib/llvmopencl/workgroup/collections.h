/* Lists and maps for the work-group passes. Their memory lasts until the running pass ends. */
#pragma once

#include <stddef.h>

void *weft_temporary(size_t count, size_t size); /* Zeroed. */
void weft_free_temporaries(void);
#define TEMPORARY(type, count) ((type *)weft_temporary(count, sizeof(type)))

struct weft_list {
    void **items;
    unsigned count, capacity;
};

void weft_list_add(struct weft_list *list, void *item);
bool weft_list_has(const struct weft_list *list, const void *item);
/* Returns false if the item was there already. */
bool weft_list_include(struct weft_list *list, void *item);

/* Items added to the list meanwhile are visited too. */
#define FOR_EACH(type, name, list)                                                                 \
    for (type name, *name##_index = 0;                                                             \
         (size_t)name##_index < (list).count && (name = (list).items[(size_t)name##_index], true); \
         name##_index = (void *)((size_t)name##_index + 1))

/* From pointers to pointers. */
struct weft_map {
    struct weft_map_entry *entries;
    unsigned count, capacity;
};

void *weft_map_get(const struct weft_map *map, const void *key); /* Null if absent. */
void weft_map_set(struct weft_map *map, const void *key, void *value);
/* For maps used as sets. Returns false if the key was there already. */
bool weft_map_mark(struct weft_map *map, void *key);
