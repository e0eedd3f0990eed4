libcli_a_SOURCES += cli/launch/environment.c cli/launch/environment.h cli/launch/fixes.c \
	cli/launch/fixes.h cli/launch/program.c cli/launch/program.h cli/launch/reach.c \
	cli/launch/reach.h cli/launch/request.c cli/launch/request.h cli/fixes/huge-heap.h
