#include "cli/host/program.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Linux's limits on a #! line, and on a chain of them. */
enum { SHEBANG_MAX_BYTES = 256, SCRIPT_DEPTH_MAX = 5 };

static bool is_executable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *search_path(const char *command)
{
    if (strchr(command, '/') || !*command)
        return is_executable(command) ? formatted("%s", command) : NULL;
    const char *const variable = getenv("PATH");
    char *const directories = formatted("%s", variable ? variable : "/bin:/usr/bin");
    int error = ENOENT;
    for (char *rest = directories, *next; (next = strsep(&rest, ":"));) {
        const char *const path = formatted("%s/%s", *next ? next : ".", command);
        if (is_executable(path))
            return path;
        error = errno == EACCES ? EACCES : error;
    }
    errno = error;
    return NULL;
}

/* What will run a file that is no ELF image; NULL if that cannot be told. */
static const char *interpreter_of(struct bytes file)
{
    const size_t size = file.size < SHEBANG_MAX_BYTES ? file.size : SHEBANG_MAX_BYTES;
    if (size < 2 || memcmp(file.start, "#!", 2) != 0) /* execvp hands plain text to the shell */
        return memchr(file.start, '\0', size) ? NULL : "/bin/sh";
    char line[SHEBANG_MAX_BYTES + 1] = "";
    memcpy(line, file.start, size);
    line[strcspn(line, "\n")] = '\0';
    char *rest;
    const char *word = strtok_r(line + 2, " \t", &rest);
    if (!word)
        return NULL;
    if (strcmp(basename(word), "env") != 0)
        return is_executable(word) ? formatted("%s", word) : NULL;
    do /* past env's options and assignments */
        word = strtok_r(NULL, " \t", &rest);
    while (word && (*word == '-' || strchr(word, '=')));
    return word ? search_path(word) : NULL;
}

static struct glibc glibc_of_loader(const char *loader)
{
    char buffer[PATH_MAX];
    const char *const path = realpath(loader, buffer);
    const struct bytes file = bytes_map(loader);
    const struct glibc glibc = glibc_identify(file, basename(path ? path : loader));
    bytes_unmap(file);
    return glibc;
}

/* Fills program->image and ->glibc, and returns the interpreter if the file is a script. */
static const char *read_image(struct program *program, enum depth depth)
{
    const struct bytes file = bytes_map(program->path);
    program->image = image_parse(file);
    if (program->image.linkage == LINKAGE_GLIBC && depth == DEPTH_FULL)
        program->glibc = glibc_of_loader(image_loader(file));
    else if (program->image.linkage == LINKAGE_STATIC_GLIBC)
        program->glibc = glibc_identify(file, "");
    const char *const interpreter =
        file.size && program->image.linkage == LINKAGE_UNKNOWN ? interpreter_of(file) : NULL;
    bytes_unmap(file);
    return interpreter;
}

static void note_privilege(struct program *program, const char *privilege, bool takes_effect)
{
    if (program->is_secure)
        return;
    program->privilege = privilege;
    program->is_secure = takes_effect;
}

/* Follows Linux's rules for AT_SECURE, short of those that a security module may add. */
static void read_privilege(struct program *program)
{
    struct stat file;
    struct statvfs mount;
    const bool has_capabilities = getxattr(program->path, "security.capability", NULL, 0) > 0;
    if (stat(program->path, &file) != 0 ||
        !(has_capabilities || (file.st_mode & (S_ISUID | S_ISGID))) ||
        statvfs(program->path, &mount) != 0)
        return;
    const bool honoured = !(mount.f_flag & ST_NOSUID);
    const bool ids_may_change = honoured && prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) != 1;
    if (file.st_mode & S_ISUID)
        note_privilege(program, "setuid", ids_may_change && file.st_uid != getuid());
    if ((file.st_mode & S_ISGID) && (file.st_mode & S_IXGRP))
        note_privilege(program, "setgid", ids_may_change && file.st_gid != getgid());
    if (has_capabilities)
        note_privilege(program, "file capabilities", honoured && getuid() != 0);
}

/* The loader's first operand, or NULL. */
static const char *operand_of_loader(char *const *argv)
{
    static const char with_value[] = " --library-path --inhibit-rpath --audit --preload --argv0"
                                     " --glibc-hwcaps-prepend --glibc-hwcaps-mask ";
    for (argv++; *argv && **argv == '-'; argv++)
        argv += strstr(with_value, formatted(" %s ", *argv)) && argv[1];
    return *argv;
}

static void look_through_loader(struct program *program, const char *operand, enum depth depth)
{
    const struct glibc glibc =
        depth == DEPTH_FULL ? glibc_of_loader(program->path) : (struct glibc){0};
    if (operand) {
        program->path = operand;
        read_image(program, depth);
    }
    if (!operand || program->image.linkage == LINKAGE_GLIBC) {
        program->image.linkage = LINKAGE_GLIBC;
        program->image.has_sections |= !operand;
        program->glibc = glibc;
    }
}

bool program_inspect(struct program *program, char *const *argv, enum depth depth)
{
    *program = (struct program){.path = search_path(*argv)};
    if (!program->path)
        return false;
    const char *interpreter;
    for (int i = 0; i <= SCRIPT_DEPTH_MAX && (interpreter = read_image(program, depth)); i++) {
        program->path = interpreter;
        program->is_script = true;
    }
    if (depth == DEPTH_FULL)
        read_privilege(program);
    if (program->image.is_loader && !program->is_script)
        look_through_loader(program, operand_of_loader(argv), depth);
    return true;
}

const char *program_rejects_preloads(const struct program *program)
{
    switch (program->image.linkage) {
    case LINKAGE_FOREIGN:
        return IMAGE_IS_FOREIGN;
    case LINKAGE_MUSL:
        return "is built for musl, not glibc";
    case LINKAGE_OTHER_LOADER:
        return "has a loader that is not glibc's";
    default:
        return NULL;
    }
}

const char *program_ignores_variables(const struct program *program)
{
    if (program->is_secure)
        return formatted("%s %s, so it ignores the loader's variables",
                         starts_with(program->privilege, "set") ? "is" : "has", program->privilege);
    return program->image.linkage == LINKAGE_UNKNOWN
               ? "cannot be read as an executable or a script, so assume the worst"
               : NULL;
}

const char *program_ignores_preloads(const struct program *program)
{
    const enum linkage linkage = program->image.linkage;
    if (program_rejects_preloads(program))
        return program_rejects_preloads(program);
    if (linkage == LINKAGE_STATIC || linkage == LINKAGE_STATIC_GLIBC)
        return "is statically linked";
    if (linkage == LINKAGE_GLIBC && !program->is_secure && !program->image.has_sections)
        return "has no section headers, so assume the worst";
    return program_ignores_variables(program);
}
