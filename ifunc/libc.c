/* Off x86-64 there is no cliff and no kernel of ours: libc does the copying. */
#include "ifunc/plan.h"

#include <smartcopy.h>
#include <stdatomic.h>
#include <string.h>

void *(smartcopy_memmove)(void *dst, const void *src, size_t n)
{
    return n ? memmove(dst, src, n) : dst; /* libc's may not be given NULL */
}

void *(smartcopy_memcpy)(void *dst, const void *src, size_t n)
    __attribute__((alias("smartcopy_memmove")));
void *(smartcopy_stream)(void *dst, const void *src, size_t n)
    __attribute__((alias("smartcopy_memmove")));

void *(smartcopy_mempcpy)(void *dst, const void *src, size_t n)
{
    return n ? (char *)memmove(dst, src, n) + n : dst;
}

void *(smartcopy_memset)(void *dst, int byte, size_t n)
{
    return n ? memset(dst, byte, n) : dst;
}

void smartcopy_stream_fence(void)
{
    atomic_thread_fence(memory_order_release);
}

const char *smartcopy_kernel_name(void)
{
    return smartcopy_kernel_label(KERNEL_LIBC);
}

const char *smartcopy_kernel_list(size_t index)
{
    return index == 0 ? smartcopy_kernel_name() : NULL;
}

smartcopy_copy_fn *smartcopy_kernel_find(const char *name)
{
    return name && strcmp(name, smartcopy_kernel_name()) == 0 ? smartcopy_memmove : NULL;
}

const char *smartcopy_explain(const void *dst, const void *src, size_t n, const char **reason)
{
    (void)dst, (void)src, (void)n;
    if (reason)
        *reason = "there are kernels for x86-64 only";
    return "libc";
}

const struct plan *smartcopy_plan_active(void)
{
    static const struct plan plan = {.prefault_min = PLAN_NEVER, .kernel = KERNEL_LIBC};
    return &plan;
}

static void *copy_by_plan(void *dst, const void *src, size_t n, const struct plan *plan)
{
    (void)plan;
    return (smartcopy_memmove)(dst, src, n);
}

planned_copy_fn *smartcopy_plan_copier(enum kernel kernel)
{
    (void)kernel;
    return copy_by_plan;
}

static void *fill_by_plan(void *dst, int byte, size_t n, const struct plan *plan)
{
    (void)plan;
    return (smartcopy_memset)(dst, byte, n);
}

planned_fill_fn *smartcopy_plan_filler(enum kernel kernel)
{
    (void)kernel;
    return fill_by_plan;
}
