#include "common/log.h"

#include "common/settings.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <weft/opencl.h>

atomic_uint weft_log_topics = WEFT_LOG_UNREAD;

static void read_topics(void)
{
    static const char *const words[] = {"errors", "objects", "memory", "builds", "remarks", "profile", "all", nullptr};
    const unsigned all = WEFT_LOG_PROFILE << 1;
    unsigned topics = weft_setting_words(WEFT_SETTING_LOG, words);
    weft_log_topics = topics & all ? all - 1 : topics;
}

unsigned weft_log_read_topics(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_topics);
    return weft_log_topics;
}

static void finish_line(const char *format, va_list arguments)
{
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void weft_log_line(const char *format, ...)
{
    WEFT_DEFER_CANCELLATION;
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("weft: ", stderr);
    finish_line(format, arguments);
    va_end(arguments);
}

WEFT_THREAD_LOCAL char *weft_reason_wanted;

void weft_log_failure(const char *function, int code, const char *format, ...)
{
    WEFT_DEFER_CANCELLATION;
    va_list arguments;
    if (weft_reason_wanted && !*weft_reason_wanted) {
        va_start(arguments, format);
        vsnprintf(weft_reason_wanted, WEFT_REASON_SIZE, format, arguments);
        va_end(arguments);
    }
    if (!weft_logs(WEFT_LOG_ERRORS))
        return;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "weft: %s: %s: ", function, weft_error_name(code));
    finish_line(format, arguments);
    va_end(arguments);
}

const char *weft_error_name(int code)
{
#define NAMED(code) \
    {               \
        code, #code \
    }
    static const struct {
        int code;
        const char *name;
    } errors[] = {
        NAMED(CL_DEVICE_NOT_FOUND),
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_MEM_COPY_OVERLAP),
        NAMED(CL_IMAGE_FORMAT_MISMATCH),
        NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MAP_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_COMPILE_PROGRAM_FAILURE),
        NAMED(CL_LINKER_NOT_AVAILABLE),
        NAMED(CL_LINK_PROGRAM_FAILURE),
        NAMED(CL_DEVICE_PARTITION_FAILED),
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE_TYPE),
        NAMED(CL_INVALID_PLATFORM),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_CONTEXT),
        NAMED(CL_INVALID_QUEUE_PROPERTIES),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_HOST_PTR),
        NAMED(CL_INVALID_MEM_OBJECT),
        NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        NAMED(CL_INVALID_IMAGE_SIZE),
        NAMED(CL_INVALID_SAMPLER),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_PROGRAM),
        NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_KERNEL_DEFINITION),
        NAMED(CL_INVALID_KERNEL),
        NAMED(CL_INVALID_ARG_INDEX),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_DIMENSION),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_GLOBAL_OFFSET),
        NAMED(CL_INVALID_EVENT_WAIT_LIST),
        NAMED(CL_INVALID_EVENT),
        NAMED(CL_INVALID_OPERATION),
        NAMED(CL_INVALID_GL_OBJECT),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_MIP_LEVEL),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
        NAMED(CL_INVALID_PROPERTY),
        NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
        NAMED(CL_INVALID_COMPILER_OPTIONS),
        NAMED(CL_INVALID_LINKER_OPTIONS),
        NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
        NAMED(CL_INVALID_PIPE_SIZE),
        NAMED(CL_INVALID_DEVICE_QUEUE),
        NAMED(CL_INVALID_SPEC_ID),
        NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED),
        NAMED(CL_INVALID_COMMAND_BUFFER_KHR),
        NAMED(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR),
        NAMED(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR),
        NAMED(CL_INVALID_MUTABLE_COMMAND_KHR),
    };
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].code == code)
            return errors[i].name;
    return "error";
}
