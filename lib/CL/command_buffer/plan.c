#include "CL/command_buffer/plan.h"

#include "CL/command_buffer/command_buffer.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A stage's command. */
struct sequence {
    struct weft_command command;
    size_t count;
    struct weft_command **members;
    const struct weft_work *steps[]; /* The members' pointers come after them. */
};

/* Stages are counted from 1 here, so that 0 can mean none. */
struct planner {
    cl_command_buffer_khr buffer;
    struct weft_plan *plan;
    size_t barrier; /* The stage of the latest barrier. */
    size_t *stage_of_node;
    struct lane {
        size_t last_stage;
        bool open;     /* Whether that stage may grow. */
        size_t needed; /* The latest stage here that the node in hand follows. */
    } *lanes;
    struct tally {
        size_t members, accesses;
        void *seen; /* A tree of the stage's distinct accesses. */
    } *tallies;
};

static bool has_work(cl_mutable_command_khr node)
{
    return node->command && node->command->work.kind != WEFT_WORK_NONE;
}

/* Host work may see to its own coherence, and a stage's is settled before its first step. */
static bool runs_alone(cl_mutable_command_khr node)
{
    return has_work(node) && node->command->work.kind == WEFT_WORK_HOST && !node->buffer->context->host_memory_only;
}

static cl_uint lane_of(cl_mutable_command_khr node)
{
    cl_uint lane = 0;
    while (node->buffer->queues[lane]->device != weft_node_queue(node)->device)
        lane++;
    return lane;
}

static void need(struct planner *planner, size_t stage)
{
    struct lane *lane = stage ? &planner->lanes[planner->plan->stages[stage - 1].lane] : nullptr;
    if (lane && stage > lane->needed)
        lane->needed = stage;
}

static void start_stage(struct planner *planner, cl_uint own)
{
    struct weft_plan *plan = planner->plan;
    size_t *follows = &plan->follows[plan->stage_count * plan->lane_count];
    need(planner, planner->lanes[own].last_stage);
    for (struct lane *lane = planner->lanes; lane < planner->lanes + plan->lane_count; lane++) {
        *follows++ = lane->needed;
        lane->open &= lane->needed != lane->last_stage;
    }
    plan->stages[plan->stage_count++].lane = own;
    planner->lanes[own].last_stage = plan->stage_count;
    planner->lanes[own].open = true;
}

static void place_node(struct planner *planner, cl_mutable_command_khr node)
{
    const struct weft_plan *plan = planner->plan;
    bool is_barrier = node->type == CL_COMMAND_BARRIER;
    for (cl_uint i = 0; i < plan->lane_count; i++)
        planner->lanes[i].needed = is_barrier && !node->wait_count ? planner->lanes[i].last_stage : 0;
    need(planner, planner->barrier);
    for (cl_uint i = 0; i < node->wait_count; i++)
        need(planner, planner->stage_of_node[node->waits[i] - 1]);

    cl_uint own = lane_of(node);
    struct lane *lane = &planner->lanes[own];
    bool joins = lane->open && !runs_alone(node);
    for (cl_uint i = 0; i < plan->lane_count && joins; i++)
        joins = i == own || planner->lanes[i].needed <= plan->follows[(lane->last_stage - 1) * plan->lane_count + i];
    if (!joins)
        start_stage(planner, own);
    lane->open = !runs_alone(node);

    planner->stage_of_node[node->sync_point - 1] = lane->last_stage;
    if (is_barrier)
        planner->barrier = lane->last_stage;
    if (has_work(node)) {
        struct tally *tally = &planner->tallies[lane->last_stage - 1];
        tally->members++;
        tally->accesses += node->buffer->context->host_memory_only ? 0 : node->command->access_count;
    }
}

static void destroy_sequence(struct weft_command *command)
{
    struct sequence *sequence = (struct sequence *)command;
    for (size_t i = 0; i < sequence->count; i++)
        weft_command_release(sequence->members[i]);
}

static cl_int create_sequence(struct planner *planner, size_t index)
{
    struct weft_stage *stage = &planner->plan->stages[index];
    const struct tally *tally = &planner->tallies[index];
    struct sequence *sequence =
        weft_command_create(planner->buffer->queues[stage->lane], CL_COMMAND_COMMAND_BUFFER_KHR,
                            sizeof *sequence + 2 * tally->members * sizeof(void *), tally->accesses);
    if (!sequence)
        return weft_no_memory();
    sequence->members = (struct weft_command **)(sequence->steps + tally->members);
    sequence->command.destroy = destroy_sequence;
    stage->command = &sequence->command;
    return CL_SUCCESS;
}

