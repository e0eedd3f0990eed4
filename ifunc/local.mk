include_HEADERS += include/smartcopy.h
pkginclude_HEADERS += include/smartcopy/inline.h
dist_man_MANS += man/smartcopy.3

# libkernels is what the drop-in and the memcpy preload need too: the plan and the kernels, with no
# public name.
libkernels_la_SOURCES += ifunc/list.h ifunc/layout.h ifunc/arch.h ifunc/kernel.h ifunc/kernel.c \
	ifunc/select.c ifunc/plan.h ifunc/plan.c ifunc/tunables.h ifunc/tunables.c
libcore_la_SOURCES += ifunc/route.h ifunc/route.c ifunc/public.c ifunc/pieces.h

if X86_64
libkernels_la_SOURCES += ifunc/x86/sse2.S ifunc/x86/erms.S ifunc/x86/avx2.S ifunc/x86/evex.S \
	ifunc/x86/avx512.S ifunc/x86/avx2rtm.S
libkernels_la_SOURCES += ifunc/x86/kernels.h ifunc/x86/host.c ifunc/x86/active.c \
	ifunc/x86/call-prefault.S ifunc/x86/entry.inc ifunc/x86/asm.inc ifunc/x86/vectors.inc \
	ifunc/x86/body.inc ifunc/x86/copy.inc ifunc/x86/below-32.inc ifunc/x86/fill.inc \
	ifunc/x86/loops.inc
libcore_la_SOURCES += ifunc/x86/arch.c ifunc/x86/bare-rep.S ifunc/x86/stream.c ifunc/x86/gather.c
if IFUNC
libcore_la_SOURCES += ifunc/x86/resolver.c
else
libcore_la_SOURCES += ifunc/x86/no-ifunc.S
endif
else
libcore_la_SOURCES += ifunc/generic/arch.c ifunc/generic/libc.c
endif

include tests/copy/local.mk
