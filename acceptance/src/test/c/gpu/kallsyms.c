/* Preloaded, it has a program read the file that KALLSYMS names in place of the kernel's symbols. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/fcntl.h>

int open64(const char *path, int flags, unsigned mode)
{
	return syscall(SYS_openat, AT_FDCWD, strcmp(path, "/proc/kallsyms") ? path : getenv("KALLSYMS"), flags, mode);
}
