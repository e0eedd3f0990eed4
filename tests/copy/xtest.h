/* Stands in for the xtest instruction, so that the avx2rtm kernel runs on any CPU with AVX2. */
#ifndef TESTS_COPY_XTEST_H
#define TESTS_COPY_XTEST_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

/* Steps over the next instruction if it is xtest, which clears the zero flag in a transaction. */
static inline bool answer_xtest(greg_t *registers, bool in_transaction)
{
    enum { ZERO_FLAG = 0x40, LENGTH = 3 };
    const uint8_t *const code = (const uint8_t *)registers[REG_RIP];
    size_t padding = 0;
    while (code[padding] == 0x2e)
        padding++;
    if (code[padding] != 0x0f || code[padding + 1] != 0x01 || code[padding + 2] != 0xd6)
        return false;
    registers[REG_RIP] += (greg_t)padding + LENGTH;
    registers[REG_EFL] = (registers[REG_EFL] & ~ZERO_FLAG) | (in_transaction ? 0 : ZERO_FLAG);
    return true;
}

__attribute__((force_align_arg_pointer)) static inline void on_illegal(int signal, siginfo_t *info,
                                                                       void *context)
{
    (void)signal, (void)info;
    if (!answer_xtest(((ucontext_t *)context)->uc_mcontext.gregs, false))
        abort();
}

static inline void emulate_xtest(void)
{
    const struct sigaction action = {.sa_sigaction = on_illegal, .sa_flags = SA_SIGINFO};
    sigaction(SIGILL, &action, NULL);
}

#endif
