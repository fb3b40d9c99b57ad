// Shrinks an RGB image with one call, and again with a plan that could serve a whole video.
#include <halfpixel/resize.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <iostream>
#include <numeric>
#include <vector>

int main() try {
  const halfpixel::TensorLayout layout{halfpixel::ElementType::uint8, {480, 640, 3}};
  std::vector<std::uint8_t> image(std::size_t{480} * 640 * 3);
  std::iota(image.begin(), image.end(), std::uint8_t{0});

  const halfpixel::ResizeOptions options{.sizes = {224, 224},
                                         .axes = {0, 1},
                                         .mode = halfpixel::ResizeMode::linear,
                                         .antialias = true};
  std::vector<std::uint8_t> by_call(std::size_t{224} * 224 * 3);
  halfpixel::resize(image.data(), layout, options, by_call.data());

  const halfpixel::ResizePlan plan(layout, options);
  std::vector<std::byte> workspace(plan.workspace_bytes());
  std::vector<std::uint8_t> by_plan(by_call.size());
  plan.run(image.data(), by_plan.data(), workspace);

  std::cout << (by_call == by_plan ? "the same bits\n" : "different bits\n");
  return by_call == by_plan ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
