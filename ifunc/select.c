/* The selector: the widest kernel that the CPU runs, and runs well. */
#include "cpudetect/early.h"
#include "ifunc/kernel.h"

EARLY enum kernel smartcopy_kernel_select(const struct cpu *cpu, const char **reason)
{
    if (smartcopy_kernel_runs_on(KERNEL_LIBC, cpu)) {
        *reason = "there are kernels for x86-64 only";
        return KERNEL_LIBC;
    }
    /* Hygon is not measured: both choices for it are those of glibc 2.44. */
    if (cpu->vendor == VENDOR_HYGON && cpu->uarch == UARCH_ZEN1) {
        *reason = "this CPU splits 32-byte moves in two";
        return KERNEL_SSE2;
    }
    if (smartcopy_kernel_runs_on(KERNEL_AVX512, cpu)) {
        if (cpu->vendor == VENDOR_HYGON) {
            *reason = "this CPU has AVX-512, but is reported faster with 256-bit code";
            return KERNEL_EVEX;
        }
        if (cpu->uarch == UARCH_SKYLAKE_SP || cpu->uarch == UARCH_ICE_LAKE) {
            *reason = "this CPU has AVX-512, but 512-bit code lowers its clock";
            return KERNEL_EVEX;
        }
        *reason = "this CPU runs AVX-512 at its full clock";
        return KERNEL_AVX512;
    }
    if (smartcopy_kernel_runs_on(KERNEL_AVX2RTM, cpu)) {
        *reason = "this CPU has AVX2, and transactions that plain AVX2 code would abort";
        return KERNEL_AVX2RTM;
    }
    if (smartcopy_kernel_runs_on(KERNEL_AVX2, cpu)) {
        *reason = "AVX2 is the widest that this CPU and the OS support";
        return KERNEL_AVX2;
    }
    if (smartcopy_kernel_runs_on(KERNEL_ERMS, cpu) && cpu->uarch == UARCH_ATOM) {
        *reason = "this CPU has narrow vectors, and a rep movsb that can be trusted";
        return KERNEL_ERMS;
    }
    *reason = "there is no usable AVX2";
    return KERNEL_SSE2;
}
