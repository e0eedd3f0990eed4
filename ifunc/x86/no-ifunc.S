/* Each public routine where there is no ifunc: every call finds the open gate. */
#include "ifunc/x86/entry.inc"

.macro public name, routine
	function \name
#ifdef SMARTCOPY_EMBEDDED_
	.hidden \name
#endif
	by_any_kernel \routine
	end \name
.endm

#define DEFINE_PLAIN(routine, ...) public smartcopy_##routine, routine;
	EACH_PUBLIC_ROUTINE(DEFINE_PLAIN, )
	public smartcopy_memcpy, memcpy
