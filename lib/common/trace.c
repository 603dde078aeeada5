/* Records gather in a buffer. Each flush overwrites the file's closing bracket and writes a new one, so the file is
 * valid JSON even if the process crashes or never exits. */
#include "common/trace.h"

#include "common/bytes.h"
#include "common/log.h"
#include "common/settings.h"
#include "common/sync.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_SIZE = 64 << 10, FIRST_TRACK = 1 << 23 /* Above every thread id. */ };

static const char ending[] = "\n]\n";

bool weft_tracing;

static struct {
    struct weft_lock lock;
    struct weft_bytes pending;
    int file; /* -1 in a child of fork() that has recorded nothing yet, and after a failure. */
    pid_t process;
    uint32_t tracks, arrows;
    bool has_failed, is_exiting;
} trace = {.file = -1};

static WEFT_THREAD_LOCAL pid_t named_thread;

/* An empty file, such as mktemp leaves, goes to whoever locks it first. */
static int claim_file(const char *path)
{
    struct stat status;
    int file = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (file < 0) {
        errno = errno == EACCES && !stat(path, &status) ? EEXIST : errno;
        return file;
    }
    bool is_taken = flock(file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
    if (!is_taken && !fstat(file, &status) && !status.st_size)
        return file;
    close(file);
    errno = EEXIST;
    return -1;
}

/* Never overwrites: if the name is taken, the process id goes before its suffix. */
static int create_file(const char *path)
{
    const char *slash = strrchr(path, '/'), *dot = strrchr(slash ? slash : path, '.');
    int stem = dot ? dot - path : (int)strlen(path), file = claim_file(path);
    for (unsigned number = getpid(); file < 0 && errno == EEXIST; number++) {
        struct weft_bytes other = {};
        weft_bytes_printf(&other, "%.*s.%u%s", stem, path, number, path + stem);
        file = open(other.failed ? "" : other.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        int error = errno;
        if (file >= 0)
            weft_log_line("WEFT_TRACE: %s is taken, so this process writes %s", path, other.data);
        weft_bytes_free(&other);
        errno = error;
    }
    return file;
}

static void give_up(void)
{
    weft_log_line("WEFT_TRACE: cannot write %s: %s", weft_setting(WEFT_SETTING_TRACE), strerror(errno));
    trace.has_failed = true;
}

static void flush(void)
{
    WEFT_DEFER_CANCELLATION;
    weft_bytes_append(&trace.pending, ending, sizeof ending - 1);
    if (!trace.has_failed &&
        (trace.pending.failed || !weft_write_file(trace.file, weft_span_of_bytes(&trace.pending)) ||
         lseek(trace.file, -(off_t)(sizeof ending - 1), SEEK_CUR) < 0))
        give_up();
    weft_bytes_free(&trace.pending);
}

/* The length of the well-formed UTF-8 sequence of several bytes that starts here, or 0. */
static size_t sequence_length(const unsigned char *text)
{
    size_t length = *text >= 0xf5 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc2 ? 2 : 0;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    unsigned lead = length ? text[0] << 8 | text[1] : 0;
    bool is_excluded = (lead >= 0xe080 && lead < 0xe0a0) || (lead >= 0xeda0 && lead < 0xee00) ||
                       (lead >= 0xf080 && lead < 0xf090) || lead >= 0xf490;
    return is_excluded ? 0 : length;
}

static void put_string(const char *text)
{
    weft_bytes_append(&trace.pending, "\"", 1);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t plain = *at >= 0x80 ? sequence_length(at) : *at >= ' ' && *at != '"' && *at != '\\';
        if (plain)
            weft_bytes_append(&trace.pending, at, plain);
        else
            weft_bytes_printf(&trace.pending, "\\u%04x", *at);
        at += plain ? plain : 1;
    }
    weft_bytes_append(&trace.pending, "\"", 1);
}

/* In microseconds, without the locale's decimal point. */
static void put_time(const char *key, uint64_t nanoseconds)
{
    weft_bytes_printf(&trace.pending, ",\"%s\":%" PRIu64 ".%03u", key, nanoseconds / 1000,
                      (unsigned)(nanoseconds % 1000));
}

static void put_label(const char *opening, const char *what, weft_track track, const char *name)
{
    weft_bytes_printf(&trace.pending,
                      "%s\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%u,\"name\":\"%s\",\"args\":{\"name\":", opening,
                      trace.process, track, what);
    put_string(name);
    weft_bytes_append(&trace.pending, "}}", 2);
}

static void lock_trace(void)
{
    weft_lock(&trace.lock);
    if (trace.file >= 0 || trace.has_failed)
        return;
    trace.process = getpid();
    if ((trace.file = create_file(weft_setting(WEFT_SETTING_TRACE))) < 0)
        give_up();
    put_label("[", "process_name", trace.process, program_invocation_short_name);
    flush();
}

static void unlock_trace(void)
{
    if (trace.pending.size >= FLUSH_SIZE || trace.is_exiting)
        flush();
    weft_unlock(&trace.lock);
}

static weft_track own_track(void)
{
    if (!named_thread) {
        char name[16] = "";
        pthread_getname_np(pthread_self(), name, sizeof name);
        put_label(",", "thread_name", named_thread = gettid(), name);
    }
    return named_thread;
}

/* Leaves the record open. */
static void put_record(const char *phase, weft_track track, const char *category, const char *name, uint64_t time)
{
    track = track ? track : own_track();
    weft_bytes_printf(&trace.pending, ",\n{\"ph\":\"%s\",\"pid\":%d,\"tid\":%u,\"cat\":\"%s\",\"name\":", phase,
                      trace.process, track, category);
    put_string(name);
    put_time("ts", time);
}

weft_track weft_trace_new_track(const char *name)
{
    lock_trace();
    weft_track track = FIRST_TRACK + trace.tracks++;
    put_label(",", "thread_name", track, name);
    unlock_trace();
    return track;
}

void weft_trace_slice(weft_track track, const char *category, const char *name, uint64_t began, uint64_t ended,
                      const char *details, ...)
{
    lock_trace();
    put_record("X", track, category, name, began);
    put_time("dur", ended - began);
    if (details) {
        va_list arguments;
        va_start(arguments, details);
        weft_bytes_printf(&trace.pending, ",\"args\":{");
        weft_bytes_vprintf(&trace.pending, details, arguments);
        weft_bytes_append(&trace.pending, "}", 1);
        va_end(arguments);
    }
    weft_bytes_append(&trace.pending, "}", 1);
    unlock_trace();
}

void weft_trace_arrow(weft_track from, uint64_t from_time, weft_track to, uint64_t to_time)
{
    lock_trace();
    put_record("s", from, "dependency", "dependency", from_time);
    weft_bytes_printf(&trace.pending, ",\"id\":%u}", ++trace.arrows);
    put_record("f", to, "dependency", "dependency", to_time);
    weft_bytes_printf(&trace.pending, ",\"bp\":\"e\",\"id\":%u}", trace.arrows);
    unlock_trace();
}

void weft_trace_life(const char *kind, uint32_t id, bool begins)
{
    lock_trace();
    put_record(begins ? "b" : "e", 0, "object", kind, weft_now());
    weft_bytes_printf(&trace.pending, ",\"id2\":{\"local\":\"0x%x\"},\"args\":{\"id\":%u}}", id, id);
    unlock_trace();
}

static void before_fork(void)
{
    weft_lock(&trace.lock);
}

static void after_fork_in_child(void)
{
    weft_bytes_free(&trace.pending);
    if (trace.file >= 0)
        close(trace.file);
    trace.file = -1;
    named_thread = 0;
    weft_unlock(&trace.lock);
}

void weft_trace_open(void)
{
    if (!weft_setting(WEFT_SETTING_TRACE))
        return;
    pthread_atfork(before_fork, unlock_trace, after_fork_in_child);
    lock_trace();
    weft_tracing = !trace.has_failed;
    unlock_trace();
}

/* Other libraries' destructors may still make calls after this one. */
[[gnu::destructor]] static void flush_at_exit(void)
{
    if (!weft_tracing)
        return;
    weft_lock(&trace.lock);
    trace.is_exiting = true;
    if (trace.file >= 0)
        flush();
    weft_unlock(&trace.lock);
}
