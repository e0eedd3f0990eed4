libkernels_la_SOURCES += cpudetect/cpu.h cpudetect/early.h cpudetect/decode.c \
	cpudetect/cliff.h cpudetect/uarch.c
