#include "llvmopencl/bindings/bindings.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

/* For spir64, Clang gives images, events and the like target types, and then crashes on valid code that compares one.
 * On other targets it makes them pointers, but it has no option to. So the linker sends the two functions that make
 * target types here: the first for Clang, the second for the bitcode of the built-in library. */
#define WRAPPER_OF(method) \
    asm("__wrap__ZN4llvm13TargetExtType" method "ERNS_11LLVMContextENS_9StringRefENS_8ArrayRefIPNS_4TypeEEENS4_IjEE")

Type *getHandleType(LLVMContext &context) WRAPPER_OF("3get");
Type *getHandleType(LLVMContext &context)
{
    return PointerType::get(context, 0);
}

Expected<Type *> readHandleType(LLVMContext &context) WRAPPER_OF("10getOrError");
Expected<Type *> readHandleType(LLVMContext &context)
{
    return getHandleType(context);
}

/* Clang makes a null queue as it makes a null pointer, and crashes on asking what the queue points to. */
#define NULL_POINTER "_ZN5clang7CodeGen13CodeGenModule14getNullPointerEPN4llvm11PointerTypeENS_8QualTypeE"

Constant *getClangsNull(void *module, PointerType *type, clang::QualType source) asm("__real_" NULL_POINTER);
Constant *getNull(void *module, PointerType *type, clang::QualType source) asm("__wrap_" NULL_POINTER);
Constant *getNull(void *module, PointerType *type, clang::QualType source)
{
    return source->isQueueT() ? ConstantPointerNull::get(type) : getClangsNull(module, type, source);
}

namespace
{

struct HostFile : vfs::File {
    vfs::Status details;
    StringRef contents;

    HostFile(vfs::Status details, StringRef contents) : details(std::move(details)), contents(contents)
    {
    }
    ErrorOr<vfs::Status> status() override
    {
        return details;
    }
    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool, bool) override
    {
        return MemoryBuffer::getMemBuffer(contents, name.str());
    }
    std::error_code close() override
    {
        return {};
    }
};

struct HostFileSystem : vfs::FileSystem {
    weft_clang_host *host;

    explicit HostFileSystem(weft_clang_host *host) : host(host)
    {
    }
    ErrorOr<vfs::Status> status(const Twine &path) override
    {
        auto file = openFileForRead(path);
        return file ? (*file)->status() : file.getError();
    }
    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
    {
        const weft_clang_file *file = host->find_file(host, path.str().c_str());
        if (!file)
            return std::make_error_code(std::errc::no_such_file_or_directory);
        auto type = file->is_folder ? sys::fs::file_type::directory_file : sys::fs::file_type::regular_file;
        vfs::Status details(path, {file->device, file->inode}, std::chrono::system_clock::now(), 0, 0,
                            file->contents.size, type, sys::fs::all_read);
        return std::make_unique<HostFile>(details, StringRef(file->contents.data, file->contents.size));
    }
    vfs::directory_iterator dir_begin(const Twine &, std::error_code &error) override
    {
        error = std::make_error_code(std::errc::operation_not_permitted);
        return {};
    }
    std::error_code setCurrentWorkingDirectory(const Twine &) override
    {
        return std::make_error_code(std::errc::operation_not_permitted);
    }
    ErrorOr<std::string> getCurrentWorkingDirectory() const override
    {
        return std::string(".");
    }
};

struct PreprocessorWatcher : clang::PPCallbacks {
    weft_clang_host *host;

    explicit PreprocessorWatcher(weft_clang_host *host) : host(host)
    {
    }
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange,
                      const clang::MacroArgs *) override
    {
        bool isBuiltin = definition.getMacroInfo()->isBuiltinMacro();
        host->note_expansion(host, isBuiltin ? name.getIdentifierInfo()->getNameStart() : nullptr,
                             name.getLocation().isMacroID());
    }
    void LexedFileChanged(clang::FileID, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind, clang::FileID,
                          clang::SourceLocation) override
    {
        if (reason == LexedFileChangeReason::EnterFile)
            host->note_inclusion(host);
    }
};

