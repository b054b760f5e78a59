/* A stand-in libhsa-runtime64. AMD's headers check each signature. */
#include "memory.h"

#include <stdbool.h>

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

/* Handles have bits in their upper half, as pointers do. The CPU is an agent too, and comes first. */
#define CPU_AGENT (1ULL << 40)
#define FIRST_GPU (CPU_AGENT + 1)
#define DMA_BUF_OFFSET 65536

/* Each GPU's pools, of which only the last is its own memory. */
enum { GROUP, FINE_GRAINED, RESERVED, DEVICE, POOLS };

static int initialised;

hsa_status_t hsa_init(void)
{
	initialised = 1;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text)
{
	*text = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES ? "out of memory. Or else." : "refused";
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data)
{
	hsa_status_t status = initialised ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_NOT_INITIALIZED;

	for (int i = 0; !status && i <= gpu_count(); i++)
		status = callback((hsa_agent_t){ CPU_AGENT + i }, data);
	return status;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
	int gpu = agent.handle - FIRST_GPU;

	if (agent.handle < CPU_AGENT)
		return HSA_STATUS_ERROR_INVALID_AGENT;
	switch ((int)attribute) {
	case HSA_AGENT_INFO_DEVICE:
		*(hsa_device_type_t *)value = gpu < 0 ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU;
		break;
	case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
		snprintf(memset(value, 0, 64), 64, "Stand-in %d", gpu);
		break;
	case HSA_AMD_AGENT_INFO_DOMAIN:
		*(uint32_t *)value = 0;
		break;
	case HSA_AMD_AGENT_INFO_BDFID:
		*(uint32_t *)value = (FIRST_BUS + gpu) << 8;
		break;
	default:
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
						hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *), void *data)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	for (int kind = 0; !status && kind < POOLS; kind++)
		status = callback((hsa_amd_memory_pool_t){ agent.handle * POOLS + kind }, data);
	return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
					  void *value)
{
	int kind = pool.handle % POOLS;

	switch (attribute) {
	case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
		*(hsa_amd_segment_t *)value = kind == GROUP ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL;
		break;
	case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
		*(uint32_t *)value = kind == FINE_GRAINED ? HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED :
							    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
		break;
	case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
		*(bool *)value = kind != RESERVED;
		break;
	default:
		return HSA_STATUS_ERROR_INVALID_ARGUMENT;
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags, void **address)
{
	if (pool.handle % POOLS != DEVICE || pool.handle / POOLS < FIRST_GPU || flags)
		return HSA_STATUS_ERROR_INVALID_ALLOCATION;

	struct allocation *a = allocate(pool.handle / POOLS - FIRST_GPU, bytes, DMA_BUF_OFFSET);
	if (!a)
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	*address = a->address;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *address)
{
	struct allocation *a = holding(address, 1);

	if (!a)
		return HSA_STATUS_ERROR_INVALID_ALLOCATION;
	release(a);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t bytes)
{
	struct allocation *sink = holding(to, bytes), *source = holding(from, bytes);

	memcpy(sink ? reach(sink, to) : to, source ? reach(source, from) : from, bytes);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_portable_export_dmabuf(const void *address, size_t bytes, int *descriptor, uint64_t *offset)
{
	struct allocation *a = holding(address, bytes);

	if (!a || number("GPU_NO_DMA_BUF", 0))
		return HSA_STATUS_ERROR_INVALID_AGENT;
	*descriptor = a->exported = dup(a->file);
	*offset = a->offset;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_portable_close_dmabuf(int descriptor)
{
	return close(descriptor) ? HSA_STATUS_ERROR_RESOURCE_FREE : HSA_STATUS_SUCCESS;
}
