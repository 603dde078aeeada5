/* doc/extensions.md holds the tables that the code's list gives. A failure prints the rows to put there. */
#include "common/bytes.h"
#include "common/extensions.h"
#include "support/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *devices_of(unsigned flags)
{
    return flags & WEFT_OF_PLATFORM ? "The platform"
           : !(flags & WEFT_ON_GPU) ? "CPU"
           : flags & WEFT_ON_CPU    ? "CPU, GPU"
                                    : "GPU";
}

static void check_table(unsigned feature_flag)
{
    struct weft_bytes table = {}, page = {};
    weft_bytes_printf(&table, "---|\n");
    for (const struct weft_extension *row = weft_extensions; row->name; row++) {
        if ((row->flags & WEFT_FEATURE) != feature_flag)
            continue;
        weft_bytes_printf(&table, "| `%s` | ", row->name);
        if (!feature_flag)
            weft_bytes_printf(&table, "%u.%u.%u | ", CL_VERSION_MAJOR(row->version), CL_VERSION_MINOR(row->version),
                              CL_VERSION_PATCH(row->version));
        weft_bytes_printf(&table, "%s%s |\n", devices_of(row->flags), row->flags & WEFT_UNLISTED ? "; unlisted" : "");
    }
    weft_bytes_printf(&table, "\n");
    int file = open(WEFT_SOURCE_DIR "/doc/extensions.md", O_RDONLY);
    assert_true(weft_bytes_read_file(&page, file, SIZE_MAX / 2));
    close(file);
    bool is_current = strstr(weft_bytes_text(&page), weft_bytes_text(&table));
    if (!is_current)
        fputs(weft_bytes_text(&table), stderr);
    weft_bytes_free(&table);
    weft_bytes_free(&page);
    assert_true(is_current);
}

TEST(the_page_has_every_extension)
{
    check_table(0);
}

TEST(the_page_has_every_feature)
{
    check_table(WEFT_FEATURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_page_has_every_extension),
        cmocka_unit_test(the_page_has_every_feature),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
