#include "llvmopencl/bindings/bindings.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

extern "C" void weft_absent_from_llvm()
{
}

namespace
{

struct Remapper : ValueMapTypeRemapper, ValueMaterializer {
    const unsigned *spaces;
    DenseMap<Type *, Type *> types;
    ValueToValueMapTy values;
    const RemapFlags flags = RF_IgnoreMissingLocals | RF_ReuseAndMutateDistinctMDs;

    explicit Remapper(const unsigned *spaces) : spaces(spaces)
    {
    }
    Type *rebuild(Type *type)
    {
        if (type->isPointerTy())
            return PointerType::get(type->getContext(), spaces[type->getPointerAddressSpace()]);
        SmallVector<Type *> parts(map_range(type->subtypes(), [&](Type *part) { return remapType(part); }));
        if (ArrayRef(parts) == type->subtypes())
            return type;
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector);
        return ArrayType::get(parts[0], type->getArrayNumElements());
    }
    Type *remapType(Type *type) override
    {
        Type *known = types.lookup(type);
        if (!known)
            types[type] = known = rebuild(type);
        return known;
    }
    Constant *remapConstant(Constant *constant)
    {
        return MapValue(constant, values, flags, this, this);
    }
    /* A cast between two spaces that have become one would be invalid. */
    Value *materialize(Value *value) override
    {
        auto *cast = dyn_cast<ConstantExpr>(value);
        if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast)
            return nullptr;
        return ConstantExpr::getPointerBitCastOrAddrSpaceCast(remapConstant(cast->getOperand(0)),
                                                              remapType(cast->getType()));
    }
    GlobalObject *replace(GlobalVariable &old)
    {
        Type *type = remapType(old.getValueType());
        if (type == old.getValueType() && remapType(old.getType()) == old.getType())
            return nullptr;
        auto *fresh = new GlobalVariable(*old.getParent(), type, old.isConstant(), old.getLinkage(), nullptr, "", &old,
                                         old.getThreadLocalMode(), spaces[old.getAddressSpace()]);
        fresh->copyAttributesFrom(&old);
        return fresh;
    }
    GlobalObject *replace(Function &old)
    {
        auto *type = cast<FunctionType>(remapType(old.getFunctionType()));
        if (type == old.getFunctionType())
            return nullptr;
        Function *fresh = Function::Create(type, old.getLinkage(), old.getAddressSpace(), "", old.getParent());
        fresh->copyAttributesFrom(&old);
        fresh->stealArgumentListFrom(old);
        fresh->splice(fresh->begin(), &old);
        return fresh;
    }
    void remapBody(Function &function)
    {
        RemapFunction(function, values, flags, this, this);
        for (Instruction &instruction : make_early_inc_range(instructions(function))) {
            if (isa<AddrSpaceCastInst>(instruction) && instruction.getOperand(0)->getType() == instruction.getType()) {
                instruction.replaceAllUsesWith(instruction.getOperand(0));
                instruction.eraseFromParent();
            }
        }
    }
};

} // namespace

void weft_llvm_remap_spaces(LLVMModuleRef handle, const unsigned *spaces)
{
    Module &module = *unwrap(handle);
    Remapper remapper(spaces);
    SmallVector<GlobalObject *> globals, replaced;
    for (GlobalObject &global : module.global_objects())
        globals.push_back(&global);
    for (GlobalObject *old : globals) {
        auto *function = dyn_cast<Function>(old);
        if (GlobalObject *fresh =
                function ? remapper.replace(*function) : remapper.replace(*cast<GlobalVariable>(old))) {
            fresh->takeName(old);
            if (function)
                cast<Function>(fresh)->updateAfterNameChange(); /* It may be an intrinsic. */
            fresh->setComdat(old->getComdat());
            fresh->copyMetadata(old, 0);
            old->clearMetadata();
            remapper.values[old] = fresh;
            replaced.push_back(old);
        }
    }
    for (GlobalObject *old : globals) {
        auto *variable = dyn_cast<GlobalVariable>(old);
        if (variable && variable->hasInitializer())
            cast<GlobalVariable>(remapper.remapConstant(old))
                ->setInitializer(remapper.remapConstant(variable->getInitializer()));
    }
    for (Function &function : module)
        if (!function.isDeclaration())
            remapper.remapBody(function);
    remapper.values.clear();
    for (GlobalObject *old : replaced) {
        old->replaceAllUsesWith(PoisonValue::get(old->getType()));
        old->eraseFromParent();
    }
    for (Function &function : make_early_inc_range(module)) {
        if (std::optional<Function *> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
            function.replaceAllUsesWith(*renamed);
            function.eraseFromParent();
        }
    }
}

