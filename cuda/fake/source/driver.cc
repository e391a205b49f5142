// A stand-in for libcuda.so.1 whose cards' memory is the host's. Work is done as soon as it is queued.
// Package fake describes the environment variables that make it fail.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "launch.h"

namespace {

enum { invalidValue = 1, outOfMemory = 2, invalidContext = 201, invalidPTX = 218, invalidHandle = 400, notFound = 500 };

// Unlike a real card, each Retain makes a context of its own, so that one test's failure does not ruin the next.
struct Context {
  int sticky = 0;
  int objects = 0;
  size_t used = 0;
  std::map<char*, size_t> memory;
};

struct Function;
struct Module {
  void* library;
  std::vector<Specialised> constants;
  std::vector<Function*> functions;
};
struct Function {
  Module* module;
  bool (*run)(const Launch&);
};
struct Resource {
  unsigned buffer;
  char* mapped;
  int bytes;
};
struct Plane {
  size_t x, y;
  int kind;
  char *host, *device, *array;
  size_t pitch;
};
struct Rows {
  Plane from, to;
  size_t width, count;
};

using Lock = std::lock_guard<std::mutex>;
std::mutex books, card;  // a module's built-in variables are global, so one kernel runs at a time
thread_local Context* current;
std::string faults;
std::map<std::string, long> calls;

const char* setting(const char* name) { return getenv(name) ? getenv(name) : ""; }

size_t totalMemory() { return *setting("FAKE_CUDA_MEMORY") ? atoll(setting("FAKE_CUDA_MEMORY")) : size_t(4) << 30; }

std::string cards() { return *setting("FAKE_CUDA_CARDS") ? setting("FAKE_CUDA_CARDS") : "2"; }

// Returns the result that FAKE_CUDA_FAULTS asks of this call.
int injected(std::string name) {
  Lock lock(books);
  if (faults != setting("FAKE_CUDA_FAULTS")) faults = setting("FAKE_CUDA_FAULTS"), calls.clear();
  name = name.substr(0, name.find("_v2"));
  size_t at = faults.find(name + "=");
  if (at == std::string::npos) return 0;
  int result = 0;
  long first = 1, last = INT64_MAX, call = ++calls[name];
  sscanf(faults.c_str() + at + name.size(), "=%d@%ld-%ld", &result, &first, &last);
  return call >= first && call <= last ? result : 0;
}

int enter(const char* name) {
  if (!current) return invalidContext;
  int result = injected(name);
  Lock lock(books);
  if (!current->sticky && (result == 700 || result == 702 || (result >= 714 && result <= 719))) current->sticky = result;
  return current->sticky ? current->sticky : result;
}

int count(int objects) {
  Lock lock(books);
  current->objects += objects;
  return 0;
}

bool onCard(const char* p, size_t bytes) {
  Lock lock(books);
  auto after = current->memory.upper_bound(const_cast<char*>(p));
  if (after == current->memory.begin()) return false;
  --after;
  return p + bytes <= after->first + after->second;
}

// New memory holds rubbish, as it may on a card.
char* allocate(size_t bytes) { return (char*)memset(aligned_alloc(256, (bytes + 255) & ~size_t(255)), 0xa5, bytes); }

int copy(void* to, const void* from, size_t bytes, bool valid) {
  if (valid) memmove(to, from, bytes);
  return valid ? 0 : invalidValue;
}

std::string folder() {
  Dl_info self;
  dladdr((void*)&totalMemory, &self);
  std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/'));
}

// Calls the OpenGL that the program has loaded.
template <class Result, class... Arguments> Result gl(const char* name, Arguments... arguments) {
  return ((Result(*)(Arguments...))dlsym(dlopen("libGL.so.1", RTLD_NOW), name))(arguments...);
}

}  // namespace

#define ANYWHERE \
  if (int result = injected(__func__)) return result
#define IN_CONTEXT \
  if (int result = enter(__func__)) return result