static int compare_accesses(const void *left, const void *right)
{
    const struct weft_access *a = left, *b = right;
    size_t a_key[] = {(uintptr_t)a->mem, a->offset, a->size, a->mode};
    size_t b_key[] = {(uintptr_t)b->mem, b->offset, b->size, b->mode};
    return memcmp(a_key, b_key, sizeof a_key);
}

/* Accesses keep their order, so that bytes which the stage replaces before it reads them are not fetched. A repeated
 * one would change nothing, and is left out. */
static void add_member(struct planner *planner, cl_mutable_command_khr node)
{
    size_t index = planner->stage_of_node[node->sync_point - 1] - 1;
    struct tally *tally = &planner->tallies[index];
    struct sequence *sequence = (struct sequence *)planner->plan->stages[index].command;
    struct weft_command *member = weft_command_retain(node->command);
    sequence->steps[sequence->count] = &member->work;
    sequence->members[sequence->count++] = member;
    for (size_t i = 0; i < member->access_count && tally->accesses; i++) {
        const struct weft_access *access = &member->accesses[i];
        const struct weft_access **first = tsearch(access, &tally->seen, compare_accesses);
        if (!first || *first == access)
            weft_command_access(&sequence->command, *access);
    }
}

static cl_int prepare_sequence(struct sequence *sequence)
{
    struct weft_command *command = &sequence->command;
    if (!sequence->count)
        return CL_SUCCESS;
    if (sequence->count == 1 && sequence->steps[0]->kind == WEFT_WORK_HOST) {
        command->work = *sequence->steps[0];
        return CL_SUCCESS;
    }
    command->work = (struct weft_work){.kind = WEFT_WORK_SEQUENCE, .sequence = {sequence->steps, sequence->count}};
    return command->device->ops->prepare(command->device, &command->work);
}

static void keep_access(void *)
{
}

static cl_int fill_plan(struct planner *planner)
{
    cl_command_buffer_khr buffer = planner->buffer;
    struct weft_plan *plan = planner->plan;
    for (size_t i = 0; i < buffer->count; i++)
        place_node(planner, buffer->nodes[i]);
    if (!plan->stage_count)
        start_stage(planner, 0);
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; i < plan->stage_count && err == CL_SUCCESS; i++)
        err = create_sequence(planner, i);
    for (size_t i = 0; i < buffer->count && err == CL_SUCCESS; i++)
        if (has_work(buffer->nodes[i]))
            add_member(planner, buffer->nodes[i]);
    for (size_t i = 0; i < plan->stage_count; i++) {
        tdestroy(planner->tallies[i].seen, keep_access);
        if (err == CL_SUCCESS)
            err = prepare_sequence((struct sequence *)plan->stages[i].command);
    }
    return err;
}

cl_int weft_make_plan(cl_command_buffer_khr buffer, struct weft_plan **made)
{
    struct weft_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return weft_no_memory();
    size_t most_stages = buffer->count + 1;
    plan->refs = 1;
    plan->lane_count = buffer->queue_count;
    plan->stages = calloc(most_stages, sizeof *plan->stages);
    plan->follows = calloc(most_stages, plan->lane_count * sizeof *plan->follows);
    struct planner planner = {.buffer = buffer,
                              .plan = plan,
                              .stage_of_node = calloc(most_stages, sizeof *planner.stage_of_node),
                              .lanes = calloc(plan->lane_count, sizeof *planner.lanes),
                              .tallies = calloc(most_stages, sizeof *planner.tallies)};
    cl_int err = plan->stages && plan->follows && planner.stage_of_node && planner.lanes && planner.tallies
                     ? fill_plan(&planner)
                     : weft_no_memory();
    free(planner.stage_of_node);
    free(planner.lanes);
    free(planner.tallies);
    if (err == CL_SUCCESS)
        *made = plan;
    else
        weft_plan_release(plan);
    return err;
}

void weft_plan_release(struct weft_plan *plan)
{
    if (!plan || atomic_fetch_sub_explicit(&plan->refs, 1, memory_order_acq_rel) > 1)
        return;
    for (size_t i = 0; i < plan->stage_count; i++)
        weft_command_release(plan->stages[i].command);
    free(plan->stages);
    free(plan->follows);
    free(plan);
}
