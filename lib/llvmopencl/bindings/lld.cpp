#include "llvmopencl/bindings/bindings.h"

#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)

bool weft_lld_link(const char *const *arguments, size_t count, weft_bytes *log)
{
    std::string messages;
    llvm::raw_string_ostream stream(messages);
    lld::Result result = lld::lldMain({arguments, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
    weft_bytes_append(log, messages.data(), messages.size());
    if (!result.canRunAgain)
        llvm::report_fatal_error(messages.c_str(), false);
    return result.retCode == 0;
}
