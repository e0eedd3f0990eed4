include_HEADERS += include/smartcopy.h
pkginclude_HEADERS += include/smartcopy/inline.h
dist_man_MANS += man/smartcopy.3

# What the memcpy preload needs too: the plan and the kernels, with no public name.
libkernels_la_SOURCES += ifunc/kernel.h ifunc/kernel.c ifunc/select.c ifunc/plan.h ifunc/plan.c \
	ifunc/tunables.h ifunc/tunables.c ifunc/kernels/layout.h ifunc/kernels/list.h

libcore_la_SOURCES += ifunc/route.h ifunc/route.c ifunc/advise.c

KERNEL_FILES = ifunc/kernels/sse2.S ifunc/kernels/erms.S ifunc/kernels/avx2.S ifunc/kernels/evex.S \
	ifunc/kernels/avx512.S ifunc/kernels/avx2rtm.S

if X86_64
libkernels_la_SOURCES += ifunc/active.c ifunc/kernels/kernels.h \
	$(KERNEL_FILES) ifunc/kernels/call-prefault.S ifunc/kernels/entry.inc \
	ifunc/kernels/asm.inc ifunc/kernels/vectors.inc ifunc/kernels/body.inc \
	ifunc/kernels/shapes.inc ifunc/kernels/short.inc ifunc/kernels/long.inc
libcore_la_SOURCES += ifunc/direct.c ifunc/stream.c
if IFUNC
libcore_la_SOURCES += ifunc/resolver.c
else
libcore_la_SOURCES += ifunc/no-ifunc.S
endif
else
libcore_la_SOURCES += ifunc/libc.c
endif

include tests/copy/local.mk
