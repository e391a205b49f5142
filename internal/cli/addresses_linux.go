package cli

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

// glibc reserves over 70 MB of addresses for each thread, so under a tight `ulimit -v` the Go runtime could not start
// its own. This runs before it does.
__attribute__((constructor)) static void spare_addresses(void) {
#ifdef __GLIBC__
	struct rlimit limit;
	pthread_attr_t thread;
	if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY || pthread_attr_init(&thread)) return;
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_setstacksize(&thread, 2 << 20);
	pthread_setattr_default_np(&thread);
	pthread_attr_destroy(&thread);
#endif
}
*/
import "C"
