/* AddressSanitizer's shared runtime ends a program in which another library comes before it, lest
 * that take calls which it must see. Our preloads pass every call on to it, so they may. It has an
 * option for that, but a program's own options would replace ours.
 *
 * Its check passes over a library with no name. So under ASan, a preload is listed without one. */
#include "preload/common/libc.h"
#include "preload/common/next.h"

#include <link.h>

/* Not its initialiser, by which tools would take us for instrumented code. */
extern __attribute__((weak, visibility("default"))) void __asan_describe_address(void *address);
extern __attribute__((visibility("hidden"))) const Elf64_Ehdr __ehdr_start;

DEFINE_NEXT(dl_iterate_phdr);

typedef int visit_fn(struct dl_phdr_info *object, size_t size, void *data);

struct visitor {
    visit_fn *visit;
    void *data;
};

EARLY static int visit_without_our_name(struct dl_phdr_info *object, size_t size, void *data)
{
    const struct visitor *const visitor = data;
    if (object->dlpi_addr == (uintptr_t)&__ehdr_start)
        object->dlpi_name = "";
    return visitor->visit(object, size, visitor->data);
}

STAND_IN int dl_iterate_phdr(visit_fn *visit, void *data)
{
    __typeof__(&dl_iterate_phdr) const next = NEXT(dl_iterate_phdr);
    if (!next)
        return 0;
    return __asan_describe_address ? next(visit_without_our_name, &(struct visitor){visit, data})
                                   : next(visit, data);
}
