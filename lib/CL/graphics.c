/* Sharing with OpenGL and EGL, which Weft does not offer. Loaders export these functions all the same, so each answers
 * as the specification says for a context or an object that has nothing to do with graphics. */
#include "CL/object.h"

#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void *not_a_gl_context(cl_int *error)
{
    return weft_fail_null(error, CL_INVALID_CONTEXT, "the context was not made from an OpenGL one");
}

static cl_int not_a_gl_object(cl_mem mem)
{
    if (!weft_is(mem, WEFT_MEM))
        return weft_invalid(WEFT_MEM);
    return weft_fail(CL_INVALID_GL_OBJECT, "the memory object was not made from an OpenGL one");
}

static cl_int no_sharing(void)
{
    return weft_fail(CL_INVALID_OPERATION, "Weft shares nothing with OpenGL or EGL");
}

#define FROM_TEXTURE(name)                                                                                   \
    cl_mem name(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint texture, \
                cl_int *error)                                                                               \
    {                                                                                                        \
        return not_a_gl_context(error);                                                                      \
    }
FROM_TEXTURE(clCreateFromGLTexture)
FROM_TEXTURE(clCreateFromGLTexture2D)
FROM_TEXTURE(clCreateFromGLTexture3D)

#define HAND_OVER(name, code)                                                                     \
    cl_int name(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count, \
                const cl_event *waits, cl_event *event)                                           \
    {                                                                                             \
        return weft_fail(code, "the context shares nothing with OpenGL or EGL");                  \
    }
HAND_OVER(clEnqueueAcquireGLObjects, CL_INVALID_CONTEXT)
HAND_OVER(clEnqueueReleaseGLObjects, CL_INVALID_CONTEXT)
HAND_OVER(clEnqueueAcquireEGLObjectsKHR, CL_INVALID_OPERATION)
HAND_OVER(clEnqueueReleaseEGLObjectsKHR, CL_INVALID_OPERATION)

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer, cl_int *error)
{
    return not_a_gl_context(error);
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer, cl_int *error)
{
    return not_a_gl_context(error);
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *error)
{
    return not_a_gl_context(error);
}

cl_int clGetGLObjectInfo(cl_mem mem, cl_gl_object_type *type, cl_GLuint *name)
{
    return not_a_gl_object(mem);
}

cl_int clGetGLTextureInfo(cl_mem mem, cl_gl_texture_info name, size_t capacity, void *value, size_t *size)
{
    return not_a_gl_object(mem);
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info name, size_t capacity,
                             void *value, size_t *size)
{
    return no_sharing();
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR display, CLeglImageKHR image, cl_mem_flags flags,
                               const cl_egl_image_properties_khr *properties, cl_int *error)
{
    return weft_null_with(error, no_sharing());
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display, cl_int *error)
{
    return weft_null_with(error, no_sharing());
}
