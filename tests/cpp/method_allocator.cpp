// Prints how much of its method allocator the runtime takes to load each method of a model.
#include <executorch/extension/data_loader/buffer_data_loader.h>
#include <executorch/runtime/executor/program.h>
#include <executorch/runtime/platform/runtime.h>

#include <fstream>
#include <iostream>
#include <vector>

using namespace executorch::runtime;

int main(int /*count*/, char **words) try {
  runtime_init();
  std::ifstream file(words[1], std::ios::binary);
  const std::vector<char> bytes((std::istreambuf_iterator<char>(file)), {});
  executorch::extension::BufferDataLoader loader(bytes.data(), bytes.size());
  auto program = Program::load(&loader);
  for (size_t i = 0; i < program->num_methods(); i++) {
    const char *name = program->get_method_name(i).get();
    const auto meta = program->method_meta(name);
    std::vector<std::vector<uint8_t>> arenas;
    std::vector<Span<uint8_t>> spans;
    for (size_t k = 0; k < meta->num_memory_planned_buffers(); k++) {
      auto &arena = arenas.emplace_back(meta->memory_planned_buffer_size(k).get());
      spans.emplace_back(arena.data(), arena.size());
    }
    std::vector<uint8_t> pool(4 << 20), temporary_pool(1 << 20);
    MemoryAllocator allocator(pool.size(), pool.data());
    MemoryAllocator temporary(temporary_pool.size(), temporary_pool.data());
    HierarchicalAllocator planned({spans.data(), spans.size()});
    MemoryManager manager(&allocator, &planned, &temporary);
    if (!program->load_method(name, &manager).ok())
      return 1;
    std::cout << name << ' ' << static_cast<uint8_t *>(allocator.allocate(1, 1)) - pool.data()
              << '\n';
  }
  return 0;
} catch (const std::exception &) {
  return 1;
}
