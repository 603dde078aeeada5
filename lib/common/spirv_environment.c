#include "common/spirv_environment.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALWAYS(name) {SpvCapability##name, nullptr}
#define WITH(needs, name) {SpvCapability##name, needs}

const struct weft_spirv_capability weft_spirv_capabilities[] = {
    ALWAYS(Addresses),
    ALWAYS(Linkage),
    ALWAYS(Kernel),
    ALWAYS(Vector16),
    ALWAYS(Float16Buffer),
    ALWAYS(Float16),
    ALWAYS(Float64),
    ALWAYS(Int8),
    ALWAYS(Int16),
    ALWAYS(Int64),
    ALWAYS(Int64Atomics),
    ALWAYS(GenericPointer),
    ALWAYS(UniformDecoration),
    WITH("__opencl_c_images", ImageBasic),
    WITH("__opencl_c_images", LiteralSampler),
    WITH("__opencl_c_images", Sampled1D),
    WITH("__opencl_c_images", Image1D),
    WITH("__opencl_c_images", SampledBuffer),
    WITH("__opencl_c_images", ImageBuffer),
    WITH("__opencl_c_read_write_images", ImageReadWrite),
    WITH("__opencl_c_pipes", Pipes),
    WITH("__opencl_c_device_enqueue", DeviceEnqueue),
    ALWAYS(Groups),
    ALWAYS(SubgroupDispatch),
    ALWAYS(GroupNonUniform),
    ALWAYS(GroupNonUniformVote),
    ALWAYS(GroupNonUniformArithmetic),
    ALWAYS(GroupNonUniformBallot),
    ALWAYS(GroupNonUniformShuffle),
    ALWAYS(GroupNonUniformShuffleRelative),
    ALWAYS(GroupNonUniformClustered),
    ALWAYS(GroupNonUniformRotateKHR),
    ALWAYS(GroupUniformArithmeticKHR),
    ALWAYS(BitInstructions),
    ALWAYS(DotProduct),
    ALWAYS(DotProductInputAll),
    ALWAYS(DotProductInput4x8Bit),
    ALWAYS(DotProductInput4x8BitPacked),
    ALWAYS(ExpectAssumeKHR),
    WITH("cl_khr_kernel_clock", ShaderClockKHR),
    ALWAYS(AtomicFloat32AddEXT),
    ALWAYS(AtomicFloat64AddEXT),
    ALWAYS(AtomicFloat32MinMaxEXT),
    ALWAYS(AtomicFloat64MinMaxEXT),
    WITH("__opencl_c_ext_fp16_global_atomic_add", AtomicFloat16AddEXT),
    WITH("__opencl_c_ext_fp16_global_atomic_min_max", AtomicFloat16MinMaxEXT),
    ALWAYS(ArithmeticFenceEXT),
    WITH("cl_intel_subgroups", SubgroupShuffleINTEL),
    WITH("cl_intel_subgroups", SubgroupBufferBlockIOINTEL),
    WITH("cl_intel_subgroups", SubgroupImageBlockIOINTEL),
    ALWAYS(ArbitraryPrecisionIntegersINTEL),
    ALWAYS(CacheControlsINTEL),
    ALWAYS(FPFastMathModeINTEL),
    ALWAYS(FPGALoopControlsINTEL),
    ALWAYS(GlobalVariableDecorationsINTEL),
    ALWAYS(GlobalVariableHostAccessINTEL),
    ALWAYS(KernelAttributesINTEL),
    {6089, nullptr}, /* LongCompositesINTEL, which has another name in older headers. */
    ALWAYS(MemoryAccessAliasingINTEL),
    ALWAYS(OptNoneINTEL),
    ALWAYS(UnstructuredLoopControlsINTEL),
};

