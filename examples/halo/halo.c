/* Heat spreads over a plate whose rows are shared among MPI ranks. After each step, neighbours exchange their edge
 * rows. Rank 0 then repeats the whole run alone, and the two answers must have the same bits.
 *
 *     mpicc halo.c -o halo -lOpenCL && mpirun -n 4 ./halo */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>

enum { WIDTH = 512, HEIGHT = 500, STEPS = 200, GROUP_WIDTH = 64 };
static const size_t ROW_SIZE = WIDTH * sizeof(float);

/* Row 0 of a strip, and the row after its last, are copies of its neighbours' edges. The plate wraps sideways. */
static const char *source =
    "kernel void spread(global float *next, global const float *now) {\n"
    "    int width = get_global_size(0), x = get_global_id(0), row = (get_global_id(1) + 1) * width;\n"
    "    next[row + x] = 0.25f * (now[row - width + x] + now[row + width + x] +\n"
    "                             now[row + (x + 1) % width] + now[row + (x + width - 1) % width]);\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;

#define CHECK(status) check(status, __LINE__)

static void check(cl_int status, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "halo.c:%d: OpenCL error %d\n", line, status);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void open_device(int rank)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_uint units;
    cl_int status;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    printf("rank %d: compute units: %u\n", rank, units);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    CHECK(status);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = clCreateKernel(program, "spread", &status);
    CHECK(status);
    CHECK(clReleaseProgram(program));
}

/* Sends row `edge` to rank `to`, and takes row `halo` from rank `from`. */
static void shift_row(cl_mem strip, int edge, int to, int halo, int from, MPI_Comm ranks)
{
    float row[WIDTH];
    CHECK(clEnqueueReadBuffer(queue, strip, CL_TRUE, edge * ROW_SIZE, ROW_SIZE, row, 0, NULL, NULL));
    MPI_Sendrecv_replace(row, WIDTH, MPI_FLOAT, to, 0, from, 0, ranks, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        CHECK(clEnqueueWriteBuffer(queue, strip, CL_TRUE, halo * ROW_SIZE, ROW_SIZE, row, 0, NULL, NULL));
}

/* `plate` has HEIGHT + 2 rows, of which the outer two stay as they are. Rank 0 gets the result in it. */
static void simulate(float (*plate)[WIDTH], MPI_Comm ranks)
{
    int rank, count;
    MPI_Comm_rank(ranks, &rank);
    MPI_Comm_size(ranks, &count);
    int first = HEIGHT * rank / count, rows = HEIGHT * (rank + 1) / count - first;
    int above = rank ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < count ? rank + 1 : MPI_PROC_NULL;

    cl_mem strips[2];
    for (int i = 0; i < 2; i++) {
        cl_int status;
        strips[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (rows + 2) * ROW_SIZE, plate[first], &status);
        CHECK(status);
    }
    for (int step = 0; step < STEPS; step++) {
        cl_mem now = strips[step % 2], next = strips[(step + 1) % 2];
        CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &next));
        CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &now));
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){WIDTH, rows}, (size_t[]){GROUP_WIDTH, 1}, 0,
                                     NULL, NULL));
        shift_row(next, 1, above, rows + 1, below, ranks);
        shift_row(next, rows, below, 0, above, ranks);
    }
    CHECK(clEnqueueReadBuffer(queue, strips[STEPS % 2], CL_TRUE, ROW_SIZE, rows * ROW_SIZE, plate[first + 1], 0, NULL,
                              NULL));
    CHECK(clReleaseMemObject(strips[0]));
    CHECK(clReleaseMemObject(strips[1]));

    if (rank)
        MPI_Send(plate[first + 1], rows * WIDTH, MPI_FLOAT, 0, 1, ranks);
    for (int other = 1; !rank && other < count; other++) {
        int start = HEIGHT * other / count;
        MPI_Recv(plate[start + 1], (HEIGHT - start) * WIDTH, MPI_FLOAT, other, 1, ranks, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    static float shared[HEIGHT + 2][WIDTH], alone[HEIGHT + 2][WIDTH];
    int rank, count, differences = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    if (count > HEIGHT) {
        fprintf(stderr, "the plate has rows for at most %d ranks\n", HEIGHT);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    open_device(rank);
    for (int y = 0; y < HEIGHT + 2; y++)
        for (int x = 0; x < WIDTH; x++)
            shared[y][x] = alone[y][x] = (float)((x * x + y * y * y) % 101);

    simulate(shared, MPI_COMM_WORLD);
    if (!rank) {
        simulate(alone, MPI_COMM_SELF);
        for (int y = 1; y <= HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                differences += shared[y][x] != alone[y][x];
        printf("%d ranks against one: %d cells differ\n", count, differences);
    }
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    MPI_Finalize();
    return differences != 0;
}
