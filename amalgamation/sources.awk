# Usage: awk -v top=SOURCE_DIRECTORY -v wanted='VARIABLE...' -f sources.awk
# Prints the files in those variables of Makefile.am, one a line, each followed by the Automake
# conditionals that it stands under: "ifunc/no-ifunc.S X86_64 !IFUNC". A configured Makefile would
# know only those for its own machine.

function read(file,    line, more, word, count, i, status) {
    while ((status = getline line <file) > 0) {
        while (sub(/\\$/, "", line) && (getline more <file) > 0)
            line = line more
        count = split(line, word)
        if (word[1] == "include")
            read(top "/" word[2])
        else if (word[1] == "if")
            conditional[++depth] = word[2]
        else if (word[1] == "else")
            conditional[depth] = conditional[depth] ~ /^!/ ? substr(conditional[depth], 2) \
                                                           : "!" conditional[depth]
        else if (word[1] == "endif")
            depth--
        else if (word[2] == "=" || word[2] == "+=")
            for (i = 3; i <= count; i++)
                add(word[1], word[i])
    }
    if (status < 0) {
        print "cannot read " file >"/dev/stderr"
        exit 1
    }
    close(file)
}

function add(variable, value,    at, i) {
    at = ++size[variable]
    values[variable, at] = value
    for (i = 1; i <= depth; i++)
        under[variable, at] = under[variable, at] " " conditional[i]
}

function list(variable, outer,    i, value) {
    for (i = 1; i <= size[variable]; i++) {
        value = values[variable, i]
        if (value ~ /^\$\(.*\)$/)
            list(substr(value, 3, length(value) - 3), outer under[variable, i])
        else
            print value outer under[variable, i]
    }
}

BEGIN {
    read(top "/Makefile.am")
    for (i = 1; i <= split(wanted, variables); i++)
        list(variables[i], "")
}
