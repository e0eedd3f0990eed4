#include "tests/copy/trace.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };
enum { OPCODE_STORE = 0x11, OPCODE_PREFETCH = 0x18, OPCODE_STREAM = 0x2b, OPCODE_FENCE = 0xae };
enum { OPCODE_SYSCALL = 0x05, OPCODE_VZERO = 0x77 };

/* qemu 7.2 enters one with a misaligned stack. */
#define SIGNAL_HANDLER __attribute__((force_align_arg_pointer)) static

void (*trace_between)(size_t steps);
bool trace_in_transaction;

static struct trace seen;
static uintptr_t dst_start, dst_size;

/* A plain loop has its place in %rcx, and in %r8 the place where it stops, or a lane's length. */
static void note_store(const greg_t *registers)
{
    const uintptr_t place = (uintptr_t)registers[REG_RCX], stop = (uintptr_t)registers[REG_R8];
    if (seen.looped || place - dst_start >= dst_size)
        return;
    seen.looped = true;
    seen.laned = stop < dst_size;
    seen.backward = !seen.laned && place >= stop;
}

/* The opcode of an instruction in the 0F map, however it is encoded; or -1. */
static int vector_opcode(const uint8_t *code)
{
    code += (code[0] & 0xf0) == 0x40; /* REX */
    switch (code[0]) {
    case 0x0f:
        return code[1];
    case 0xc5:
        seen.vex = true;
        return code[2];
    case 0xc4:
        return (code[1] & 0x1f) == 1 ? code[3] : -1;
    case 0x62:
        seen.evex = true;
        seen.zmm |= (code[3] & 0x60) == 0x40;
        return code[4];
    default:
        return -1;
    }
}

/* Steps over the next instruction if it is xtest, which clears the zero flag in a transaction. */
static bool answer_xtest(greg_t *registers, bool in_transaction)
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

SIGNAL_HANDLER void on_illegal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    if (!answer_xtest(((ucontext_t *)context)->uc_mcontext.gregs, false))
        abort();
}

void emulate_xtest(void)
{
    const struct sigaction action = {.sa_sigaction = on_illegal, .sa_flags = SA_SIGINFO};
    sigaction(SIGILL, &action, NULL);
}

SIGNAL_HANDLER void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *const registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    answer_xtest(registers, trace_in_transaction);
    const uint8_t *code = (const uint8_t *)registers[REG_RIP];
    while (*code == 0x2e) /* how the assembler pads before a jump */
        code++;
    seen.steps++;
    if (trace_between)
        trace_between(seen.steps);
    if (code[0] == 0xf3 && (code[1] == 0xa4 || code[1] == 0xaa)) {
        *(code[1] == 0xa4 ? &seen.rep_movsb : &seen.rep_stosb) = true;
        registers[REG_EFL] &= ~TRAP_FLAG; /* or it would trap on every byte */
    }
    const int opcode = vector_opcode(code);
    if (opcode == OPCODE_STORE)
        note_store(registers);
    seen.called_linux |= opcode == OPCODE_SYSCALL;
    seen.vzeroupper |= opcode == OPCODE_VZERO && !(code[1] & 4); /* else it is vzeroall */
    seen.prefetched |= opcode == OPCODE_PREFETCH;
    seen.streamed |= opcode == OPCODE_STREAM;
    seen.unfenced = opcode == OPCODE_STREAM || (seen.unfenced && opcode != OPCODE_FENCE);
}

/* Steps over the red zone, which the compiler may be using. */
#define CHANGE_FLAGS(operation, mask)                                                   \
    __asm__ volatile("lea -128(%%rsp), %%rsp; pushfq;" operation " %0, (%%rsp); popfq;" \
                     "lea 128(%%rsp), %%rsp"                                            \
                     :                                                                  \
                     : "i"(mask)                                                        \
                     : "memory", "cc")

struct trace trace_copy(smartcopy_copy_fn *copy, void *dst, const void *src, size_t n)
{
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    sigaction(SIGTRAP, &action, NULL);
    memset(&seen, 0, sizeof seen);
    dst_start = (uintptr_t)dst;
    dst_size = n;
    CHANGE_FLAGS("orq", TRAP_FLAG);
    copy(dst, src, n);
    CHANGE_FLAGS("andq", ~TRAP_FLAG);
    return seen;
}
