/* A seccomp filter that kills the process. */
#ifndef TESTS_PRELOAD_JAIL_H
#define TESTS_PRELOAD_JAIL_H

#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stdint.h>

enum { JAIL_MAX_CALLS = 60, KILL_PROCESS = INT32_MIN };

/* It allows the calls alone, or all but them. It lasts until the next. */
static inline const struct sock_fprog *jail_of(bool allows, const unsigned *calls, size_t count)
{
    static struct sock_filter rules[2 * JAIL_MAX_CALLS + 2];
    static struct sock_fprog filter;
    const unsigned answers[] = {(unsigned)KILL_PROCESS, SECCOMP_RET_ALLOW};
    REQUIRE(count <= JAIL_MAX_CALLS);
    struct sock_filter *rule = rules;
    *rule++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
    for (size_t i = 0; i < count; i++) {
        *rule++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, calls[i], 0, 1);
        *rule++ = (struct sock_filter)BPF_STMT(BPF_RET, answers[allows]);
    }
    *rule++ = (struct sock_filter)BPF_STMT(BPF_RET, answers[!allows]);
    filter = (struct sock_fprog){(unsigned short)(rule - rules), rules};
    return &filter;
}

#endif
