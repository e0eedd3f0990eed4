# Usage: awk -v top=SOURCE_DIRECTORY -v suffix=c|S -f join.awk <LIST
# Joins the files with that suffix in a list from sources.awk, and the private headers that they
# include. What a file defines for itself is undone after it, so that the next starts afresh.

# Whether the header is already there under every condition that the present file stands under.
function is_pasted(file,    i) {
    for (i = 1; i <= times[file]; i++)
        if (index(condition " ", pasted_under[file, i] " ") == 1)
            return 1
    return 0
}

# To C, all that we declare is hidden and all that the system declares is not.
function set_in_system(inside) {
    if (suffix == "c" && inside != in_system)
        print "#pragma GCC visibility " (inside ? "push(default)" : "pop")
    in_system = inside
}

function undo_later(text) {
    if (!(text in undone))
        epilogue = epilogue text "\n"
    undone[text]
}

# The assembler refuses to define a macro twice, and to purge one that an #if has left out.
function purge_later(macro,    flag) {
    if (!depth)
        return undo_later("\t.purgem " macro)
    flag = "HAS_MACRO_" macro
    print "#define " flag
    undo_later("#ifdef " flag "\n#undef " flag "\n\t.purgem " macro "\n#endif")
}

function paste(file,    path, line, word, guarded, status) {
    path = top "/" file
    print "/* ---- " file " ---- */"
    while ((status = getline line <path) > 0) {
        split(line, word, /[ ("<>,]+/)
        set_in_system(line ~ /^#include </ && line !~ /<smartcopy/)
        if (line ~ /^#include "/) {
            if (word[2] != "config.h" && !is_pasted(word[2]))
                paste(word[2])
            continue
        }
        if (line ~ /^#include <smartcopy/)
            line = "#include \"" word[2] "\""
        else if (line ~ /^#ifndef [A-Z0-9_]+_(H|INC)$/ && !guarded++) {
            if (!depth)
                pasted_under[file, ++times[file]] = condition
            outer_depth[file] = depth
        } else if (line ~ /^#if/)
            depth++
        else if (line ~ /^#endif/ && !(guarded && depth == outer_depth[file]))
            depth--
        else if (word[1] == "#define" && !guarded)
            undo_later("#undef " word[2])
        else if (word[1] == ".macro" && !guarded)
            purge_later(word[2])
        if (suffix == "S" && !guarded)
            gsub(/\.L/, ".L" NR "_", line)
        print line
    }
    if (status < 0) {
        print "cannot read " path >"/dev/stderr"
        exit 1
    }
    close(path)
    set_in_system(0)
}

$1 ~ "\\." suffix "$" && !seen[$1]++ {
    condition = epilogue = test = ""
    split("", undone)
    for (i = 2; i <= NF; i++) {
        condition = condition " " $i
        sub(/^!?/, "&SMARTCOPY_WITH_", $i)
        test = test (i == 2 ? "#if " : " && ") $i
    }
    print "\n" test
    paste($1)
    printf "%s%s", epilogue, test ? "#endif\n" : ""
}
