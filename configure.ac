AC_PREREQ([2.69])
AC_INIT([smartcopy], [0.3.0])
AC_CONFIG_SRCDIR([include/smartcopy.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign no-define subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE(["$prefix$exec_prefix$libdir"], [*' '*], [AC_MSG_ERROR(
  [libtool cannot install to a path with a space. Install elsewhere, and move the prefix there.])])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AS
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AC_SYS_LARGEFILE
AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_SIZE], [$ac_cv_sizeof_void_p])
LT_INIT
AC_SUBST([enable_shared])
AC_SUBST([enable_static])

dnl libtool compiles the library twice, and defines PIC for the shared one alone. --with-pic would
dnl define it for the archive too, and adds nothing: Makefile.am always passes -fPIC.
pic_mode=default
AH_BOTTOM([/* Only shared objects export names: the archive keeps them inside what links it. */
#ifndef PIC
#define SMARTCOPY_EMBEDDED_
#endif])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_SUBST([WARNINGS], ["-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wvla -Wformat=2"])
AS_IF([test "x$enable_werror" = xyes], [WARNINGS="$WARNINGS -Werror"])

dnl Our integer constants are enumerators, which in C are plain ints. clang's -Wconversion holds
dnl them to C++20's rule against mixing an enum with a double.
AC_CHECK_DECL([__clang__], [WARNINGS="$WARNINGS -Wno-enum-float-conversion"])

AC_MSG_CHECKING([whether to build the x86-64 kernels])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __x86_64__ || defined __ILP32__
#error
#endif
int x86_64;]])], [x86_64=yes], [x86_64=no])
AC_MSG_RESULT([$x86_64])
AM_CONDITIONAL([X86_64], [test $x86_64 = yes])
AS_IF([test $x86_64 = yes], [
  AC_CHECK_HEADER([cet.h], [], [AC_MSG_ERROR([the kernels need <cet.h>, from gcc 8 or clang 11])], [ ])
  AC_SUBST([CET_FLAGS], [-fcf-protection])])

dnl Skylake's microcode keeps a jump that touches a 32-byte boundary out of its cache of decoded
dnl instructions (Intel's JCC erratum). gcc and clang each have a name for the cure.
user_cflags=$CFLAGS
for flag in -mbranches-within-32B-boundaries -Wa,-mbranches-within-32B-boundaries; do
  CFLAGS="$user_cflags -Werror $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int x;]])], [ALIGN_JUMPS=$flag; break])
done
AC_SUBST([ALIGN_JUMPS])

dnl A rep that straddles two lines of code is slow, and gcc would put its own anywhere.
CFLAGS="$user_cflags -Werror -mstringop-strategy=libcall"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int x;]])],
  [AC_SUBST([NO_COMPILED_REP], [-mstringop-strategy=libcall])])
CFLAGS=$user_cflags

dnl A link test would not do: static musl accepts an ifunc and then never resolves it.
AC_CHECK_DECL([__GLIBC__], [glibc=yes], [glibc=no], [[#include <limits.h>]])
AM_CONDITIONAL([GLIBC], [test $glibc = yes])
AC_ARG_ENABLE([ifunc],
  [AS_HELP_STRING([--disable-ifunc], [reach the kernels through a branch, not a GNU ifunc])])
ifunc=no
AS_IF([test $x86_64$glibc = yesyes && test "x$enable_ifunc" != xno], [
  dnl EARLY turns off the instrumentation that it knows. Any other would crash a resolver.
  AC_MSG_CHECKING([whether an ifunc resolver runs with these flags])
  AC_RUN_IFELSE([AC_LANG_SOURCE([[
#include "$srcdir/cpudetect/early.h"
static int *volatile escaped;
static int chosen(void) { return 0; }
int (*resolve(void))(void);
EARLY __attribute__((used)) int (*resolve(void))(void) {
    int local = 0;
    escaped = &local;
    local = *escaped;
    escaped = 0;
    return local ? 0 : chosen;
}
int entry(void) __attribute__((ifunc("resolve")));
int main(void) { return entry(); }]])], [ifunc=yes], [], [ifunc=yes])
  AC_MSG_RESULT([$ifunc])])
AS_IF([test "x$enable_ifunc$ifunc" = xyesno],
      [AC_MSG_ERROR([--enable-ifunc needs x86-64, glibc, and flags that leave a resolver alone])])
AM_CONDITIONAL([IFUNC], [test $ifunc = yes])
AM_CONDITIONAL([PRELOADS], [test $x86_64$glibc$enable_shared = yesyesyes])

dnl What takes the drop-in out of its archive: see dropin/linked.S. This is -u, in the one
dnl spelling that Go lets through.
AS_IF([test $x86_64 = yes], [AC_SUBST([DROPIN_FLAGS], [-Wl,-undefined=__interceptor_memmove])])

dnl Parts of libc that older glibcs keep in files of their own.
libc_parts=$LIBS
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SUBST([THREAD_LIBS], ["${LIBS%"$libc_parts"}"])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SUBST([SYSTEM_LIBS], ["$LIBS -lm"])
LIBS=$libc_parts

AC_ARG_VAR([CMOCKA_LIBS], [linker flags for cmocka, which only the unit tests need])
AS_IF([test "${CMOCKA_LIBS+set}" = set], [cmocka=yes],
      [AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [cmocka=yes CMOCKA_LIBS=-lcmocka], [cmocka=no])])
AM_CONDITIONAL([CMOCKA], [test $cmocka = yes])

AC_CONFIG_FILES([Makefile smartcopy.pc smartcopy-dropin.pc])
AC_OUTPUT
AC_MSG_NOTICE([x86-64 kernels: $x86_64; ifunc: $ifunc; unit tests (cmocka): $cmocka])
