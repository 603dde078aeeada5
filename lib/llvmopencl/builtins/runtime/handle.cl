/* See handle.h, which cannot be included here: it declares this function with other types. */
private
void *__weft_handle(private void *handle)
{
    return handle;
}
