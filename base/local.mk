libkernels_la_SOURCES += base/bytes.h base/text.h base/size.h base/size.c \
	base/syscall.h base/prefault.h base/prefault.c
libcore_la_SOURCES += base/pages.h base/pages.c
