// A library whose one function has the same addresses whatever FRAME_BYTES is.
#include <array>

extern "C" [[gnu::visibility("default")]] int pass_through(void (*callback)(void*), void* data) {
  std::array<volatile char, FRAME_BYTES> frame;
  frame[0] = 0;
  callback(data);
  return frame[0];
}
