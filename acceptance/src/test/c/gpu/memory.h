/*
 * The memory of the stand-in GPUs. As on a real one, the CPU faults on its
 * address, and it does not start out as zeros. The fault is armed by the first
 * copy, when Soft-RoCE has already pinned the pages.
 *
 *   GPU_COUNT       how many there are; default 2, at 0000:1b:00.0, 0000:1c:00.0 and so on
 *   GPU_BYTES       the largest allocation that succeeds
 *   GPU_NO_DMA_BUF  1: the driver exports nothing
 *   GPU_CPU_ACCESS  1: no fault, for the paced device, which moves data with the CPU
 *   GPU_AUDIT       a file that gets a line for each allocation and release
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit.h"

#define FIRST_BUS 0x1b
#define MAX_ALLOCATIONS 64

struct allocation {
	char *address, *shadow;
	size_t bytes, offset;
	int gpu, file, exported, synchronous;
};

static struct allocation allocations[MAX_ALLOCATIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int gpu_count(void) { return number("GPU_COUNT", 2); }

/* The offset is where the memory starts in its dma-buf. */
static struct allocation *allocate(int gpu, size_t bytes, size_t offset)
{
	struct allocation *a = allocations;

	if (bytes > (size_t)number("GPU_BYTES", 1L << 32))
		return NULL;
	pthread_mutex_lock(&lock);
	while (a->address)
		a++;
	*a = (struct allocation){ .bytes = bytes, .offset = offset, .gpu = gpu, .exported = -1 };
	a->file = memfd_create("gpu", 0);
	if (ftruncate(a->file, offset + bytes))
		abort();
	a->address = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, a->file, offset);
	a->shadow = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, a->file, offset);
	/* By this, gpu_verbs.c tells that a descriptor and an offset belong to an address. */
	memcpy(a->shadow, &a->address, sizeof a->address);
	pthread_mutex_unlock(&lock);
	audit("allocate on GPU %d", gpu);
	return a;
}

static struct allocation *holding(const void *address, size_t bytes)
{
	struct allocation *found = NULL;
	const char *start = address;

	pthread_mutex_lock(&lock);
	for (struct allocation *a = allocations; a < allocations + MAX_ALLOCATIONS; a++)
		if (a->address && start >= a->address && start + bytes <= a->address + a->bytes)
			found = a;
	pthread_mutex_unlock(&lock);
	return found;
}

/* Where a copy finds the bytes of a GPU address. */
static char *reach(struct allocation *a, const void *address)
{
	if (!number("GPU_CPU_ACCESS", 0))
		mprotect(a->address, a->bytes, PROT_NONE);
	return a->shadow + ((const char *)address - a->address);
}

static void release(struct allocation *a)
{
	struct stat own, exported;
	int still_open = !fstat(a->file, &own) && !fstat(a->exported, &exported) &&
			 own.st_dev == exported.st_dev && own.st_ino == exported.st_ino;

	audit(still_open ? "leak a dma-buf of GPU %d" : "free on GPU %d", a->gpu);
	pthread_mutex_lock(&lock);
	munmap(a->address, a->bytes);
	munmap(a->shadow, a->bytes);
	close(a->file);
	a->address = NULL;
	pthread_mutex_unlock(&lock);
}
