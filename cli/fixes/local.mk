libcli_a_SOURCES += cli/fixes/apply.c cli/fixes/apply.h cli/fixes/environment.c \
	cli/fixes/environment.h cli/fixes/fix.c cli/fixes/fix.h cli/fixes/judge.c \
	cli/fixes/judge.h cli/fixes/sandbox.c cli/fixes/sandbox.h