/* Finding a token's origin takes time, so short ones are not looked into. */
size_t madeSize(const clang::SourceManager &sources, const clang::Token &token)
{
    enum { SHORT = 256 };
    return !token.isAnnotation() && token.getLength() > SHORT &&
                   sources.isWrittenInScratchSpace(sources.getSpellingLoc(token.getLocation()))
               ? token.getLength()
               : 0;
}

/* Clang declares all of a built-in's overloads anew at each use, which takes most of its time and memory on long
 * programs. This puts them in scope for good, once a name that nothing else declares has been called a few times.
 * C++ looks names up in another way, and is left alone. */
struct BuiltinKeeper {
    DenseMap<clang::IdentifierInfo *, unsigned> calls;
    clang::IdentifierInfo *previous = nullptr;

    /* Names such as sin have a number too, as functions of C's library, which OpenCL lacks. */
    static bool isClangs(clang::CompilerInstance &compiler, unsigned builtin)
    {
        return builtin && !compiler.getPreprocessor().getBuiltinInfo().isPredefinedLibFunction(builtin);
    }
    void see(clang::CompilerInstance &compiler, const clang::Token &token)
    {
        enum { OFTEN = 4 };
        clang::IdentifierInfo *name = token.is(clang::tok::l_paren) ? previous : nullptr;
        previous = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
        if (!name || name->getFETokenInfo() || isClangs(compiler, name->getBuiltinID()) || name->hasMacroDefinition() ||
            compiler.getLangOpts().CPlusPlus || !compiler.hasSema() || !compiler.getSema().TUScope ||
            ++calls[name] != OFTEN)
            return;
        clang::Sema &sema = compiler.getSema();
        clang::LookupResult found(sema, name, token.getLocation(), clang::Sema::LookupOrdinaryName);
        sema.LookupBuiltin(found);
        found.suppressDiagnostics();
        for (clang::NamedDecl *overload : found) {
            sema.TUScope->AddDecl(overload);
            sema.IdResolver.AddDecl(overload);
        }
    }
};

/* Unlike Clang's own actions, this one sets up no back end. */
struct GenerateIR : clang::ASTFrontendAction {
    LLVMContext &context;
    weft_clang_host *host;
    clang::CodeGenerator *generator = nullptr;
    std::unique_ptr<Module> module;
    BuiltinKeeper keeper;

    GenerateIR(LLVMContext &context, weft_clang_host *host) : context(context), host(host)
    {
    }
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler, StringRef name) override
    {
        compiler.getPreprocessor().addPPCallbacks(std::make_unique<PreprocessorWatcher>(host));
        compiler.getPreprocessor().setTokenWatcher([this, &compiler](const clang::Token &token) {
            host->note_token(host, token.getLocation().isMacroID(), madeSize(compiler.getSourceManager(), token));
            keeper.see(compiler, token);
        });
        compiler.getPreprocessor().setPreprocessToken(true);
        std::unique_ptr<clang::CodeGenerator> consumer(clang::CreateLLVMCodeGen(
            compiler.getDiagnostics(), name, compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
            compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context));
        generator = consumer.get();
        return consumer;
    }
    void EndSourceFileAction() override
    {
        if (generator)
            module = std::unique_ptr<Module>(generator->ReleaseModule());
    }
};

} // namespace

LLVMModuleRef weft_clang_compile(LLVMContextRef context, const char *const *arguments, size_t count,
                                 weft_clang_host *host, weft_bytes *log)
{
    std::string messages;
    raw_string_ostream stream(messages);
    clang::CompilerInstance compiler;
    GenerateIR action(*unwrap(context), host);

    clang::DiagnosticOptions defaults;
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), defaults,
                                         new clang::TextDiagnosticPrinter(stream, defaults));
    bool succeeded =
        clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), {arguments, count}, diagnostics);
    if (succeeded) {
        compiler.setVirtualFileSystem(makeIntrusiveRefCnt<HostFileSystem>(host));
        compiler.createDiagnostics(new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
        compiler.setVerboseOutputStream(stream);
        succeeded = compiler.ExecuteAction(action);
    }
    weft_bytes_append(log, messages.data(), messages.size());
    return succeeded ? wrap(action.module.release()) : nullptr;
}
