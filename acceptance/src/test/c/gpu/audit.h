/* How the stand-ins read their settings, and say what was done to them. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static long number(const char *variable, long otherwise)
{
	const char *text = getenv(variable);

	return text ? atol(text) : otherwise;
}

static void audit(const char *format, ...)
{
	const char *path = getenv("GPU_AUDIT");
	FILE *file = path ? fopen(path, "a") : NULL;
	va_list arguments;

	if (!file)
		return;
	va_start(arguments, format);
	vfprintf(file, format, arguments);
	va_end(arguments);
	fputc('\n', file);
	fclose(file);
}
