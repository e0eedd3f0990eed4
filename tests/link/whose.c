#include "tests/link/whose.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { PAGE = 4096, SIZE = 3 * PAGE, DISTANCE = 16 };

static sigjmp_buf after_fault;
static const unsigned char *volatile instruction;

/* qemu 7.2 enters a signal handler with a misaligned stack. */
__attribute__((force_align_arg_pointer)) static void on_fault(int signal, siginfo_t *info,
                                                              void *context)
{
    (void)signal, (void)info;
    instruction = (const unsigned char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(after_fault, 1);
}

/* Not inlined, so that it has an address to measure from under LTO too. */
__attribute__((noinline, used)) void whose(const char *name, writer *write)
{
    static _Alignas(PAGE) char source[SIZE + 1], destination[SIZE + PAGE];
    for (size_t i = 0; i < SIZE; i++)
        source[i] = (char)('a' + i % 26);
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || mprotect(destination + PAGE, PAGE, PROT_NONE))
        abort();
    if (!sigsetjmp(after_fault, 1)) {
        write(destination + DISTANCE, source, SIZE);
        abort();
    }
    mprotect(destination + PAGE, PAGE, PROT_READ | PROT_WRITE);
    printf("%s %lld%s\n", name, (long long)((intptr_t)instruction - (intptr_t)whose),
           instruction[0] == 0xf3 && instruction[1] == 0xa4 ? " rep_movsb" : "");
    fflush(stdout);
}
