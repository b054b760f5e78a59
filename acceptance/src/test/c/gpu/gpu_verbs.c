/*
 * The paced device, with the two ways to register the stand-in GPUs' memory.
 *
 *   GPU_NO_PEER_MEMORY  1: no peer-memory module is loaded
 */
#define ibv_reg_mr_iova2 paced_reg_mr
#define ibv_create_qp paced_create_qp
#include "../paced_verbs.c"
#undef ibv_reg_mr_iova2
#undef ibv_create_qp

#include <unistd.h>

#include "audit.h"

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned access)
{
	if (number("GPU_NO_PEER_MEMORY", 0))
		return errno = EFAULT, NULL;
	audit("register an address");
	return paced_reg_mr(pd, address, length, iova, access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access)
{
	uint64_t address;

	if (pread(fd, &address, sizeof address, offset) != sizeof address || address != iova ||
	    offset + length > (uint64_t)lseek(fd, 0, SEEK_END) || !(access & IBV_ACCESS_REMOTE_WRITE))
		return errno = EINVAL, NULL;
	audit("register a dma-buf");
	return paced_reg_mr(pd, (void *)iova, length, iova, access);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init)
{
	audit("queue pair with scatter to CQE %s", number("MLX5_SCATTER_TO_CQE", 1) ? "on" : "off");
	return paced_create_qp(pd, init);
}
