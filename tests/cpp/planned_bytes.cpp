// planned_bytes MODEL.pte METHOD prints the arenas that MethodMeta asks for; Python's lacks them.
#include <executorch/extension/module/module.h>

#include <iostream>

int main(int count, char **words) {
  if (count != 3)
    return 2;
  executorch::extension::Module module(words[1]);
  const auto meta = module.method_meta(words[2]);
  if (!meta.ok())
    return 1;
  for (size_t i = 0; i < meta->num_memory_planned_buffers(); i++)
    std::cout << meta->memory_planned_buffer_size(i).get() << '\n';
  return 0;
}
