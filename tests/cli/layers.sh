#!/usr/bin/env bash
# The source is in layers: a folder includes only itself and the layers above it. No two
# modules include each other, even by way of others; x.c and x.h are one module.
# shellcheck source=tests/tap.sh
. "$SRCDIR/tests/tap.sh"

# From the top. Every other folder of cli/ is a subcommand, and all of those are one layer.
layers=(include base cpudetect ifunc arena io parallel dropin preload
    cli/util cli/report cli/host cli/race cli/sweep cli/fixes cli/command.h subcommands cli/main.c bench)

# wrong_includes ROOT: prints "FILE includes HEADER" for each that breaks the rule.
wrong_includes() {
    cd "$1" || return
    grep -rsE '^\s*#\s*include\s+"' --include='*.'{c,h,S,inc,cpp,hpp} cli "${layers[@]}" |
        awk -F '[:"]' -v layers="${layers[*]}" '
            function folder(path, parts) {
                split(path, parts, "/")
                return parts[1] == "cli" ? "cli/" parts[2] : parts[1]
            }
            function depth(name) {
                return name in depths ? depths[name] : name ~ /^cli\// ? depths["subcommands"] : 99
            }
            BEGIN { for (i = split(layers, names, " "); i; i--) depths[names[i]] = i }
            $3 ~ /\// && folder($3) != folder($1) && depth(folder($3)) >= depth(folder($1)) {
                print $1 " includes " $3
            }' | sort -u
}

the_source_keeps_to_its_layers() {
    equal "$(wrong_includes "$SRCDIR")" ''
}
check "each folder includes only those above it, and no subcommand another" \
    the_source_keeps_to_its_layers

only_the_seam_asks_for_x86() {
    cd "$SRCDIR"
    equal "$(grep -rlsE '__x86_64__|__amd64|\bX86_64\b' --include='*.'{c,h,cpp} --exclude-dir=x86 \
        cli "${layers[@]}")" base/machine.h
}
check "outside ifunc/x86, only base/machine.h asks for the architecture" only_the_seam_asks_for_x86

breaches_are_found() {
    mkdir -p tree/{base,cli/{util,tune}}
    echo '#include "ifunc/plan.h"' >tree/base/a.h
    printf '#include "%s"\n' base/bytes.h cli/host/host.h ../tune/b.h >tree/cli/util/b.c
    printf '#include "%s"\n' config.h cli/{command.h,tune/c.h,check/c.h} >tree/cli/tune/c.c
    equal "$(wrong_includes tree)" "base/a.h includes ifunc/plan.h
cli/tune/c.c includes cli/check/c.h
cli/util/b.c includes ../tune/b.h
cli/util/b.c includes cli/host/host.h"
}
check "an include of a lower layer, of a sibling or by a relative path is found" breaches_are_found

# cycles ROOT: prints the modules of each.
cycles() {
    cd "$1" || return
    grep -rsE '^\s*#\s*include\s+"' --include='*.'{c,h,S,inc,cpp,hpp} cli "${layers[@]}" |
        sed -E 's/\.[a-zA-Z]+:[^"]*"/ /; s/\.[a-z]+".*//' | tsort 2>&1 >/dev/null |
        sed -n '/loop/!s/^tsort: //p' | sort | xargs
}
check "no modules include each other" equal "$(cycles "$SRCDIR")" ''

a_cycle_is_found() {
    mkdir -p round/base
    printf '#include "base/%s.h"\n' a b >round/base/a.c
    echo '#include "base/a.h"' | tee round/base/{b.h,c.c}
    equal "$(cycles round)" 'base/a base/b'
}
check "a cycle is found" a_cycle_is_found
