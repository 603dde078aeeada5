#include "fourier.h"

#include <clFFT.h>

static clfftPlanHandle plan;
static cl_mem *from, *to;

void plan_transform(size_t length, size_t batch, cl_mem *input, cl_mem *output)
{
    clfftSetupData setup;
    OK(clfftInitSetupData(&setup));
    OK(clfftSetup(&setup));
    OK(clfftCreateDefaultPlan(&plan, context, CLFFT_1D, &length));
    OK(clfftSetResultLocation(plan, CLFFT_OUTOFPLACE));
    OK(clfftSetPlanBatchSize(plan, batch));
    OK(clfftSetPlanDistance(plan, length, length));
    OK(clfftBakePlan(plan, 1, &queue, nullptr, nullptr));
    from = input;
    to = output;
}

void enqueue_transform(void)
{
    OK(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, NO_EVENTS, from, to, nullptr));
}

void drop_transform(void)
{
    OK(clfftDestroyPlan(&plan));
    OK(clfftTeardown());
}
