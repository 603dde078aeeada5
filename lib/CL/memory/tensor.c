#include "CL/memory/tensor.h"

#include "common/log.h"

#include <stdckdint.h>
#include <stdint.h>

static unsigned element_bits(cl_tensor_datatype_exp type)
{
    switch (type) {
    case CL_TENSOR_DTYPE_UINT4_EXP:
    case CL_TENSOR_DTYPE_INT4_EXP: return 4;
    case CL_TENSOR_DTYPE_UINT8_EXP:
    case CL_TENSOR_DTYPE_INT8_EXP:
    case CL_TENSOR_DTYPE_FP8E4M3_EXP:
    case CL_TENSOR_DTYPE_FP8E5M2_EXP: return 8;
    case CL_TENSOR_DTYPE_UINT16_EXP:
    case CL_TENSOR_DTYPE_INT16_EXP:
    case CL_TENSOR_DTYPE_FP16_EXP:
    case CL_TENSOR_DTYPE_BFLOAT16_EXP: return 16;
    case CL_TENSOR_DTYPE_UINT32_EXP:
    case CL_TENSOR_DTYPE_INT32_EXP:
    case CL_TENSOR_DTYPE_FP32_EXP: return 32;
    case CL_TENSOR_DTYPE_UINT64_EXP:
    case CL_TENSOR_DTYPE_INT64_EXP:
    case CL_TENSOR_DTYPE_FP64_EXP:
    case CL_TENSOR_DTYPE_COMPLEX64_EXP: return 64;
    case CL_TENSOR_DTYPE_COMPLEX128_EXP: return 128;
    default: return 0;
    }
}

/* A product too large for any buffer stays too large. */
static uint64_t times(uint64_t a, uint64_t b)
{
    uint64_t product;
    return ckd_mul(&product, a, b) ? UINT64_MAX : product;
}

static cl_int check_leading_dimensions(const cl_tensor_desc_exp *tensor, const cl_tensor_dim_exp *leading,
                                       uint32_t *named)
{
    *named = 0;
    for (cl_uint i = 0; i + 1 < tensor->rank; i++) {
        if (leading[i] >= tensor->rank || *named & 1U << leading[i])
            return weft_fail(CL_INVALID_PROPERTY, "leading dimension %u of the tensor is repeated or out of range", i);
        *named |= 1U << leading[i];
    }
    return CL_SUCCESS;
}

static cl_int count_pitched_elements(const cl_tensor_desc_exp *tensor, uint64_t *count)
{
    const cl_tensor_layout_blas_pitched_exp *layout = tensor->layout;
    uint32_t named;
    cl_int err = check_leading_dimensions(tensor, layout->leading_dims, &named);
    if (err != CL_SUCCESS || !tensor->rank)
        return err;
    uint64_t stride = 1;
    for (cl_uint i = 0; i + 1 < tensor->rank; i++) {
        if (layout->leading_strides[i] <= times(tensor->shape[layout->leading_dims[i]], stride))
            return weft_fail(CL_INVALID_PROPERTY, "stride %u of the tensor does not exceed what it steps over", i);
        stride = layout->leading_strides[i];
    }
    *count = times(stride, tensor->shape[__builtin_ctz(~named)]);
    return CL_SUCCESS;
}

/* `count` comes in as the number of elements, and grows by the layout's padding. */
static cl_int check_layout(const cl_tensor_desc_exp *tensor, uint64_t *count)
{
    if (!tensor->layout)
        return weft_fail(CL_INVALID_PROPERTY, "the tensor has no layout");
    switch (tensor->layout_type) {
    case CL_TENSOR_LAYOUT_BLAS_EXP: {
        const cl_tensor_layout_blas_exp *layout = tensor->layout;
        uint32_t named;
        return check_leading_dimensions(tensor, layout->leading_dims, &named);
    }
    case CL_TENSOR_LAYOUT_BLAS_PITCHED_EXP: return count_pitched_elements(tensor, count);
    case CL_TENSOR_LAYOUT_ML_EXP: {
        const cl_tensor_layout_ml_exp *layout = tensor->layout;
        if (layout->ml_type == CL_TENSOR_LAYOUT_ML_UNKNOWN || layout->ml_type >= CL_TENSOR_LAYOUT_ML_LAST)
            return weft_fail(CL_INVALID_PROPERTY, "the tensor's ML layout %u is unknown", layout->ml_type);
        return CL_SUCCESS;
    }
    default: return weft_fail(CL_INVALID_PROPERTY, "the tensor's layout type is opaque or unknown");
    }
}

cl_int weft_tensor_size(const cl_tensor_desc_exp *tensor, size_t *size)
{
    if (!tensor)
        return weft_fail(CL_INVALID_PROPERTY, "the tensor descriptor is null");
    if (tensor->rank > CL_MEM_MAX_TENSOR_RANK_EXP)
        return weft_fail(CL_INVALID_PROPERTY, "the tensor's rank %u is above %d", tensor->rank,
                         CL_MEM_MAX_TENSOR_RANK_EXP);
    if (!element_bits(tensor->dtype))
        return weft_fail(CL_INVALID_PROPERTY, "the tensor's element type %u is unknown", tensor->dtype);
    for (size_t i = 0; i < CL_MAX_TENSOR_PROPERTIES_EXP && tensor->properties[i]; i++)
        if (tensor->properties[i] > CL_TENSOR_PROPERTY_MUTABLE_LAYOUT_EXP)
            return weft_fail(CL_INVALID_PROPERTY, "property %zu of the tensor is unknown", i);
    uint64_t count = 1;
    for (cl_uint i = 0; i < tensor->rank; i++)
        count = times(count, tensor->shape[i]);
    if (!count)
        return weft_fail(CL_INVALID_PROPERTY, "a dimension of the tensor is empty");
    cl_int err = check_layout(tensor, &count);
    uint64_t bits = times(count, element_bits(tensor->dtype));
    *size = bits / 8 + (bits % 8 != 0);
    return err;
}