bool weft_llvm_load_body(LLVMValueRef function)
{
    return !errorToBool(unwrap<Function>(function)->materialize());
}

bool weft_llvm_finish_loading(LLVMModuleRef module)
{
    return !errorToBool(unwrap(module)->materializeAll());
}

void weft_llvm_delete_body(LLVMValueRef function)
{
    unwrap<Function>(function)->deleteBody();
    unwrap<Function>(function)->setComdat(nullptr);
}

void weft_llvm_delete_alias(LLVMValueRef alias)
{
    unwrap<GlobalAlias>(alias)->eraseFromParent();
}

void weft_llvm_expand_constant_users(LLVMValueRef *constants, size_t count)
{
    convertUsersOfConstantsToInstructions({unwrap<Constant>(constants, count), count});
}

bool weft_llvm_take_declaration(LLVMValueRef instruction, weft_declaration *declaration)
{
    for (DbgVariableRecord &record : filterDbgVars(unwrap<Instruction>(instruction)->getDbgRecordRange())) {
        if (record.isDbgDeclare()) {
            *declaration = {wrap(record.getAddress()), wrap(record.getVariable()), wrap(record.getDebugLoc().get())};
            record.eraseFromParent();
            return true;
        }
    }
    return false;
}

LLVMMetadataRef weft_llvm_outermost_subprogram(LLVMValueRef instruction)
{
    const DILocation *location = unwrap<Instruction>(instruction)->getDebugLoc();
    return location ? wrap(location->getInlinedAtScope()->getSubprogram()) : nullptr;
}

void weft_llvm_rename_subprogram(LLVMMetadataRef subprogram, const char *name)
{
    enum { NAME_OPERAND = 2 };
    auto *node = unwrap<DISubprogram>(subprogram);
    node->replaceOperandWith(NAME_OPERAND, MDString::get(node->getContext(), name));
    node->replaceLinkageName(nullptr);
    node->replaceRetainedNodes({});
}

LLVMBasicBlockRef weft_llvm_split_block_before(LLVMValueRef instruction)
{
    return wrap(unwrap<Instruction>(instruction)->getParent()->splitBasicBlock(unwrap<Instruction>(instruction)));
}

void weft_llvm_generate_simply(LLVMTargetMachineRef machine)
{
    reinterpret_cast<TargetMachine *>(machine)->setOptLevel(CodeGenOptLevel::None);
}

bool weft_llvm_knows_cpu(LLVMTargetRef target, const char *triple, const char *cpu)
{
    std::unique_ptr<MCSubtargetInfo> generic(
        reinterpret_cast<const Target *>(target)->createMCSubtargetInfo(Triple(triple), "", ""));
    return generic->isCPUStringValid(cpu);
}

bool weft_llvm_has_features(LLVMTargetMachineRef machine, const char *features)
{
    return reinterpret_cast<TargetMachine *>(machine)->getMCSubtargetInfo()->checkFeatures(features);
}

void weft_llvm_demangle(const char *name, weft_bytes *readable)
{
    std::string text = demangle(name);
    weft_bytes_append(readable, text.data(), text.size());
}
