#ifndef BASE_NEAR_H
#define BASE_NEAR_H

/* Marks every variable of the library that would go in .bss, and all that assembly reads. Our code
 * reaches 2 GiB, and a program built with -mcmodel=large may put more than that ahead of ours. */
#define NEAR_CODE __attribute__((section(".data")))

#endif
