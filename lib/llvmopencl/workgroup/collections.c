#include "llvmopencl/workgroup/collections.h"

#include "llvmopencl/unit.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 1 << 16 };

struct chunk {
    struct chunk *previous;
    size_t used, size;
    max_align_t bytes[];
};

static struct chunk *newest;

void *weft_temporary(size_t count, size_t size)
{
    size_t bytes = (count * size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    if (!newest || newest->size - newest->used < bytes) {
        size_t room = bytes > CHUNK_SIZE ? bytes : CHUNK_SIZE;
        struct chunk *chunk = weft_allocate(1, sizeof *chunk + room);
        chunk->previous = newest;
        chunk->size = room;
        newest = chunk;
    }
    newest->used += bytes;
    return (char *)newest->bytes + newest->used - bytes;
}

void weft_free_temporaries(void)
{
    while (newest) {
        struct chunk *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}

void weft_list_add(struct weft_list *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **items = TEMPORARY(void *, list->capacity);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = item;
}

bool weft_list_has(const struct weft_list *list, const void *item)
{
    for (unsigned i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return true;
    return false;
}

bool weft_list_include(struct weft_list *list, void *item)
{
    if (weft_list_has(list, item))
        return false;
    weft_list_add(list, item);
    return true;
}

struct weft_map_entry {
    const void *key;
    void *value;
};

static struct weft_map_entry *find_entry(const struct weft_map *map, const void *key)
{
    for (size_t i = (uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> 32;; i++) {
        struct weft_map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key)
            return entry;
    }
}

void *weft_map_get(const struct weft_map *map, const void *key)
{
    return map->count ? find_entry(map, key)->value : nullptr;
}

void weft_map_set(struct weft_map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity) {
        struct weft_map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 16;
        map->entries = TEMPORARY(struct weft_map_entry, map->capacity);
        for (unsigned i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *find_entry(map, old.entries[i].key) = old.entries[i];
    }
    struct weft_map_entry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (struct weft_map_entry){key, value};
}

bool weft_map_mark(struct weft_map *map, void *key)
{
    if (weft_map_get(map, key))
        return false;
    weft_map_set(map, key, key);
    return true;
}
