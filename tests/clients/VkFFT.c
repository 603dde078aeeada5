#include "fourier.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static VkFFTApplication plan;
static uint64_t size;

void plan_transform(size_t length, size_t batch, cl_mem *input, cl_mem *output)
{
    plan = (VkFFTApplication){};
    size = length * batch * 2 * sizeof(float);
    OK(initializeVkFFT(&plan, (VkFFTConfiguration){.FFTdim = 1,
                                                   .size = {length},
                                                   .numberBatches = batch,
                                                   .platform = &platform,
                                                   .device = &device,
                                                   .context = &context,
                                                   .makeForwardPlanOnly = 1,
                                                   .isInputFormatted = 1,
                                                   .inputBuffer = input,
                                                   .inputBufferSize = &size,
                                                   .buffer = output,
                                                   .bufferSize = &size}));
}

void enqueue_transform(void)
{
    OK(VkFFTAppend(&plan, -1, &(VkFFTLaunchParams){.commandQueue = &queue}));
}

void drop_transform(void)
{
    deleteVkFFT(&plan);
}
