/* What a 32-bit child loads in place of each preload. AddressSanitizer's shared runtime would end a
 * program in which this comes first, though it takes none of its calls. */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
