/* Greedy shrinking. An edit need not keep the program valid, since the reference refuses those that do not. */
#include "shrink.h"

#include <string.h>
#include <time.h>

static struct program accepted;
static bool (*fails)(const struct trial *trial);
static unsigned improvements;
static time_t deadline;

/* Keeps the edit just made, or undoes it. */
static bool keep_edit(void)
{
    static struct trial trial;
    drop_dead_assignments();
    bool is_kept = time(nullptr) < deadline && make_trial(&trial);
    if (is_kept) {
        is_kept = fails(&trial);
        free_trial(&trial);
    }
    if (is_kept)
        accepted = program;
    else
        program = accepted;
    improvements += is_kept;
    return is_kept;
}

static bool try_replacing(struct node *node, struct node *by)
{
    replace(node, is_statement(node) ? &(struct node){.kind = S_BLOCK, .ref = NONE, .child = {by}} : by);
    return keep_edit();
}

static bool is_last_return(const struct node *node)
{
    for (int i = 1; i < program.function_count && !node->next; i++)
        if (node->parent == program.functions[i].body)
            return true;
    return false;
}

static bool try_simplifying_statement(struct node *node)
{
    if (node->kind == S_EMPTY || !node->parent || is_last_return(node) ||
        (node->kind == S_BLOCK && !(node->child[0] && node->child[0]->next)))
        return false;
    if (erase(node) && keep_edit())
        return true;
    if (node->kind == S_CALL || node->kind == S_COLLECTIVE) {
        struct node *value = constant(program.variables[node->ref].type, 1);
        replace(node, &(struct node){.kind = S_ASSIGN, .ref = node->ref, .child = {value}});
        return keep_edit();
    }
    if (node->kind != S_IF && node->kind != S_LOOP)
        return false;
    return try_replacing(node, node->child[1]) ||
           (node->kind == S_IF && node->child[2] && try_replacing(node, node->child[2]));
}

/* Tries each expression of the right type below `part`, or of any scalar type where a conversion is allowed. */
static bool try_hoisting(struct node *node, struct node *part, int depth)
{
    for (int i = 0; i < MAX_CHILDREN; i++) {
        struct node *child = part->child[i];
        if (!child || child->kind == E_CONSTANT)
            continue;
        bool is_convertible =
            depth > 0 && !child->type.space && !node->type.space && child->type.width == 1 && node->type.width == 1;
        if (same_type(child->type, node->type) || is_convertible ? try_replacing(node, convert(node->type, child))
                                                                 : depth < 2 && try_hoisting(node, child, depth + 1))
            return true;
    }
    return false;
}

static bool try_simplifying_expression(struct node *node)
{
    if (node->kind == E_CONSTANT || (node->kind == E_CONVERT && node->child[0]->kind == E_ID))
        return false;
    return (erase(node) && keep_edit()) || try_hoisting(node, node, 0);
}

static void shrink_list(struct node *list, bool statements)
{
    if (!list || time(nullptr) >= deadline)
        return;
    /* Later statements go first, since they may be all that keeps earlier ones alive. */
    shrink_list(list->next, statements);
    if (is_statement(list) && statements)
        try_simplifying_statement(list);
    while (!is_statement(list) && !statements && list->linked && try_simplifying_expression(list))
        continue;
    for (int i = 0; i < MAX_CHILDREN; i++)
        shrink_list(list->child[i], statements);
}

static void shrink_range(struct range *range)
{
    for (unsigned d = 0; d < range->dimensions; d++) {
        if (range->offset[d]) {
            range->offset[d] = 0;
            keep_edit();
        }
        size_t unit = larger(range->local[d], 1);
        while (range->global[d] > unit) {
            range->global[d] = larger(range->global[d] / unit / 2, 1) * unit;
            if (!keep_edit())
                break;
        }
    }
}

static void shrink_launches(void)
{
    for (int i = program.launch_count - 1; i >= 0 && program.launch_count > 1; i--) {
        memmove(&program.launches[i], &program.launches[i + 1],
                (--program.launch_count - i) * sizeof *program.launches);
        keep_edit();
    }
    for (int i = 0; i < program.launch_count; i++)
        shrink_range(&program.launches[i].range);
    if (program.requires_local_size) {
        program.requires_local_size = false;
        keep_edit();
    }
}

void shrink_program(bool (*still_fails)(const struct trial *trial), unsigned seconds)
{
    deadline = time(nullptr) + seconds;
    fails = still_fails;
    accepted = program;
    do {
        improvements = 0;
        shrink_launches();
        for (int pass = 0; pass < 2; pass++)
            for (int i = 0; i < program.function_count; i++)
                if (program.functions[i].used)
                    shrink_list(program.functions[i].body, pass == 0);
    } while (improvements > 2);
}