const struct weft_spirv_extension weft_spirv_extensions[] = {
    {"SPV_KHR_bit_instructions", nullptr},
    {"SPV_KHR_expect_assume", nullptr},
    {"SPV_KHR_integer_dot_product", nullptr},
    {"SPV_KHR_linkonce_odr", nullptr},
    {"SPV_KHR_no_integer_wrap_decoration", nullptr},
    {"SPV_KHR_non_semantic_info", nullptr},
    {"SPV_KHR_shader_clock", "cl_khr_kernel_clock"},
    {"SPV_KHR_subgroup_rotate", nullptr},
    {"SPV_KHR_uniform_group_instructions", nullptr},
    {"SPV_EXT_arithmetic_fence", nullptr},
    {"SPV_EXT_optnone", nullptr},
    {"SPV_EXT_relaxed_printf_string_address_space", nullptr},
    {"SPV_EXT_shader_atomic_float_add", nullptr},
    {"SPV_EXT_shader_atomic_float_min_max", nullptr},
    {"SPV_EXT_shader_atomic_float16_add", "__opencl_c_ext_fp16_global_atomic_add"},
    {"SPV_INTEL_arbitrary_precision_integers", nullptr},
    {"SPV_INTEL_arithmetic_fence", nullptr},
    {"SPV_INTEL_cache_controls", nullptr},
    {"SPV_INTEL_fp_fast_math_mode", nullptr},
    {"SPV_INTEL_fpga_loop_controls", nullptr},
    {"SPV_INTEL_global_variable_decorations", nullptr},
    {"SPV_INTEL_global_variable_host_access", nullptr},
    {"SPV_INTEL_kernel_attributes", nullptr},
    {"SPV_INTEL_long_composites", nullptr},
    {"SPV_INTEL_memory_access_aliasing", nullptr},
    {"SPV_INTEL_optnone", nullptr},
    {"SPV_INTEL_subgroups", "cl_intel_subgroups"},
    {"SPV_INTEL_unstructured_loop_controls", nullptr},
};

const char *const weft_spirv_instruction_sets[] = {"OpenCL.std", "OpenCL.DebugInfo.100", "DebugInfo", "SPIRV.debug"};

const size_t weft_spirv_capability_count = COUNT(weft_spirv_capabilities);
const size_t weft_spirv_extension_count = COUNT(weft_spirv_extensions);
const size_t weft_spirv_instruction_set_count = COUNT(weft_spirv_instruction_sets);

static size_t word_count(struct weft_span module)
{
    return module.size / sizeof(uint32_t);
}

static uint32_t word_at(struct weft_span module, size_t index)
{
    uint32_t word;
    memcpy(&word, module.data + index * sizeof word, sizeof word);
    return word;
}

const char *weft_spirv_check_header(struct weft_span module)
{
    if (word_count(module) < WEFT_SPIRV_HEADER_WORDS)
        return "the module is shorter than a SPIR-V header";
    if (word_at(module, 0) == __builtin_bswap32(SpvMagicNumber))
        return "the module's byte order is not the host's";
    if (word_at(module, 0) != SpvMagicNumber)
        return "the module does not begin with SPIR-V's magic number";
    if (module.size % sizeof(uint32_t))
        return "the module's size is not a multiple of 4 bytes";
    uint32_t version = word_at(module, 1);
    if ((version & ~0xff00u) != 0x10000 || (version >> 8 & 0xff) > WEFT_SPIRV_LAST_MINOR_VERSION)
        return "the module's SPIR-V version is not one of 1.0 to 1.6";
    return nullptr;
}

/* The words of one instruction. */
struct instruction {
    size_t start, length;
    uint32_t opcode;
};

/* Stops at the first function, which comes after all that is sought here, and at any fault. */
static bool advance(struct weft_span module, struct instruction *at)
{
    at->start = at->start ? at->start + at->length : WEFT_SPIRV_HEADER_WORDS;
    if (at->start >= word_count(module))
        return false;
    at->length = word_at(module, at->start) >> SpvWordCountShift;
    at->opcode = word_at(module, at->start) & SpvOpCodeMask;
    return at->length && at->length <= word_count(module) - at->start && at->opcode != SpvOpFunction;
}

static size_t size_of_number(struct weft_span module, uint32_t type)
{
    for (struct instruction at = {}; advance(module, &at);)
        if ((at.opcode == SpvOpTypeInt || at.opcode == SpvOpTypeFloat) && at.length >= 3 &&
            word_at(module, at.start + 1) == type)
            return ((size_t)word_at(module, at.start + 2) + 7) / 8;
    return 0;
}

size_t weft_spirv_constant_size(struct weft_span module, uint32_t spec_id)
{
    uint32_t target = 0;
    for (struct instruction at = {}; advance(module, &at);) {
        if (at.length < 3)
            continue;
        uint32_t first = word_at(module, at.start + 1), second = word_at(module, at.start + 2);
        if (at.opcode == SpvOpDecorate && at.length == 4 && second == SpvDecorationSpecId &&
            word_at(module, at.start + 3) == spec_id)
            target = first;
        else if (at.opcode == SpvOpGroupDecorate && target && first == target)
            target = second;
        else if ((at.opcode == SpvOpSpecConstantTrue || at.opcode == SpvOpSpecConstantFalse) && second == target)
            return 1;
        else if (at.opcode == SpvOpSpecConstant && second == target)
            return size_of_number(module, first);
    }
    return 0;
}
