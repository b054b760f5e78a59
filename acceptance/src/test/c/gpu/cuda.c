/* A stand-in libcuda. NVIDIA's header checks each signature, and gives each function its versioned name. */
#include "memory.h"

#include <cuda.h>

/* A device is a handle, and not its index. */
#define FIRST_DEVICE 100

static struct CUctx_st { int gpu; } contexts[16];
static __thread CUcontext current;
static int initialised;

CUresult cuInit(unsigned flags)
{
	initialised = !flags && gpu_count();
	return initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
	*text = error == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" :
		error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : NULL;
	return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
	*count = gpu_count();
	return initialised ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
	*device = FIRST_DEVICE + index;
	return index < gpu_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
	snprintf(name, length, "Stand-in %d", device - FIRST_DEVICE);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *address, int length, CUdevice device)
{
	snprintf(address, length, "0000:%02X:00.0", FIRST_BUS + device - FIRST_DEVICE);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
	if (attribute != CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED || device < FIRST_DEVICE)
		return CUDA_ERROR_INVALID_VALUE;
	*value = !number("GPU_NO_DMA_BUF", 0);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	if (device < FIRST_DEVICE)
		return CUDA_ERROR_INVALID_DEVICE;
	*context = &contexts[device - FIRST_DEVICE];
	(*context)->gpu = device - FIRST_DEVICE;
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
	current = context;
	return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
	if (!current)
		return CUDA_ERROR_INVALID_CONTEXT;

	struct allocation *a = allocate(current->gpu, bytes, 0);
	if (!a)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*address = (CUdeviceptr)a->address;
	return CUDA_SUCCESS;
}

/* The allocation at an address, if the calling thread is in its context. */
static struct allocation *ours(CUdeviceptr address, size_t bytes)
{
	struct allocation *a = holding((void *)address, bytes);

	return a && current && current->gpu == a->gpu ? a : NULL;
}

CUresult cuMemFree(CUdeviceptr address)
{
	struct allocation *a = ours(address, 1);

	if (!a)
		return CUDA_ERROR_INVALID_VALUE;
	release(a);
	return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute, CUdeviceptr address)
{
	struct allocation *a = ours(address, 1);

	if (!a || attribute != CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)
		return CUDA_ERROR_INVALID_VALUE;
	a->synchronous = *(const unsigned *)value;
	return CUDA_SUCCESS;
}

/* A real copy that is not synchronous lands late now and then. This one is refused. */
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
	struct allocation *a = ours(to, bytes);

	if (!a || a->synchronous != 1)
		return CUDA_ERROR_INVALID_VALUE;
	memcpy(reach(a, (void *)to), from, bytes);
	return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
	struct allocation *a = ours(from, bytes);

	if (!a)
		return CUDA_ERROR_INVALID_VALUE;
	memcpy(to, reach(a, (void *)from), bytes);
	return CUDA_SUCCESS;
}

CUresult cuMemGetHandleForAddressRange(void *handle, CUdeviceptr address, size_t bytes,
				       CUmemRangeHandleType type, unsigned long long flags)
{
	struct allocation *a = ours(address, bytes);

	if (!a || (address | bytes) % getpagesize() || type != CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD || flags)
		return CUDA_ERROR_INVALID_VALUE;
	*(int *)handle = a->exported = dup(a->file);
	return CUDA_SUCCESS;
}
