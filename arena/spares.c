#include "arena/spares.h"

/* NOLINTBEGIN(misc-no-recursion): no deeper than the tree */

static uint64_t rank(const struct chunk *chunk)
{
    return scramble(chunk->birth);
}

static size_t largest(const struct chunk *tree)
{
    return tree ? tree->largest : 0;
}

/* To be called when a node's children have changed. */
static struct chunk *mend(struct chunk *tree)
{
    const struct span span = span_of(tree);
    tree->largest = larger(span.top - span.bottom,
                           larger(largest(tree->child[OLDER]), largest(tree->child[YOUNGER])));
    return tree;
}

static struct chunk *join(struct chunk *older, struct chunk *younger)
{
    if (!older || !younger)
        return older ? older : younger;
    if (rank(older) > rank(younger)) {
        older->child[YOUNGER] = join(older->child[YOUNGER], younger);
        return mend(older);
    }
    younger->child[OLDER] = join(older, younger->child[OLDER]);
    return mend(younger);
}

struct chunk *smartcopy_spares_add(struct chunk *tree, struct chunk *chunk)
{
    if (!tree) {
        chunk->child[OLDER] = chunk->child[YOUNGER] = NULL;
        return mend(chunk);
    }
    const bool side = chunk->birth > tree->birth;
    struct chunk *child = tree->child[side] = smartcopy_spares_add(tree->child[side], chunk);
    if (rank(child) < rank(tree))
        return mend(tree);
    tree->child[side] = child->child[!side];
    child->child[!side] = mend(tree);
    return mend(child);
}

struct chunk *smartcopy_spares_take(struct chunk **tree, size_t size, size_t align)
{
    struct chunk *root = *tree;
    if (!root || size > root->largest)
        return NULL;
    struct chunk *found = smartcopy_spares_take(&root->child[OLDER], size, align);
    if (!found && place(span_of(root), size, align)) {
        *tree = join(root->child[OLDER], root->child[YOUNGER]);
        return root;
    }
    if (!found)
        found = smartcopy_spares_take(&root->child[YOUNGER], size, align);
    mend(root);
    return found;
}

/* NOLINTEND(misc-no-recursion) */
