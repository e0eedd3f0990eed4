#include "io/store.h"

#include "arena/internal.h"
#include "io/buffer.h"
#include "io/place.h"

#include <smartcopy/io.h>

#include <errno.h>
#include <string.h>

static size_t block_size(size_t capacity)
{
    return SMARTCOPY_IO_SLACK + capacity + SMARTCOPY_IO_PADDING;
}

static char *resize_in_arena(struct store *store, size_t capacity)
{
    if (!store->block)
        store->before_block = smartcopy_arena_mark(store->arena);
    char *const block = smartcopy_arena_realloc(store->arena, store->block,
                                                store->block ? block_size(store->capacity) : 0,
                                                block_size(capacity), IO_ALIGN);
    if (!block)
        return NULL;
    smartcopy_arena_expect_dense(store->arena, block, block_size(capacity));
    char *const data = block + io_padding((uintptr_t)block, store->file_offset);
    if (store->block && data - block != store->data - store->block)
        memmove(data, block + (store->data - store->block), store->used);
    store->block = block;
    return data;
}

bool smartcopy_store_resize(struct store *store, size_t capacity)
{
    const size_t size = capacity + SMARTCOPY_IO_PADDING;
    char *const data = store->arena ? resize_in_arena(store, capacity)
                       : store->data
                           ? smartcopy_io_resize(store->data, store->used, size, store->file_offset)
                           : smartcopy_io_alloc(size, store->file_offset);
    if (data) {
        store->data = data;
        store->capacity = capacity;
    }
    return data;
}

void *smartcopy_store_finish(struct store *store)
{
    /* The room that a pipe needs would be dear to keep with each of many short inputs. */
    if (store->capacity - store->used > store->used + PAGE_BYTES)
        (void)smartcopy_store_resize(store, store->used);
    char *const end = store->data + store->used;
    memset(end, 0, SMARTCOPY_IO_PADDING);
    smartcopy_io_poison(end + SMARTCOPY_IO_PADDING,
                        store->arena ? store->block + block_size(store->capacity)
                                     : store->data + store->capacity + SMARTCOPY_IO_PADDING);
    return store->data;
}

void smartcopy_store_discard(struct store *store)
{
    const int error = errno;
    if (!store->arena)
        smartcopy_io_free(store->data);
    else if (store->block)
        smartcopy_arena_rewind(store->arena, store->before_block);
    errno = error;
}
