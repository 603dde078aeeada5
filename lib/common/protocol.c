#include "common/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SMALLEST_INPUT = 22 };

void weft_put_request(struct weft_bytes *message, const struct weft_request *request)
{
    weft_put_u32(message, request->product);
    weft_put_u32(message, request->wants_remarks);
    weft_put_u32(message, request->keeps_source);
    weft_put_u32(message, request->family);
    weft_put_text(message, request->options);
    weft_put_text(message, request->target);
    weft_put_text(message, request->folder);
    weft_put_text(message, request->debug_path);
    weft_put_digest(message, request->compiler);
    weft_put_u32(message, request->input_count);
    for (uint32_t i = 0; i < request->input_count; i++) {
        weft_put_u32(message, request->inputs[i].kind);
        weft_put_text(message, request->inputs[i].name);
        weft_put_blob(message, request->inputs[i].data);
    }
}

bool weft_read_request(struct weft_span message, struct weft_request *request)
{
    struct weft_reader reader = {.rest = message};
    request->product = weft_get_u32(&reader);
    request->wants_remarks = weft_get_u32(&reader);
    request->keeps_source = weft_get_u32(&reader);
    request->family = weft_get_u32(&reader);
    request->options = weft_get_text(&reader);
    request->target = weft_get_text(&reader);
    request->folder = weft_get_text(&reader);
    request->debug_path = weft_get_text(&reader);
    request->compiler = weft_get_digest(&reader);
    request->input_count = weft_get_count(&reader, SMALLEST_INPUT);
    struct weft_input *inputs = calloc((size_t)request->input_count + 1, sizeof *inputs);
    request->inputs = inputs;
    for (uint32_t i = 0; inputs && i < request->input_count; i++) {
        uint32_t kind = weft_get_u32(&reader);
        if (kind > WEFT_INPUT_VARIANT_SPEC)
            return false;
        inputs[i].kind = kind;
        inputs[i].name = weft_get_text(&reader);
        inputs[i].data = weft_get_blob(&reader);
    }
    return inputs && !reader.failed && !reader.rest.size;
}

const struct weft_input *weft_find_input(const struct weft_request *request, enum weft_input_kind kind)
{
    for (uint32_t i = 0; i < request->input_count; i++)
        if (request->inputs[i].kind == kind)
            return &request->inputs[i];
    return nullptr;
}

void weft_put_reply(struct weft_bytes *message, const struct weft_reply *reply)
{
    weft_bytes_append(message, reply->product.data, reply->product.size);
    weft_put_u32(message, reply->succeeded);
    weft_put_u32(message, reply->is_repeatable);
    weft_put_blob(message, reply->log);
    weft_put_blob(message, reply->dependencies);
    weft_put_u64(message, reply->product.size);
}

bool weft_read_reply(struct weft_span message, struct weft_reply *reply)
{
    if (message.size < sizeof(uint64_t))
        return false;
    message.size -= sizeof(uint64_t);
    uint64_t product_size =
        weft_get_u64(&(struct weft_reader){.rest = {message.data + message.size, sizeof(uint64_t)}});
    if (product_size > message.size)
        return false;
    struct weft_reader reader = {.rest = {message.data + product_size, message.size - product_size}};
    reply->product = (struct weft_span){message.data, product_size};
    reply->succeeded = weft_get_u32(&reader);
    reply->is_repeatable = weft_get_u32(&reader);
    reply->log = weft_get_blob(&reader);
    reply->dependencies = weft_get_blob(&reader);
    return !reader.failed && !reader.rest.size;
}

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        errno = 0;
        ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, 0));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

bool weft_send_message(int socket, struct weft_span message)
{
    uint64_t size = message.size;
    return send_all(socket, &size, sizeof size) && send_all(socket, message.data, message.size);
}

bool weft_receive_message(int socket, struct weft_bytes *message)
{
    uint64_t size;
    message->size = 0;
    if (!receive_all(socket, &size, sizeof size) || size > (uint64_t)WEFT_MAX_MESSAGE_MIB << 20)
        return false;
    char *room = weft_bytes_extend(message, size);
    return room && receive_all(socket, room, size);
}

bool weft_identify_compiler(const char *path, struct weft_digest *identity)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const uint64_t facts[] = {status.st_size, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    *identity = weft_digest_of((struct weft_span){(const char *)facts, sizeof facts});
    return true;
}
