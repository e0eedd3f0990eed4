/* `copier FUNCTION` prints the file whose code really does that function's work. The buffers lie in
 * a forbidden page, so the first access faults, and the handler looks up the faulting instruction.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 200 };

/* The plain functions ignore the fourth argument, which is the destination's size. */
typedef void *copy_fn(void *dst, const void *src, size_t n, size_t room);

static void report(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
                   void *context)
{
    Dl_info object;
    if (dladdr((void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], &object))
        dprintf(STDOUT_FILENO, "%s\n", basename(object.dli_fname));
    _exit(0);
}

int main(int argc, char **argv)
{
    const char *const name = argc > 1 ? argv[1] : "";
    const size_t room = argc > 2 && strcmp(argv[2], "overflow") == 0 ? SIZE - 1 : SIZE;
    char *const dst = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const char *const src = dst + SIZE;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO}, NULL);

/* Direct calls, not a table of addresses, so that lazy binding is tried too. */
#define TRY(function, symbol)                     \
    extern copy_fn function;                      \
    __asm__(".symver " #function ", " symbol);    \
    if (strncmp(name, symbol, strlen(name)) == 0) \
    function(dst, src, SIZE, room)
    TRY(old_memcpy, "memcpy@GLIBC_2.2.5");
    TRY(new_memcpy, "memcpy@GLIBC_2.14");
    TRY(any_memmove, "memmove@GLIBC_2.2.5");
    TRY(any_mempcpy, "mempcpy@GLIBC_2.2.5");
    TRY(any_memset, "memset@GLIBC_2.2.5");
    TRY(memcpy_chk, "__memcpy_chk@GLIBC_2.3.4");
    TRY(memmove_chk, "__memmove_chk@GLIBC_2.3.4");
    TRY(mempcpy_chk, "__mempcpy_chk@GLIBC_2.3.4");
    TRY(memset_chk, "__memset_chk@GLIBC_2.3.4");
    return 1;
}
