/* Allocation for small and steadily growing data. It never returns NULL. Failure ends the process with a
 * message, unless rr_on_no_memory has been called, so a size that comes from outside is checked against its
 * limit first. Release with free(). */
#ifndef RR_BASE_MEMORY_H
#define RR_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* Zeroed memory. */
void *rr_alloc(size_t size) __attribute__((returns_nonnull));

/* A copy of `size` bytes with a NUL after them. */
void *rr_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* Makes room for `needed` items, doubling. New room is zeroed. */
void *rr_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
    __attribute__((returns_nonnull));

/* For a guest in somebody else's process, which must not end. When malloc fails, `handler` is told to wind
 * the work down, and the memory comes from base/reserve.h, so the caller goes on and releases its locks as
 * usual. Only if the reserve has no such block does the process end. The handler must not allocate. */
void rr_on_no_memory(void (*handler)(void));

/* For a job of any size, such as a save: if an allocation fails, the work is left where it stands and the
 * result is false. The handler is not told. What the work held is not released, so it must take no lock. */
bool rr_survive_no_memory(void (*work)(void *context), void *context);

/* The same for data that can outgrow the reserve's blocks: the handler is told, and the reserve tried first.
 */
bool rr_try_to_grow(void (*work)(void *context), void *context);

/* For a library's own allocation that has failed: leaves the work of those two, or else ends the process. */
_Noreturn void rr_out_of_memory(void);

/* After the work of those two has been left by another jump, such as a Ruby exception. */
void rr_survival_left(void);

/* A growable array. A zeroed one is empty. */
#define RR_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define RR_RESERVE(array, needed)                                                                            \
    ((size_t)(needed) > (array).capacity ? (void)((array).items = rr_grow((array).items, &(array).capacity,  \
                                                                          (needed), sizeof *(array).items))  \
                                         : (void)0)

/* Appends an item and gives its address. It is zeroed unless an earlier item stood there. */
#define RR_PUSH(array) (RR_RESERVE(array, (array).count + 1), &(array).items[(array).count++])

/* The address of item `index`, extending the array with zeroed items to reach it. */
#define RR_AT(array, index)                                                                                  \
    ((size_t)(index) >= (array).count                                                                        \
         ? (RR_RESERVE(array, (size_t)(index) + 1), (void)((array).count = (size_t)(index) + 1))             \
         : (void)0,                                                                                          \
     &(array).items[index])

#endif
