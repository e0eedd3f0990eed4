/* The numbers that the kernels and C share. active.c checks the offsets. */
#ifndef IFUNC_KERNELS_LAYOUT_H
#define IFUNC_KERNELS_LAYOUT_H

/* The longest copy or fill with no loop. */
#define SHORT_MAX_SSE2 128
#define SHORT_MAX 256

/* A copy first asks whether it is longer than this. */
#define COPY_LIMIT 64

/* From here up they consult the plan. Below, the questions cost more than any answer saves:
 * measured on Zen 3, 10% at 1 KiB. */
#define PLAN_MIN_THRESHOLD 2048

/* A forward loop whose destination lies up to this far past the source's page offset loads from
 * the offsets that it has just stored to, and the CPU takes them for the same bytes (4K aliasing).
 */
#define ALIASING_MAX 255

/* Intel's FSRM is slow when the destination lies up to this far below the source, modulo 4 GiB
 * (reported in glibc bug 27130). */
#define FSRM_SLOW_MAX 63

/* struct plan */
#define PLAN_REP_MOVSB_MIN 0
#define PLAN_REP_MOVSB_MAX 8
#define PLAN_SLOW_MIN 16
#define PLAN_SLOW_MAX 24
#define PLAN_STREAM_MIN 32
#define PLAN_PREFETCH_MIN 40
#define PLAN_LANES_MIN 48
#define PLAN_PREFAULT_MIN 56
#define PLAN_LOOP_WIDTH 64
#define PLAN_REP_STOSB_MIN 72
#define PLAN_FILL_STREAM_MIN 80
#define PLAN_STREAM_LANES 88

/* struct gate */
#define GATE_COPY_LIMIT 0
#define GATE_FILL_LIMIT 8

#endif
