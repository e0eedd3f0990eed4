#!/usr/bin/env bash
# Real programs do real work, bare and under the fixes, with the same output and status.
# shellcheck source=tests/preload/preloads.sh
source "$SRCDIR/tests/preload/preloads.sh"

seq 200000 >numbers

# Each work_NAME runs in an empty directory, and gives its commands to "$@".

work_bash() {
    # shellcheck disable=SC2016 # for the inner shell
    "$@" bash -c 'text=$(<../numbers); text+=$text; cksum <<<"${text:5}"; echo note >&2; exit 3'
}

work_git() {
    export HOME=$PWD GIT_CONFIG_NOSYSTEM=1 GIT_{AUTHOR,COMMITTER}_DATE=2020-01-01T00:00Z \
        GIT_{AUTHOR,COMMITTER}_NAME=test EMAIL=test@example.org
    "$@" sh -ec 'git -c init.defaultBranch=main init -q; cp ../numbers .; git add .; git commit -qm 1
        sed -i 1000,1010d numbers; git commit -qam 2; git gc -q; git fsck; git show'
}

work_gcc() {
    "$@" gcc -O2 -D_GNU_SOURCE "$SRCDIR/tests/preload/everyday.c" -o everyday && cksum everyday
}

work_xz() {
    "$@" xz -1 -T2 --block-size=300000 <../numbers >packed && cksum packed &&
        "$@" xz -d <packed | cmp - ../numbers && "$@" xz -t ../numbers
}

work_sqlite3() {
    "$@" sqlite3 -init /dev/null db 'create table t(n)' '.import ../numbers t' \
        'create index i on t(n)' 'select sum(n), length(group_concat(n)) from t' \
        'pragma integrity_check'
}

work_python3() {
    "$@" python3 -c 'import hashlib, json, zlib
data = bytearray(open("../numbers", "rb").read())
for _ in range(3): data += data[7:]
text = json.dumps(data[:999999].decode().split()).encode()
print(hashlib.sha256(zlib.decompress(zlib.compress(text, 1)) + data).hexdigest())'
}

work_node() {
    "$@" node -e 'const data = Buffer.concat(Array(5).fill(fs.readFileSync("../numbers")));
        const back = zlib.inflateSync(zlib.deflateSync(data, {level: 1}));
        console.log(require("crypto").createHash("sha256").update(back).digest("hex"))'
}

work_java() {
    "$@" java -Xshare:auto -XX:-UsePerfData -cp .. Work
}

work_rustc() {
    "$@" rustc - -O -o work <<<'fn main() {
        let mut data = std::fs::read("../numbers").unwrap();
        data.extend(data.clone());
        println!("{}", data.iter().fold(0u32, |h, &b| h.wrapping_mul(31) ^ b as u32)); }' &&
        "$@" ./work
}

# record WORK LABEL [LAUNCHER...]: output, errors and status go to WORK.LABEL.
record() {
    local status=0
    rm -rf work && mkdir work
    (cd work && "work_$1" "${@:3}") >"$1.$2" 2>errors || status=$?
    { echo "stderr:" && cat errors && echo "status: $status"; } >>"$1.$2"
}

# bound_to WORK REGEX: the files to which the loader bound the functions of those names.
bound_to() {
    grep -hE "normal symbol .($2)'" "$1".loader.* | sed -E 's|.* to ([^[]*/)?([^/[]+) \[.*|\2|' | sort -u
}

# behaves PROGRAM STATUS: also with every symbol bound at the start.
behaves() {
    need "$1"
    "$1" --version || skip "$1 does not run here" # a version manager may have no version for us
    record "$1" bare
    matches "$(<"$1.bare")" "^.+stderr:.*status: $2\$"
    record "$1" fixed "$SMARTCOPY" run --memcpy --io --tunable --
    diff "$1.bare" "$1.fixed"
    record "$1" all env LD_PRELOAD="$IO_PRELOAD:$MEMCPY_PRELOAD" LD_BIND_NOW=1 \
        LD_DEBUG=bindings LD_DEBUG_OUTPUT="$PWD/$1.loader"
    diff "$1.bare" "$1.all"
    equal "$(bound_to "$1" '(__)?mem(cpy|move|pcpy|set)(_chk)?')" libsmartcopy-memcpy.so
    equal "$(bound_to "$1" '(__)?([pf]?read(64|_unlocked)?)(_chk)?')" libsmartcopy-io.so
}

java_behaves() {
    need javac
    cat >Work.java <<'END'
public class Work {
    public static void main(String[] args) throws Exception {
        byte[] data = java.nio.file.Files.readAllBytes(java.nio.file.Paths.get("../numbers"));
        java.util.zip.Deflater deflater = new java.util.zip.Deflater(1);
        deflater.setInput(data);
        deflater.finish();
        byte[] packed = new byte[data.length];
        System.out.println(deflater.deflate(packed) + " " + java.util.Arrays.hashCode(packed));
    }
}
END
    javac Work.java
    behaves java 0
}

check_preloaded "bash behaves the same" behaves bash 3
check_preloaded "xz behaves the same, on a bad file too" behaves xz 1
for program in git gcc sqlite3 python3 node rustc; do
    check_preloaded "$program behaves the same" behaves $program 0
done
check_preloaded "java behaves the same" java_behaves
