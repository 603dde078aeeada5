/* What Weft needs from Clang, lld and LLVM that LLVM's C interface lacks. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "common/bytes.h"

struct weft_clang_file {
    bool is_folder;
    struct weft_span contents; /* Followed by a zero byte. */
    uint64_t device, inode;    /* Equal for two names of one file. */
};

/* Everything that Clang learns about the outside world comes through here. */
struct weft_clang_host {
    /* Null if there is none. The result stays valid until Clang returns. */
    const struct weft_clang_file *(*find_file)(struct weft_clang_host *host, const char *path);
    /* `builtin` is the macro's name if the preprocessor itself defines it, and otherwise null. */
    void (*note_expansion)(struct weft_clang_host *host, const char *builtin, bool is_from_macro);
    /* Also for those that only macros see. `made_size` is 0 unless the token comes from # or ##. */
    void (*note_token)(struct weft_clang_host *host, bool is_from_macro, size_t made_size);
    void (*note_inclusion)(struct weft_clang_host *host);
};

/* Takes the arguments of clang -cc1. Opaque OpenCL types become plain pointers. Returns null on errors. */
LLVMModuleRef weft_clang_compile(LLVMContextRef context, const char *const *arguments, size_t count,
                                 struct weft_clang_host *host, struct weft_bytes *log);

/* Takes the command line of ld.lld. */
bool weft_lld_link(const char *const *arguments, size_t count, struct weft_bytes *log);

/* Turns address space n into spaces[n], in place, for the five of enum weft_address_space. */
void weft_llvm_remap_spaces(LLVMModuleRef module, const unsigned *spaces);

/* For modules that are read lazily. Loading what is already loaded does nothing. */
bool weft_llvm_load_body(LLVMValueRef function);
bool weft_llvm_finish_loading(LLVMModuleRef module);

void weft_llvm_delete_body(LLVMValueRef function);
void weft_llvm_delete_alias(LLVMValueRef alias);

/* Wherever an instruction uses one of these through a constant, that constant becomes instructions. */
void weft_llvm_expand_constant_users(LLVMValueRef *constants, size_t count);

/* For the loop of each header: the most times that it runs, or 0 if that is not known. */
void weft_llvm_count_iterations(LLVMValueRef function, const LLVMBasicBlockRef *headers, unsigned *counts,
                                size_t count);

struct weft_declaration {
    LLVMValueRef address; /* May be null. */
    LLVMMetadataRef variable, location;
};

/* Removes the first record that declares a variable before this instruction. Returns false if there is none. */
bool weft_llvm_take_declaration(LLVMValueRef instruction, struct weft_declaration *declaration);
/* Of the function into which the instruction's source has been inlined, or null. */
LLVMMetadataRef weft_llvm_outermost_subprogram(LLVMValueRef instruction);
/* Also drops the name that the linker would know it by, and the variables that no record declares. */
void weft_llvm_rename_subprogram(LLVMMetadataRef subprogram, const char *name);

/* Returns the new block, which starts with the instruction. */
LLVMBasicBlockRef weft_llvm_split_block_before(LLVMValueRef instruction);

/* Changes the machine's level to LLVMCodeGenLevelNone. */
void weft_llvm_generate_simply(LLVMTargetMachineRef machine);

/* The pass of this name does nothing for a target that has no generic space of its own. */
void weft_llvm_infer_address_spaces(LLVMModuleRef module, unsigned generic);

bool weft_llvm_knows_cpu(LLVMTargetRef target, const char *triple, const char *cpu);
/* `features` is a list such as "+avx2,+fma". */
bool weft_llvm_has_features(LLVMTargetMachineRef machine, const char *features);

void weft_llvm_demangle(const char *name, struct weft_bytes *readable);

#ifdef __cplusplus
}
#endif