extern "C" {

int cuInit(unsigned) { ANYWHERE; return 0; }
int cuDriverGetVersion(int* version) { ANYWHERE; *version = 12000; return 0; }
int cuDeviceGetCount(int* count) { ANYWHERE; *count = cards().size(); return 0; }
int cuDeviceGet(int* device, int index) { ANYWHERE; *device = index; return size_t(index) < cards().size() ? 0 : 101; }
int cuDeviceGetName(char* name, int size, int) { ANYWHERE; snprintf(name, size, "Fake GPU"); return 0; }
int cuDeviceTotalMem_v2(size_t* bytes, int) { ANYWHERE; *bytes = totalMemory(); return 0; }

int cuDeviceGetAttribute(int* value, int attribute, int card) {
  ANYWHERE;
  const int multiprocessors = cards()[card] - '0';
  const int table[][2] = {{1, 1024}, {2, 1024}, {3, 1024}, {5, INT32_MAX}, {6, 65535}, {10, 1}, {14, 512},
                          {16, multiprocessors}, {17, 1}, {39, 1024}, {75, 5}, {76, 0}, {87, 2}};
  for (auto row : table)
    if (row[0] == attribute) return *value = row[1], 0;
  return invalidValue;
}

int cuDevicePrimaryCtxRetain(Context** context, int) { ANYWHERE; *context = new Context; return 0; }
int cuCtxSetCurrent(Context* context) { current = context; return 0; }

int cuDevicePrimaryCtxRelease_v2(int) {
  IN_CONTEXT;
  int leaks = current->objects + current->memory.size();
  if (leaks) fprintf(stderr, "fake driver: %d allocations or objects were never freed\n", leaks);
  delete current;
  current = nullptr;
  return leaks ? invalidValue : 0;
}

int cuMemAlloc_v2(char** p, size_t bytes) {
  IN_CONTEXT;
  if (!bytes) return invalidValue;
  Lock lock(books);
  if (bytes > totalMemory() - current->used) return outOfMemory;
  current->used += current->memory[*p = allocate(bytes)] = bytes;
  return 0;
}

int cuMemFree_v2(char* p) {
  IN_CONTEXT;
  Lock lock(books);
  if (!current->memory.count(p)) return invalidValue;
  current->used -= current->memory[p];
  current->memory.erase(p);
  free(p);
  return 0;
}

int cuMemHostAlloc(char** p, size_t bytes, unsigned) { IN_CONTEXT; *p = allocate(bytes); return count(1); }
int cuMemFreeHost(char* p) { IN_CONTEXT; free(p); return count(-1); }

int cuMemGetInfo_v2(size_t* unused, size_t* total) {
  IN_CONTEXT;
  Lock lock(books);
  *total = totalMemory(), *unused = *total - current->used;
  return 0;
}

int cuMemsetD32Async(char* p, uint32_t word, size_t words, void*) {
  IN_CONTEXT;
  if (uintptr_t(p) % 4 || !onCard(p, 4 * words)) return invalidValue;
  wmemset((wchar_t*)p, word, words);
  return 0;
}

int cuMemcpyHtoDAsync_v2(char* to, char* from, size_t n, void*) { IN_CONTEXT; return copy(to, from, n, onCard(to, n)); }
int cuMemcpyDtoHAsync_v2(char* to, char* from, size_t n, void*) { IN_CONTEXT; return copy(to, from, n, onCard(from, n)); }
int cuMemcpyDtoDAsync_v2(char* to, char* from, size_t n, void*) {
  IN_CONTEXT;
  return copy(to, from, n, onCard(to, n) && onCard(from, n));
}

int cuMemcpy2DAsync_v2(const Rows* rows, void*) {
  IN_CONTEXT;
  bool up = rows->from.kind == 1;
  for (size_t y = 0; y < rows->count; y++) {
    char* from = (up ? rows->from.host : rows->from.device) + y * rows->from.pitch;
    char* to = (up ? rows->to.device : rows->to.host) + y * rows->to.pitch;
    if (int result = copy(to, from, rows->width, onCard(up ? to : from, rows->width))) return result;
  }
  return 0;
}

int cuStreamCreate(char** stream, unsigned) { IN_CONTEXT; *stream = new char; return count(1); }
int cuStreamDestroy_v2(char* stream) { IN_CONTEXT; delete stream; return count(-1); }
int cuStreamQuery(void*) { IN_CONTEXT; return 0; }

int cuEventCreate(timespec** event, unsigned) { IN_CONTEXT; *event = new timespec{}; return count(1); }
int cuEventDestroy_v2(timespec* event) { IN_CONTEXT; delete event; return count(-1); }
int cuEventRecord(timespec* event, void*) { IN_CONTEXT; return clock_gettime(CLOCK_MONOTONIC, event); }
int cuEventSynchronize(timespec*) { IN_CONTEXT; return 0; }

int cuEventElapsedTime(float* milliseconds, timespec* start, timespec* end) {
  IN_CONTEXT;
  *milliseconds = (end->tv_sec - start->tv_sec) * 1e3 + (end->tv_nsec - start->tv_nsec) / 1e6;
  return start->tv_sec && end->tv_sec ? 0 : invalidHandle;
}

// Takes the module's name, entries and constants from the PTX, and compiles its source for the host.
int cuLibraryLoadData(Module** loaded, const char* ptx, void*, void*, unsigned, void*, void*, unsigned) {
  IN_CONTEXT;
  char name[64], entry[64];
  if (sscanf(ptx, "// Code generated from %63[^.].cu", name) != 1) return invalidPTX;
  std::string library = folder() + "/" + name + ".so", build = "bash '" + folder() + "/build.sh' " + name;
  for (const char* at = ptx; (at = strstr(at, ".entry ")); at++)
    if (sscanf(at, ".entry %63[^(]", entry) == 1) build += std::string(" ") + entry;
  if (access(library.c_str(), R_OK) && system(build.c_str())) return invalidPTX;
  Module module{dlopen(library.c_str(), RTLD_NOW)};
  if (!module.library) return fprintf(stderr, "fake driver: %s\n", dlerror()), invalidPTX;
  for (const char* at = ptx; (at = strstr(at, "; // specialise ")); at++) {
    Specialised constant;
    const char* value = (const char*)memrchr(ptx, ',', at - ptx);
    if (sscanf(value, ", %d; // specialise %63[^;]", &constant.value, constant.name) == 2) module.constants.push_back(constant);
  }
  *loaded = new Module(module);
  return count(1);
}

int cuLibraryGetModule(Module** module, Module* library) { IN_CONTEXT; *module = library; return 0; }

int cuLibraryUnload(Module* module) {
  IN_CONTEXT;
  for (Function* function : module->functions) delete function;
  delete module;
  return count(-1);
}

int cuModuleGetFunction(Function** function, Module* module, const char* name) {
  IN_CONTEXT;
  void* run = dlsym(module->library, (std::string("run_") + name).c_str());
  if (!run) return notFound;
  Lock lock(books);
  module->functions.push_back(*function = new Function{module, (bool (*)(const Launch&))run});
  return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Function*, int, size_t) { IN_CONTEXT; *blocks = 1; return 0; }

int cuLaunchKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                   unsigned blockZ, unsigned, void*, void**, void** extra) {
  IN_CONTEXT;
  uint64_t threads = uint64_t(blockX) * blockY;
  if (!gridX || gridX > INT32_MAX || !gridY || gridY > 65535 || !threads || threads > 1024) return invalidValue;
  const auto& constants = function->module->constants;
  Launch launch{{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, extra[1], *(size_t*)extra[3], constants.data(), constants.size()};
  Lock lock(card);
  return function->run(launch) ? 0 : invalidValue;
}

int cuGLGetDevices_v2(unsigned* count, int* found, unsigned, int) {
  ANYWHERE;
  const int noGraphicsContext = 219;
  if (!gl<void*>("glXGetCurrentContext")) return noGraphicsContext;
  *count = 1, *found = cards().size() - 1;
  return 0;
}

// OpenGL's buffers are shared by mapping them into the host's memory.

int cuGraphicsGLRegisterBuffer(Resource** resource, unsigned buffer, unsigned) {
  IN_CONTEXT;
  if (!gl<unsigned char>("glIsBuffer", buffer)) return invalidValue;
  *resource = new Resource{buffer};
  return count(1);
}

int cuGraphicsMapResources(int, Resource** resources, void*) {
  IN_CONTEXT;
  const unsigned bufferSize = 0x8764, readWrite = 0x88ba, alreadyMapped = 208;
  Resource& r = **resources;
  if (r.mapped) return alreadyMapped;
  gl<void>("glGetNamedBufferParameteriv", r.buffer, bufferSize, &r.bytes);
  if (!(r.mapped = gl<char*>("glMapNamedBuffer", r.buffer, readWrite))) return invalidValue;
  memset(r.mapped, 0xa5, r.bytes);
  Lock lock(books);
  current->memory[r.mapped] = r.bytes;
  return 0;
}

int cuGraphicsResourceGetMappedPointer_v2(char** p, size_t* bytes, Resource* resource) {
  IN_CONTEXT;
  *p = resource->mapped, *bytes = resource->bytes;
  return 0;
}

int cuGraphicsUnmapResources(int, Resource** resources, void*) {
  IN_CONTEXT;
  const int notMapped = 211;
  Resource& r = **resources;
  if (!r.mapped) return notMapped;
  gl<void>("glUnmapNamedBuffer", r.buffer);
  Lock lock(books);
  current->memory.erase(r.mapped);
  r.mapped = nullptr;
  return 0;
}

int cuGraphicsUnregisterResource(Resource* resource) { IN_CONTEXT; delete resource; return count(-1); }

}  // extern "C"
